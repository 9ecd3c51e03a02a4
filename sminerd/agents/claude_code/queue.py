"""Reads messages typed while Claude works, which are written twice or in no prompt at all."""

from sminerd.agents.claude_code import typed
from sminerd.agents.claude_code.lines import Attachment, Entry, text_of
from sminerd.agents.claude_code.state import QueuedMessage
from sminerd.agents.claude_code.writer import TurnWriter
from sminerd.model.turns import MESSAGE_LIMIT, Channel

_ATTACHED_SINCE = [2, 1, 97]  # from this version on, an attachment carries the message


def _words(text: str, out: TurnWriter) -> str:
    if out.state.is_scheduled(text):
        return ""
    return out.redactor.clean(typed.persons_words(typed.unwrapped(text)), MESSAGE_LIMIT)


def read(line: Entry, out: TurnWriter) -> None:
    """A `queue-operation`. `dequeue` makes an entry a prompt, which is read there; `remove` hands it to Claude."""
    state = out.state
    if line.operation == "enqueue":
        # Before any line has named the folder, it isn't known whether words may be kept; nor is Claude at work.
        words = _words(text_of(line.content), out) if state.cwd else ""
        state.enqueue(QueuedMessage(words, (line.timestamp or state.timestamp)[:100]))
    elif line.operation == "popAll":  # taken back into the input box
        state.queue = []
    elif line.operation in ("dequeue", "remove") and state.queue:
        named = _words(text_of(line.content), out)
        entry = next((entry for entry in state.queue if named and entry.words == named), state.queue[0])
        state.queue.remove(entry)
        if line.operation == "remove" and entry.words and state.release < _ATTACHED_SINCE:
            state.delivered = entry.words
            out.add_message(entry.words, Channel.QUEUED, timestamp=entry.timestamp)


def read_attachment(attachment: Attachment, out: TurnWriter) -> None:
    state = out.state
    by_person = attachment.command_mode == "prompt" and (not attachment.origin or attachment.origin.kind == "human")
    if not by_person or attachment.is_meta or out.subagent:
        return
    words = _words(text_of(attachment.prompt), out)
    if words and words != state.delivered:
        out.add_message(words, Channel.QUEUED)
    state.delivered = ""
    for entry in state.queue:
        if entry.words == words:
            entry.words = ""
