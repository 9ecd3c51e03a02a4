"""Checks of the service, the daemon, and its way to the desktop."""

import os
from collections.abc import Iterator

from sminerctl.doctor import stored
from sminerctl.doctor.check import Facts, Result, fail, off, ok, warn
from sminerctl.service import launch, lifecycle
from sminerctl.service.manager import Manager
from sminerd import __version__
from sminerd.model.skips import as_problems

_INSTALL = "Run `sminerctl service install` again."


def service(facts: Facts) -> Iterator[Result]:
    if manager := lifecycle.installed():
        yield _definition(manager) or _activity(manager, facts)
    elif lifecycle.MANAGERS[lifecycle.NATIVE].why_absent():
        yield off(f"There is no {lifecycle.NATIVE} for your user here.", "" if facts.checkup else lifecycle.by_hand())
    else:
        yield off("Not installed.", "`sminerctl service install` keeps sminer on, and tells you of new findings.")


def _definition(manager: Manager) -> Result | None:
    try:
        defined = manager.read()
    except (ValueError, OSError) as error:
        return fail(f"{manager.file} is damaged: {error}.", _INSTALL)
    program, here = defined.command[0], launch.places()
    if not os.access(program, os.X_OK):
        return fail(f"It runs {program}, which is gone.", _INSTALL)
    if os.path.realpath(program) != os.path.realpath(launch.program()[0]):
        return warn(f"It runs {program}, from another installation than this sminerctl.", _INSTALL)
    for name in launch.PLACES:
        if defined.environment.get(name) != here.get(name):
            theirs, ours = defined.environment.get(name, "not set"), here.get(name, "not set")
            return warn(f"{name} is {theirs} for the service, and {ours} in this shell.", _INSTALL)
    return None


def _activity(manager: Manager, facts: Facts) -> Result:
    if cause := manager.why_absent():
        return warn(f"It is installed, but {manager.name} can't be reached ({cause}).", lifecycle.by_hand())
    if manager.is_active():
        if facts.daemon.running:
            return ok(f"Running under {manager.name}.")
        return fail("It is running, but no daemon answers.", "Run `sminerctl service restart`.")
    if facts.checkup:
        cure = f"End that one (`kill {facts.daemon.pid}`), then run `sminerctl service start`."
        return warn("It is stopped, and a daemon is running outside it.", cure)
    return fail("It is installed, but not running.", "See `sminerctl service logs`, then `sminerctl service start`.")


def health(facts: Facts) -> Iterator[Result]:
    state = facts.daemon
    if facts.daemon_error:
        yield facts.daemon_error
    elif not state.running:
        yield off("Not running. Commands start one for as long as they need it.")
    elif state.version != __version__:
        yield warn(
            f"It is sminer {state.version}, and this client is {__version__}.",
            "Run `sminerctl service restart`, or stop `sminerd` and start it again.",
        )
    else:
        yield ok(f"sminerd {state.version} (pid {state.pid}) is {'caught up' if state.caught_up else 'catching up'}.")
    problems = state.problems if state.running else as_problems(stored.skips(facts.data))
    yield from (warn(problem.message, problem.hint) for problem in problems)


def notifications(facts: Facts) -> Iterator[Result]:
    """The daemon is asked, because its environment is not this shell's."""
    if facts.checkup is None:
        cure = "Run `sminerctl service install`, or `sminerd`."
        if facts.wants_test:
            yield fail("No test was sent: that takes a daemon that stays on.", cure)
        else:
            yield off("Only a daemon that stays on sends them.")
        return
    if test := facts.test:
        yield ok(f"Sent a test. {test.message}", test.hint) if test.delivered else fail(test.message, test.hint)
    if not facts.checkup.notifications_enabled:
        yield off("Turned off by `notifications.enabled`.")
    elif not test:
        desktop, try_it = facts.checkup.desktop, "`sminerctl doctor --notify` sends a test."
        yield ok(desktop.message, try_it) if desktop.delivered else warn(desktop.message, desktop.hint)
