"""The options that commands share. They work before the subcommand and after it."""

import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from sminerctl import output
from sminerctl.client import Client
from sminerctl.render.clean import one_line
from sminerd import __version__, config
from sminerd.model.errors import SminerError, UsageError
from sminerd.model.requests import Query
from sminerd.model.settings import Settings

_Command = TypeVar("_Command", bound=Callable[..., Any])
_GIVEN = "sminer.options"


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    if value not in (None, (), False):
        given = context.meta.setdefault(_GIVEN, {})
        given[parameter.name] = given.get(parameter.name, ()) + value if parameter.multiple else value


def _shared(*names: str, **attributes: Any) -> Callable[[_Command], _Command]:
    return click.option(*names, expose_value=False, callback=_remember, **attributes)


_JSON = _shared("--json", is_flag=True, help="Print JSON.")
_SETTINGS = (
    _shared("--root", "roots", multiple=True, metavar="DIR", help="Only the transcripts in this folder. Repeatable."),
    _shared("--since", "window", metavar="SPAN", help="How far back to look: 12h, 90d, 2w or all."),
    _shared("--min-count", type=click.IntRange(min=1), metavar="N", help="Occurrences that a finding needs."),
    _shared("--offline", is_flag=True, help="Let nothing leave this machine."),
)


class Options:
    """What the shared options said."""

    def __init__(self) -> None:
        self.flags: dict[str, Any] = dict(click.get_current_context().meta.get(_GIVEN, {}))
        self.json: bool = self.flags.pop("json", False)

    @functools.cached_property
    def settings(self) -> Settings:
        return config.load(self.flags)

    @property
    def query(self) -> Query:
        settings = self.settings
        roots = settings.roots if "roots" in self.flags else ()
        return Query(window=settings.window, min_count=settings.min_count, offline=settings.offline, roots=roots)

    @contextmanager
    def client(self) -> Iterator[Client]:
        """Connected to the running daemon, or to a temporary one."""
        with output.progress(quiet=self.json) as progress, Client(self.query, progress) as client:
            if client.connection.is_older_than(__version__):
                output.note(
                    f"The daemon is sminer {client.connection.version}, older than this client ({__version__}). "
                    "Run `sminerctl service restart`, or stop `sminerd` and start it again."
                )
            if not self.json:
                self._warn_of_unheard_variables(client.connection.settings)
            yield client

    def _warn_of_unheard_variables(self, daemon_digests: dict[str, int]) -> None:
        """A running daemon has its own environment, so a SMINER_ variable that is set here may have no effect."""
        if keys := [key for key in daemon_digests.keys() - self.flags.keys() if os.environ.get(config.variable(key))]:
            own = config.digests(self.settings)
            for key in sorted(key for key in keys if own.get(key) != daemon_digests[key]):
                output.note(f"{config.variable(key)} doesn't reach the running daemon. Set {key} in the config file.")


def common_options(command: _Command) -> _Command:
    for option in reversed((_JSON, *_SETTINGS)):
        command = option(command)
    return command


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared options, as its first argument."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        command(Options(), **arguments)

    return common_options(run)


def with_json(command: Callable[..., None]) -> Callable[..., None]:
    """The same for a command that has no use for the settings' flags, which are refused rather than ignored."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        options = Options()
        if options.flags:
            path = click.get_current_context().command_path
            raise UsageError(f"`{path}` has no use for --root, --since, --min-count or --offline.", "Leave it out.")
        command(options, **arguments)

    return _JSON(run)


def is_typed() -> bool:
    """Whether a person typed this command at a prompt. A script that runs at a terminal doesn't count.

    An interactive shell makes each command the leader of a process group, and a script doesn't.
    """
    return sys.stdin.isatty() and sys.stdout.isatty() and os.getpgrp() == os.getpid()


def _refuse_ranks(context: click.Context, _parameter: click.Parameter, given: Any) -> Any:
    """The report numbers its findings, and `accept 4 --apply` would apply another: the one whose id starts with 4."""
    for name in given if isinstance(given, tuple) else [given or ""]:
        if name.isdecimal() and len(name) <= 2 and is_typed() and not context.resilient_parsing:
            raise UsageError(
                f"A finding is named by its id, and {name} looks like its number in the report.",
                "Give three or more characters of the id, which stands under the title.",
            )
    return given


def _complete_finding(_context: click.Context, _parameter: click.Parameter, start: str) -> list[Any]:
    """Shell completion of finding ids."""
    from click.shell_completion import CompletionItem

    try:
        settings = config.load()
        with Client(Query(window=settings.window, min_count=settings.min_count, offline=True)) as client:
            known = client.known_findings().findings
    except (SminerError, OSError):
        return []
    return [CompletionItem(one.id, help=one_line(one.title, 60)) for one in known if one.id.startswith(start)]


# For each argument that names a finding.
FINDING_ID: dict[str, Any] = {"callback": _refuse_ranks, "shell_complete": _complete_finding}
finding_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True, **FINDING_ID)
