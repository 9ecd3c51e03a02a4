"""In code mode the model calls tools from JavaScript. A call that was blocked or cut short is named only there."""

import re
from collections.abc import Iterator

from sminerd.agents.records import decoded, text_at

_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
_CALL = re.compile(rf"""\b(?:cmd|command)["']?\s*:\s*(?P<command>{_STRING})|(?P<other>{_STRING})""", re.DOTALL)
_QUOTED_KEY = re.compile(r"""["'](cmd|command)["'](?=\s*:)""")


def calls_in(script: str) -> Iterator[tuple[str, str]]:
    """Each tool with its command or patch, where the script spells that out in one string."""
    for found in _CALL.finditer(_QUOTED_KEY.sub(r"\1", script)):
        if found["command"]:
            yield "exec_command", _value(found["command"])
        elif "*** Begin Patch" in found["other"][:30]:
            yield "apply_patch", _value(found["other"])


def _value(literal: str) -> str:
    return text_at(decoded(literal)) or re.sub(r"\\(.)", lambda e: "\n" if e[1] == "n" else e[1], literal[1:-1])
