"""The installed `guard.py`: the modules that it needs, joined into one file."""

import ast
import re
from functools import cache
from importlib.resources import files

from sminerd.guards.script.hook import FORMAT, REVISION

_PARTS = (
    "shell/catalogue.py",
    "shell/scanner.py",
    "guards/script/patterns.py",
    "guards/script/world.py",
    "guards/script/whereabouts.py",
    "guards/script/matcher.py",
    "guards/script/checkouts.py",
    "guards/script/events.py",
    "guards/script/claude_code.py",
    "guards/script/hook.py",
)
_HEADER = '''"""Checks one hook event against one guard: `guard.py ID` reads ID.json from this folder.

Installed by sminer, which it doesn't need. Edit a guard's JSON freely; this file is replaced when sminer updates it.
A guardrail, not a security boundary: whatever goes wrong, the call is let through.
"""

from __future__ import annotations
'''


@cache
def script() -> str:
    imports, bodies = set(), []
    for part in _PARTS:
        source = files("sminerd").joinpath(part).read_text("utf-8")
        tree = ast.parse(source)
        preamble = [node for node in tree.body if _is_preamble(node)]
        imports |= {ast.unparse(node) for node in preamble if isinstance(node, ast.Import | ast.ImportFrom)}
        bodies.append("\n".join(source.splitlines()[preamble[-1].end_lineno :]).strip())
    standard = (line for line in imports if not line.startswith(("from sminerd", "from __future__")))
    head = "\n".join(sorted(standard, key=lambda line: (line.startswith("from"), line)))
    return f"{_HEADER}\n{head}\n\n" + "\n\n\n".join(bodies) + "\n"


def _is_preamble(node: ast.stmt) -> bool:
    """An import, or the block of those that only the type checker needs."""
    is_for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    return is_for_types or isinstance(node, ast.Import | ast.ImportFrom)


def is_newer_script(text: str) -> bool:
    """Whether a later sminer wrote this `guard.py`, perhaps a teammate's. Then it must not be replaced."""
    found = dict(re.findall(r"^(FORMAT|REVISION) = (\d{1,9})\b", text, re.MULTILINE))
    return int(found.get("FORMAT", 0)) > FORMAT or int(found.get("REVISION", 0)) > REVISION
