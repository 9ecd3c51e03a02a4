"""Gathers the facts, and runs every check on them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from sminerctl.client import Client
from sminerctl.doctor import daemon, files, guards, settings, stored
from sminerctl.doctor.check import Check, Facts, Result, fail
from sminerd import config
from sminerd.model.errors import SminerError
from sminerd.model.status import DaemonStatus
from sminerd.paths import DataDir

CHECKS: dict[str, Callable[[Facts], Iterator[Result]]] = {
    "settings": settings.validity,
    "roots": files.roots,
    "permissions": files.permissions,
    "disk": files.disk,
    "watches": files.watches,
    "service": daemon.service,
    "daemon": daemon.health,
    "database": stored.database,
    "classifier": settings.classifier,
    "notifications": daemon.notifications,
    "guards": guards.installed,
    "transcripts": stored.event_types,
}
_ANSWER_SECONDS = 5


def examine(flags: Mapping[str, Any], *, notify: bool) -> list[Check]:
    facts = _gather(flags, notify)
    return [
        Check(name, result.state, _spelled(result.message), _spelled(result.hint))
        for name, check in CHECKS.items()
        for result in _results(check, facts)
    ]


def _spelled(text: str) -> str:
    r"""With `\xe9` for such a byte of a path that isn't UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _results(check: Callable[[Facts], Iterator[Result]], facts: Facts) -> Iterator[Result]:
    """One check that can't be made doesn't stop the others."""
    try:
        yield from check(facts)
    except SminerError as error:
        yield fail(error.message, error.hint)
    except OSError as error:
        yield fail(f"Can't look at {error.filename or 'a file'}: {error.strerror}.", "Check its owner and permissions.")
    except ValueError as error:
        yield fail(f"Something that is stored can't be decoded: {error}.", "Upgrade sminer, or report this.")


def _gather(flags: Mapping[str, Any], notify: bool) -> Facts:
    in_force = settings_error = daemon_error = checkup = test = None
    state = DaemonStatus(running=False)
    try:
        in_force = config.load(flags)
    except SminerError as error:
        settings_error = fail(error.message, error.hint)
    try:
        with Client() as client:
            state = client.status(_ANSWER_SECONDS)
            if state.running and not state.temporary:
                checkup = client.check()
                test = client.test_notification() if notify else None
    except SminerError as error:
        daemon_error = fail(error.message, error.hint)
    return Facts(DataDir(), in_force, settings_error, state, daemon_error, checkup, notify, test)
