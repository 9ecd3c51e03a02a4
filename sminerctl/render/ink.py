"""Width and colour for text that is drawn without rich, which would double a short command's time."""

import shutil
import textwrap
from typing import TextIO

import click

from sminerctl import output
from sminerctl.render.clean import one_line


def columns() -> int:
    return max(shutil.get_terminal_size().columns, 60)


def styled(
    text: str, colour: str | None = None, *, dim: bool = False, bold: bool = False, stream: TextIO | None = None
) -> str:
    """Plain unless the stream, by default stdout, is a terminal that wants colour."""
    return click.style(text, fg=colour, dim=dim or None, bold=bold or None) if output.is_fancy(stream) else text


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        one_line(text), columns(), initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
