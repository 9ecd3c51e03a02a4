"""Notifications on macOS."""

import shutil
import subprocess

from sminerd.model.health import Delivery
from sminerd.notify.wording import Notification

_ANSWER_SECONDS = 8
# The text goes in as arguments, so that none of it is ever AppleScript.
_SCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")
_ALLOW = "macOS shows it only if Script Editor is allowed under System Settings > Notifications."
_MISSING = Delivery(False, "osascript is not on the daemon's PATH.", "Run `sminerctl service install`.")


def send(notification: Notification) -> Delivery:
    script = [word for line in _SCRIPT for word in ("-e", line)]
    command = ["osascript", *script, "--", notification.title, notification.body]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ANSWER_SECONDS)
    except subprocess.TimeoutExpired:
        return Delivery(False, "osascript doesn't answer.", _ALLOW, unanswered=True)
    except OSError:
        return _MISSING
    if done.returncode:
        return Delivery(False, f"osascript failed: {done.stderr.decode(errors='replace').strip()}", _ALLOW)
    return Delivery(True, "osascript took it.", _ALLOW)


def probe() -> Delivery:
    return Delivery(True, "They go through osascript.", _ALLOW) if shutil.which("osascript") else _MISSING
