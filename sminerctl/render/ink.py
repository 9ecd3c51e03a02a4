"""Width and colour for text that is drawn without rich, which would double a short command's time."""

import shutil
from typing import TextIO

import click

from sminerctl import output


def columns() -> int:
    return max(shutil.get_terminal_size().columns, 60)


def styled(
    text: str, colour: str | None = None, *, dim: bool = False, bold: bool = False, stream: TextIO | None = None
) -> str:
    """Plain unless the stream, by default stdout, is a terminal that wants colour."""
    return click.style(text, fg=colour, dim=dim or None, bold=bold or None) if output.is_fancy(stream) else text


def bar(value: float, most: float, size: int) -> str:
    filled = max(round(size * value / most), 1) if value and most else 0
    return (("━" if output.is_fancy() else "#") * filled).ljust(size)
