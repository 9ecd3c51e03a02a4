"""Reads an `assistant` line: Claude's calls, and the two ends of its text."""

from sminerd.ingest.claude_code import tools
from sminerd.ingest.claude_code.lines import Block, Line
from sminerd.ingest.claude_code.state import Awaited
from sminerd.ingest.claude_code.writer import CONTEXT_LIMIT, TurnWriter
from sminerd.model.turns import EDIT_TOOLS, TurnKind

_FILE_TOOLS = EDIT_TOOLS | {"Read"}


def read(line: Line, out: TurnWriter) -> None:
    if line.message is None or line.message.model == "<synthetic>":
        return
    content = line.message.content
    if isinstance(content, str):
        _text(content, out)
        return
    for block in content:
        if block.type == "tool_use":
            _call(block, out)
        elif block.type == "text":
            _text(block.text, out)


def _text(text: str, out: TurnWriter) -> None:
    if out.subagent or not (text := text.strip()):
        return
    out.claude_said(text)
    out.state.calling = False
    if not out.state.replied:
        out.state.replied = True
        out.add(TurnKind.REPLY, out.redactor.clean(text, CONTEXT_LIMIT))


def _call(block: Block, out: TurnWriter) -> None:
    target = tools.target_of(block.input) if block.input else ""
    if block.name == "Skill" and not out.subagent:
        out.state.start_command(out.redactor.clean(target.lstrip("/"), 100))
    out.state.calling = True
    path = out.clean(target) if block.name in _FILE_TOOLS else ""
    out.state.await_result(block.id, Awaited(block.name, path, out.offset))
    out.add(TurnKind.CALL, target, block.name, ref=block.id)
