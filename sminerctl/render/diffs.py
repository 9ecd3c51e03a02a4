"""Draws the exact changes of a plan."""

import re
from collections.abc import Iterator

from sminerctl import output
from sminerctl.render.clean import one_line, printable, short_path
from sminerctl.render.ink import styled
from sminerd.model.remedies import Plan

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_GUARD_SCRIPT = ("hooks/sminer/guard.py", "hooks/sminer/local/guard.py")


def draw(plan: Plan, *, whole: bool, more: str = "") -> str:
    """Each patch under the folder that its paths start from.

    The guard script has over a thousand lines, so it comes last, and is only counted unless `whole` is set. `more` says
    how to see it.
    """
    lines = []
    for patch in plan.patches:
        lines.append(styled(f"In {one_line(short_path(patch.root))}:", bold=True))
        text = printable(patch.text.decode(errors="replace"))
        files = [file.splitlines() for file in re.split(r"^(?=diff --git )", text, flags=re.MULTILINE) if file]
        for file in sorted(files, key=_is_guard_script):
            lines += _file(file, is_folded=_is_guard_script(file) and not whole, more=more)
    return "\n".join(lines)


def _is_guard_script(lines: list[str]) -> bool:
    return lines[0].endswith(_GUARD_SCRIPT)


def _file(lines: list[str], *, is_folded: bool, more: str) -> Iterator[str]:
    start = next((number for number, line in enumerate(lines) if line.startswith("@@")), len(lines))
    header, body = lines[:start], lines[start:]
    # On a terminal the two lines with the file's names say it all.
    yield from (styled(line, bold=True) for line in (header[-2:] if output.is_fancy() else header))
    if is_folded:
        changed = sum(line.startswith(("+", "-")) for line in body)
        yield styled(f"  {changed:,} lines of the script that all guards share{f' ({more})' if more else ''}", dim=True)
    else:
        yield from (styled(line, _COLOURS.get(line[:1])) for line in body)
