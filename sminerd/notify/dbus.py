"""Notifications on Linux, by the freedesktop.org protocol."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sminerd.model.health import Delivery
from sminerd.notify.wording import Notification

_SERVER = "org.freedesktop.Notifications"
_ANSWER_SECONDS = 8  # less than a daemon that is stopping waits for a worker
_MARKUP = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_WITHOUT = "With no desktop, `sminerctl status --line` shows new findings in a prompt or status line."
_NO_BUS = f"It needs DBUS_SESSION_BUS_ADDRESS, which a desktop session sets. {_WITHOUT}"
_NO_SERVER = f"Log in to a desktop, or run a notification server such as dunst or mako. {_WITHOUT}"


def send(notification: Notification) -> Delivery:
    return _on_bus(lambda bus: _notify(bus, notification))


def probe() -> Delivery:
    return _on_bus(_find_server)


def _address() -> str:
    if given := os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return given
    usual = Path(os.environ.get("XDG_RUNTIME_DIR", ""), "bus")
    return f"unix:path={quote(str(usual))}" if usual.is_absolute() and os.path.lexists(usual) else ""


def _on_bus(act: Callable[[Any], Delivery]) -> Delivery:
    if not (address := _address()):
        return Delivery(False, "The daemon has no session bus to send notifications on.", _NO_BUS)
    from jeepney import DBusErrorResponse
    from jeepney.io.blocking import open_dbus_connection

    try:
        with open_dbus_connection(address, auth_timeout=_ANSWER_SECONDS) as bus:
            return act(bus)
    except DBusErrorResponse as error:
        return Delivery(False, f"No notification server took it ({error.name}).", _NO_SERVER)
    except (OSError, ValueError, RuntimeError) as error:  # the last two are for an address or a login that is refused
        return Delivery(False, f"The session bus at {address} can't be reached ({error}).", _NO_BUS)


def _call(bus: Any, message: Any) -> Any:
    from jeepney.wrappers import unwrap_msg  # without it, an error comes back as if it were an answer

    return unwrap_msg(bus.send_and_get_reply(message, timeout=_ANSWER_SECONDS))


def _notify(bus: Any, notification: Notification) -> Delivery:
    from jeepney import DBusAddress, new_method_call

    server = DBusAddress("/org/freedesktop/Notifications", _SERVER, _SERVER)
    body = notification.body.translate(_MARKUP)
    # The application, the notification to replace, an icon, the text, actions, hints, and the server's own timeout.
    arguments: tuple[object, ...] = ("sminer", 0, "dialog-information", notification.title, body, [], {}, -1)
    try:
        _call(bus, new_method_call(server, "Notify", "susssasa{sv}i", arguments))
    except TimeoutError:
        return Delivery(False, "The notification server doesn't answer.", "Restart it.", unanswered=True)
    return Delivery(True, "The notification server took it.", "If nothing showed, look at Do Not Disturb.")


def _find_server(bus: Any) -> Delivery:
    from jeepney import message_bus

    if _call(bus, message_bus.NameHasOwner(_SERVER))[0]:
        return Delivery(True, "A notification server is running.")
    if _SERVER in _call(bus, message_bus.ListActivatableNames())[0]:
        return Delivery(True, "A notification server starts on demand.")
    return Delivery(False, "No notification server is on the session bus.", _NO_SERVER)
