"""`doctor`."""

import re
from collections.abc import Iterator

import click

from sminerctl import output
from sminerctl.doctor.check import Check, State
from sminerctl.doctor.examine import examine
from sminerctl.options import Options, with_options
from sminerctl.render import ink
from sminerctl.render.clean import counted, one_line, short_paths, wrapped

_COLOURS = {State.OK: "green", State.OFF: None, State.WARN: "yellow", State.FAIL: "red"}
_MARGIN = 21


@click.command()
@click.option("--notify", is_flag=True, help="Have the running daemon send a test notification.")
@with_options
def doctor(options: Options, notify: bool) -> None:
    """Check the setup, and give a cure for each problem.

    Starts no daemon and changes nothing. Each guard is tried on a call that it should stop and one that it should pass.
    Exits 1 if a check fails; a warning is not a failure.

    \b
    Example:
      sminerctl doctor --notify
    """
    checks = examine(options.flags, notify=notify)
    failures, warnings = (sum(check.state is state for check in checks) for state in (State.FAIL, State.WARN))
    if options.json:
        output.json({"ok": not failures, "checks": checks})
    else:
        output.text("\n".join(line for check in checks for line in _lines(check)))
        total = f"{counted(failures, 'failure')}, {counted(warnings, 'warning')}."
        output.text(f"\n{total if failures or warnings else 'No problems found.'}")
    if failures:
        click.get_current_context().exit(1)


def _lines(check: Check) -> Iterator[str]:
    first, *rest = _wrapped(check.message)
    state = ink.styled(f"{check.state:6}", _COLOURS[check.state], dim=check.state is State.OFF)
    yield f"{state}{check.name:{_MARGIN - 6}}{first}"
    yield from (" " * _MARGIN + line for line in rest)
    yield from (" " * _MARGIN + ink.styled(line, "cyan") for line in _wrapped(check.hint))


def _wrapped(text: str) -> list[str]:
    """A command keeps its whole paths, which may be in quotes."""
    parts = re.split(r"(`[^`]*`)", one_line(text))
    shortened = "".join(part if part.startswith("`") else short_paths(part) for part in parts)
    return wrapped(shortened, ink.columns() - _MARGIN).splitlines()
