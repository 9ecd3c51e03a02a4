"""Data goes to stdout, and all else to stderr."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

import click
import msgspec

from sminerctl.render.clean import UNSAFE, printable, wrapped
from sminerd.model.errors import SminerError
from sminerd.model.views import Progress

_QUIET_SECONDS = 2  # where stderr isn't a terminal, shorter waits go unmentioned
_STAGES = {"reading": "Reading transcripts", "analysing": "Looking for what recurs", "classifying": "Classifying"}


def is_fancy(stream: TextIO | None = None) -> bool:
    """Whether to draw with colours and bars."""
    return (stream or sys.stdout).isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def as_json(value: object, *, indent: int = 0) -> str:
    """JSON that is safe to print."""
    encoded = msgspec.json.encode(value)
    return _escaped((msgspec.json.format(encoded, indent=indent) if indent else encoded).decode())


def _escaped(json_text: str) -> str:
    """The same JSON, with an escape for each character that a terminal would act on."""
    if json_text.isascii() and "\x7f" not in json_text:
        return json_text
    return re.sub(UNSAFE, lambda match: f"\\u{ord(match[0]):04x}", json_text)


def json(value: object) -> None:
    text(as_json(value, indent=2 if sys.stdout.isatty() else 0))


def text(rendered: str) -> None:
    """Print text that a renderer has already made safe."""
    sys.stdout.buffer.write(rendered.encode(sys.stdout.encoding, "replace") + b"\n")
    sys.stdout.buffer.flush()


def note(message: str, colour: str | None = None) -> None:
    """On a terminal it is broken between words."""
    shown = printable(message)
    if sys.stderr.isatty():
        shown = wrapped(shown, os.get_terminal_size(sys.stderr.fileno()).columns or 80)
    click.echo(click.style(shown, fg=colour) if colour and is_fancy(sys.stderr) else shown, err=True)


def error(failure: SminerError, *, as_json: bool) -> None:
    if as_json:
        click.echo(msgspec.json.encode({"error": {k: printable(v) for k, v in failure.as_json().items()}}), err=True)
    else:
        note(f"Error: {failure.message}\n{failure.hint}".strip())


@contextmanager
def progress(*, quiet: bool) -> Iterator[Callable[[Progress | None], None]]:
    """One line that is redrawn on a terminal; elsewhere a line for each stage, if the wait is long."""
    terminal, started, shown = is_fancy(sys.stderr), time.monotonic(), ""

    def show(update: Progress | None) -> None:
        nonlocal shown
        stage = _STAGES.get(update.stage, "Working") if update else ""
        if terminal and (stage or shown):
            count = f" {update.done:,}/{update.total:,}" if update and update.total else ""
            click.echo(f"\r\x1b[K{stage}{'…' if stage else ''}{count}", err=True, nl=False)
            shown = stage
        elif stage and stage != shown and not quiet and time.monotonic() - started > _QUIET_SECONDS:
            note(f"{stage}…")
            shown = stage

    try:
        yield show
    finally:
        show(None)
