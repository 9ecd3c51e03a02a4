"""Draws the exact changes of a plan."""

import re
from collections.abc import Iterator

from sminerctl import output
from sminerctl.render.clean import one_line, printable, short_path
from sminerctl.render.ink import styled
from sminerd.model.remedies import Plan

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_GUARD_SCRIPT = ("hooks/sminer/guard.py", "hooks/sminer/local/guard.py")


def draw(plan: Plan, *, folded_hint: str = "") -> str:
    """Each patch under the folder that its paths start from.

    With `folded_hint`, which says how to see more, the guard script's many lines are only counted.
    """
    lines = []
    for patch in plan.patches:
        lines.append(styled(f"In {one_line(short_path(patch.root))}:", bold=True))
        text = printable(patch.text.decode(errors="replace"))
        for file in filter(None, re.split(r"^(?=diff --git )", text, flags=re.MULTILINE)):
            lines += _file(file.splitlines(), folded_hint)
    return "\n".join(lines)


def _file(lines: list[str], folded_hint: str) -> Iterator[str]:
    start = next((number for number, line in enumerate(lines) if line.startswith("@@")), len(lines))
    header, body = lines[:start], lines[start:]
    # On a terminal the two lines with the file's names say it all.
    yield from (styled(line, bold=True) for line in (header[-2:] if output.is_fancy() else header))
    if folded_hint and header[0].endswith(_GUARD_SCRIPT):
        changed = sum(line.startswith(("+", "-")) for line in body)
        yield styled(f"  {changed:,} lines of the script that all guards share ({folded_hint})", dim=True)
    else:
        yield from (styled(line, _COLOURS.get(line[:1])) for line in body)
