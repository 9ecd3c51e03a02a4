"""Shows a document: drawn on a terminal, and as Markdown when piped."""

import sys
from collections.abc import Iterable

from sminerctl import output
from sminerctl.render import markdown
from sminerctl.render.document import Block


def show(blocks: Iterable[Block]) -> None:
    if sys.stdout.isatty():
        from sminerctl.render import terminal  # rich is slow to import

        terminal.draw(blocks, styled=output.is_fancy())
    else:
        output.text(markdown.draw(blocks))
