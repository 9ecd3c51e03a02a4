"""Reads an `attachment` line."""

import msgspec

from sminerd.agents.claude_code import contents, hook_runs, hooks, queue
from sminerd.agents.claude_code.lines import Attachment, Entry
from sminerd.agents.claude_code.writer import TurnWriter
from sminerd.model.turns import Sighting, TurnKind


class _Loaded(msgspec.Struct):
    path: str = ""


def read(line: Entry, out: TurnWriter) -> None:
    attachment = line.attachment
    if attachment is None:
        return
    match attachment.type:
        case "queued_command":
            queue.read_attachment(attachment, out)
        case "hook_blocking_error":
            block = hooks.in_attachment(attachment.hook_name, attachment.blocking_error)
            out.add_block(block, attachment.tool_use_id or "(no call)")
        case kind if kind in hook_runs.ATTACHMENTS:
            hook_runs.read_attachment(attachment, out)
        case "edited_text_file":
            contents.note_notice(attachment.filename, attachment.snippet, out)
        case "hook_additional_context" if b"PostToolUse hook modified" in bytes(attachment.content):
            out.add(TurnKind.CONTENT, name=Sighting.REFORMATTED)
        case "nested_memory":
            out.add(TurnKind.INSTRUCTIONS, attachment.path, "nested")
        case "instructions":
            for path in _loaded_paths(attachment):
                out.add(TurnKind.INSTRUCTIONS, path, "start")


def _loaded_paths(attachment: Attachment) -> list[str]:
    try:
        return [file.path for file in msgspec.json.decode(attachment.files, type=list[_Loaded]) if file.path]
    except (ValueError, RecursionError):
        return []
