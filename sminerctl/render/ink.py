"""Width and colour for text that is drawn without rich, which would double a short command's time."""

import os
from contextlib import suppress
from typing import TextIO

import click

from sminerctl import output


def columns() -> int:
    """Without `shutil.get_terminal_size`, since shutil is slow to import."""
    given = os.environ.get("COLUMNS", "")
    size = int(given) if given.isdecimal() else 0
    with suppress(OSError):
        size = size or os.get_terminal_size(1).columns
    return max(size or 80, 60)


def styled(
    text: str, colour: str | None = None, *, dim: bool = False, bold: bool = False, stream: TextIO | None = None
) -> str:
    """Plain unless the stream, by default stdout, is a terminal that wants colour."""
    return click.style(text, fg=colour, dim=dim or None, bold=bold or None) if output.is_fancy(stream) else text


def bar(value: float, most: float, size: int) -> str:
    filled = max(round(size * value / most), 1) if value and most else 0
    return (("━" if output.is_fancy() else "#") * filled).ljust(size)
