"""Reads an `assistant` line: Claude's calls, and the two ends of its text."""

from sminerd.agents.claude_code import tools
from sminerd.agents.claude_code.lines import ContentBlock, Entry
from sminerd.agents.claude_code.state import AwaitedCall
from sminerd.agents.claude_code.writer import TurnWriter
from sminerd.agents.turn_parts import CONTEXT_LIMIT
from sminerd.model.actions import EDITING
from sminerd.model.own_runs import is_own_run
from sminerd.model.turns import TurnKind

_PROMPTS_FOR_OTHERS = ("Agent", "Task", "WebFetch")  # any other tool that takes a prompt may send it back later


def read(line: Entry, out: TurnWriter) -> None:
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


def _call(block: ContentBlock, out: TurnWriter) -> None:
    target = tools.target_of(block.input) if block.input else ""
    state = out.state
    if is_own_run(state.command) and "sminerctl" in target:  # it lasts as long as the person takes to decide
        state.start_command(state.command)
    elif block.name == "Skill" and not out.subagent:
        state.start_command(out.redactor.clean(target.lstrip("/"), 100))
    state.calling = state.worked = True
    kind = tools.kind_of(block.name)
    path = out.clean(target) if kind in EDITING or block.name == "Read" else ""
    state.await_result(block.id, AwaitedCall(block.name, path, out.offset))
    out.add(TurnKind.CALL, target, block.name, kind.value, block.id)
    if block.input is None:
        return
    for manner in tools.manners_of(block.input):
        out.add(TurnKind.MANNER, name=manner, ref=block.id)
    if isinstance(block.input.prompt, str) and block.name not in _PROMPTS_FOR_OTHERS:
        state.schedule(block.input.prompt)
    if state.blocked and (checksum := tools.checksum(block.name, block.input)) in state.blocked:
        state.blocked.remove(checksum)
        out.add(TurnKind.RESENT, ref=block.id)
