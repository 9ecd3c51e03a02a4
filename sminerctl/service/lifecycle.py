"""Installs, starts, stops and removes the service, under either manager."""

import os
import shlex
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sminerctl.client import Client
from sminerctl.service import launch, logs
from sminerctl.service.launch import Launch
from sminerctl.service.launchd import Launchd
from sminerctl.service.manager import Manager
from sminerctl.service.systemd import Systemd
from sminerd import __version__, config
from sminerd.model.errors import PreconditionError, SminerError
from sminerd.model.status import DaemonStatus
from sminerd.paths import DataDir, write_private

NATIVE = Launchd.name if sys.platform == "darwin" else Systemd.name
MANAGERS: dict[str, Manager] = {manager.name: manager for manager in (Systemd(), Launchd())}
_LOG_LINES = 5


def installed() -> Manager | None:
    native_first = sorted(MANAGERS.values(), key=lambda manager: manager.name != NATIVE)
    return next((manager for manager in native_first if os.path.lexists(manager.file)), None)


def by_hand() -> str:
    """How to do without a manager."""
    program, on_path = launch.program(), shutil.which("sminerd")
    command = "sminerd" if on_path and Path(on_path).resolve() == Path(program[0]).resolve() else shlex.join(program)
    return (
        f"Run `{command}` in a terminal or under any supervisor, or `nohup {command} >/dev/null 2>&1 &` from your "
        "shell's profile. Every sminerctl command also works with no daemon."
    )


def install(manager: Manager, wanted: Launch) -> DaemonStatus:
    """A service that already runs this version from the same file is left running."""
    _require(manager)
    before = _require_no_rival(manager)
    launch.keep_private_proxies()
    changed = _write(manager, manager.render(wanted).encode())
    manager.enable()
    if not changed and before.version == __version__ and not before.temporary:
        return before
    return _bring_up(manager, manager.restart)


def dropped(manager: Manager, wanted: Launch) -> list[str]:
    """The settings that the installed service has, and would lose."""
    try:
        had = manager.read().environment
    except (ValueError, OSError):
        return []
    return [name for name in had if name not in wanted.environment and name != "PATH"]


def _write(manager: Manager, content: bytes) -> bool:
    """False if the file is like that already. One that differs is kept among the backups."""
    if manager.file.is_file():
        if (old := manager.file.read_bytes()) == content:
            return False
        DataDir().create()
        write_private(DataDir().backups / manager.file.name, old)
    manager.file.parent.mkdir(parents=True, exist_ok=True)
    draft = manager.file.with_name(f".{manager.file.name}.draft")
    draft.write_bytes(content)
    draft.chmod(0o644)  # launchd refuses a file that others can write, and systemd warns of one they can't read
    draft.replace(manager.file)
    return True


def uninstall(manager: Manager) -> None:
    try:
        manager.stop()
    except SminerError:
        if manager.is_active():  # else it was never loaded, or there is no manager any more
            raise
    manager.remove()
    DataDir().proxies.unlink(missing_ok=True)


def start(*, afresh: bool) -> DaemonStatus:
    manager = _managed()
    config.load()  # a running daemon keeps its old settings, and a new one wouldn't start
    _require_no_rival(manager)
    return _bring_up(manager, manager.restart if afresh else manager.start)


def stop() -> None:
    manager = _managed()
    _require_no_rival(manager)
    manager.stop()


def daemon_status() -> DaemonStatus:
    """A daemon that is stuck counts as none, since a restart is its cure."""
    with suppress(SminerError), Client() as client:
        return client.status(timeout=5)
    return DaemonStatus(running=False)


def _managed() -> Manager:
    if manager := installed():
        _require(manager)
        return manager
    state = daemon_status()
    if state.running and not state.temporary:
        raise PreconditionError(
            f"The service is not installed, and sminerd (pid {state.pid}) was started some other way.",
            f"End it with Ctrl-C in its terminal or `kill {state.pid}`; then run it, or `sminerctl service install`.",
        )
    raise PreconditionError("The service is not installed.", "Run `sminerctl service install`.")


def _require(manager: Manager) -> None:
    if cause := manager.why_absent():
        raise PreconditionError(f"There is no {manager.name} for your user here ({cause}).", by_hand())


def _require_no_rival(manager: Manager) -> DaemonStatus:
    """A temporary daemon makes way for the service. One that the user started is theirs to end."""
    state = daemon_status()
    if state.running and not state.temporary and not manager.is_active():
        raise PreconditionError(
            f"sminerd (pid {state.pid}) is running outside the service.",
            f"End it with Ctrl-C in its terminal or `kill {state.pid}`, and try again.",
        )
    return state


def _bring_up(manager: Manager, act: Callable[[], None]) -> DaemonStatus:
    try:
        act()
    except SminerError as error:
        raise _with_log(manager, error.message) from None
    deadline = time.monotonic() + manager.answer_seconds
    while not (state := daemon_status()).running or state.temporary:
        if time.monotonic() > deadline:
            raise _with_log(manager, f"The service was started, but no daemon answers at {DataDir().socket}.")
        time.sleep(0.1)
    return state


def _with_log(manager: Manager, message: str) -> SminerError:
    last: list[str] = []
    with suppress(SminerError, OSError):
        last = list(logs.read(logs.source(manager, _LOG_LINES, follow=False)))
    ending = "".join(f"\n  {line}" for line in last)
    return SminerError(
        f"{message} Its log ends:{ending}" if last else message,
        "`sminerctl doctor` looks for the cause, and `sminerctl service logs` has the whole log.",
    )
