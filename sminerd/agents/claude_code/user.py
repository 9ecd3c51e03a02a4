"""Reads a `user` line: a prompt, a command, an interrupt, a hook's feedback, or the results of calls."""

from sminerd.agents.claude_code import contents, hooks, tools, typed
from sminerd.agents.claude_code.lines import ContentBlock, Entry, ToolResult, call_arguments, text_of, tool_result
from sminerd.agents.claude_code.state import AwaitedCall
from sminerd.agents.claude_code.writer import TurnWriter
from sminerd.model.actions import EDITING
from sminerd.model.turns import Channel, TurnKind

_SCRIPTED = ("sdk-cli", "sdk-py")


def read(line: Entry, out: TurnWriter) -> None:
    if line.message is None:
        return
    content = line.message.content
    if isinstance(content, str):
        _texts([content], line, out, Channel.PROMPT)
        return
    channel = Channel.PROMPT
    for block in content:
        if block.type == "tool_result":
            channel = Channel.NOTE
            _result(block, line, out)
    if texts := [block.text for block in content if block.type == "text"]:
        _texts(texts, line, out, channel)


def _texts(texts: list[str], line: Entry, out: TurnWriter, channel: Channel) -> None:
    if block := hooks.in_text(texts[0]):
        out.add_block(block)
        return
    if line.is_meta or line.is_compact_summary or out.subagent or (line.origin and line.origin.kind != "human"):
        return
    out.state.hosted |= typed.is_from_a_host(texts[0])
    texts = [bare for text in texts if (bare := typed.unwrapped(text))]
    if not texts or out.state.is_scheduled(texts[0]):
        return
    by_script = _is_by_script(texts, line, out)
    out.state.opened = True
    parent = (line.parent_uuid or "") if channel is Channel.PROMPT else ""
    if typed.is_interrupt_marker(texts[0]):
        out.add(TurnKind.INTERRUPT, name="call" if out.state.calling or "tool" in texts[0] else "text")
    elif (command := typed.slash_command(texts[0])) and command.is_certain:
        _command(command, out)
        if command.words and not by_script:
            out.add_message(command.words, channel, parent, starts_command=True)
        return
    elif command:  # the words are kept whole, and belong to the command if the person has one of that name
        out.state.start_command(out.redactor.clean(command.name, 100))
    if not by_script and (words := "\n".join(filter(None, map(typed.persons_words, texts)))):
        out.add_message(words, channel, parent)


def _is_by_script(texts: list[str], line: Entry, out: TurnWriter) -> bool:
    """People use the SDK too, through apps. A script gives itself away by feeding data to an agent that only talks."""
    if line.entrypoint in _SCRIPTED and not out.state.opened:
        return True
    return out.state.hosted and not out.state.worked and any(map(typed.holds_data_in_tags, texts))


def _command(command: typed.SlashCommand, out: TurnWriter) -> None:
    name = out.redactor.clean(command.name, 100)
    if name == "clear" or not command.is_built_in:
        out.state.start_command("" if name == "clear" else name)
    out.add(TurnKind.COMMAND, name=name)


def _result(block: ContentBlock, line: Entry, out: TurnWriter) -> None:
    awaited = out.state.awaited.pop(block.tool_use_id, None)
    out.state.calling = bool(out.state.calling and out.state.awaited)
    if block.is_error:
        _error(text_of(block.content).strip(), block.tool_use_id, awaited, line, out)
    elif awaited is None:
        return
    elif tools.kind_of(awaited.tool) in EDITING:
        contents.note_write(block.tool_use_id, awaited, out)
    elif awaited.tool == "AskUserQuestion" and not out.subagent:
        _answers(block, line, awaited, out)
    elif awaited.path and contents.was_written(awaited.path, out) and (result := tool_result(line.tool_use_result)):
        contents.note_read(awaited.path, result, out)


def _error(error: str, call: str, awaited: AwaitedCall | None, line: Entry, out: TurnWriter) -> None:
    source = line.permission_decision.source if line.permission_decision else ""
    if block := hooks.in_tool_error(error, by_hook=source == "hook" and not error.startswith("Exit code")):
        out.add_block(block, call)
        if awaited and (arguments := call_arguments(out.lines_at(awaited.offset), call)):
            out.state.note_blocked(tools.checksum(awaited.tool, arguments))
    elif line.holds_persons_words or source == "user_reject" or typed.is_rejection(error):
        out.add(TurnKind.REJECTION, ref=call)
        bare = line.holds_persons_words and not typed.is_rejection(error)
        if words := typed.persons_words(typed.unwrapped(error if bare else typed.feedback_in(error))):
            out.add_message(words, Channel.REJECTION)
    elif typed.is_interrupt_marker(error) or (source != "config" and typed.is_refusal_in_an_app(error)):
        out.add(TurnKind.REJECTION, ref=call)
    else:
        never_ran = line.tool_denial_kind or tools.never_ran(error, awaited.tool if awaited else "", out.state.release)
        code, output = tools.split_exit_code(tools.unwrapped(error))
        fault = tools.fault_in(output, is_refusal=bool(never_ran and not line.tool_denial_kind))
        if never_ran and not fault:
            out.add(TurnKind.DENIAL, ref=call)
        else:
            out.add_error(TurnKind.DENIAL if never_ran else TurnKind.FAILURE, output, fault, code, call)


def _answers(block: ContentBlock, line: Entry, awaited: AwaitedCall, out: TurnWriter) -> None:
    result = tool_result(line.tool_use_result) or ToolResult()
    asked = call_arguments(out.lines_at(awaited.offset), block.tool_use_id)
    answers = result.answers.values() or typed.answers_in(text_of(block.content))
    if words := typed.free_answers(result.questions or (asked and asked.questions), answers):
        out.add_message(words, Channel.ANSWER)
