"""Recognises a hook's block in each of the forms that Claude Code has written it in."""

import re
from typing import Any, NamedTuple

_DENIED_CALL = re.compile(
    r"(?:<tool_use_error>)?(?:(PreToolUse:[^\s:]+) hook (?:blocking )?error:|Hook (PreToolUse:\S+) denied this tool"
    r"|\S+ operation blocked by hook:\s*-?)"
)
_STOPPED = re.compile(
    r"(Stop|SubagentStop) hook feedback:\s*-?|(UserPromptSubmit) operation blocked by hook:|Operation stopped by hook:"
)
_COMMAND = re.compile(r"\s*\[(.{1,2000}?)\]:(?:\s|\Z)", re.DOTALL)
_SCRIPT = re.compile(r"[\w.-]{1,100}\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|ps1|cmd|bat)\b")
_PROGRAM = re.compile(r"""\S*[\\/]([\w.-]{1,100})["']?(?:\s|\Z)""")
_NO_REASON = frozenset({"blocked by hook", "no stderr output"})


class BlockNotice(NamedTuple):
    hook: str  # the event, with the tool where there is one
    script: str
    reason: str


def _block(hook: str, text: str, command: str = "") -> BlockNotice:
    if lead := _COMMAND.match(text):
        command, text = lead[1], text[lead.end() :]
    reason = text.partition("\nOriginal prompt:")[0].removesuffix("</tool_use_error>").strip()
    return BlockNotice(hook, _script(command), "" if reason.lower() in _NO_REASON else reason)


def _script(command: str) -> str:
    if script := _SCRIPT.search(command):
        return script[0]
    program = _PROGRAM.match(command)
    return program[1] if program else ""


def in_tool_error(error: str, by_hook: bool) -> BlockNotice | None:
    """`by_hook` says that the line names a hook as the one that decided, as recent versions do."""
    if lead := _DENIED_CALL.match(error):
        return _block(lead[1] or lead[2] or "PreToolUse", error[lead.end() :])
    return _block("PreToolUse", error) if by_hook else None


def in_text(text: str) -> BlockNotice | None:
    if lead := _STOPPED.match(text):
        return _block(lead[1] or "UserPromptSubmit", text[lead.end() :])
    return None


def in_attachment(hook: str, error: Any) -> BlockNotice:
    if isinstance(error, dict):
        return _block(hook, str(error.get("blockingError") or ""), str(error.get("command") or ""))
    return _block(hook, str(error or ""))
