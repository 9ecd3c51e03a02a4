"""Tells whether a file still holds what Claude wrote. Only the answer is kept, never the content.

The lines of the write are read again when the question comes up, which it does for few writes.
"""

import re
from zlib import crc32

from sminerd.agents.claude_code.lines import ToolResult, call_arguments, text_of, tool_result
from sminerd.agents.claude_code.state import AwaitedCall, WriteLocation
from sminerd.agents.claude_code.writer import TurnWriter
from sminerd.model.turns import Sighting, TurnKind

_NUMBERED = re.compile(r"(?m)^ *(\d{1,9})[\t→](.*)")


def _key(path: str) -> int:
    return crc32(path.encode())


def note_write(call: str, awaited: AwaitedCall, out: TurnWriter) -> None:
    out.state.note_written(_key(awaited.path), WriteLocation(call, awaited.offset, out.offset))


def was_written(path: str, out: TurnWriter) -> bool:
    return _key(path) in out.state.written


def note_read(path: str, result: ToolResult, out: TurnWriter) -> None:
    file = result.file
    if file and file.num_lines == file.total_lines and (written := _written(path, out)) is not None:
        same = _squeezed(text_of(file.content)) == _squeezed(written)
        out.add(TurnKind.CONTENT, path, Sighting.SAME if same else Sighting.CHANGED)


def note_notice(path: str, snippet: str, out: TurnWriter) -> None:
    """Claude Code's notice fires on whitespace too, and shows only the parts around the change."""
    path = out.clean(path)
    if was_written(path, out):
        written, parts = _written(path, out), _parts(snippet)
        same = written is not None and parts and all(_squeezed(part) in _squeezed(written) for part in parts)
        out.add(TurnKind.CONTENT, path, Sighting.SAME if same else Sighting.CHANGED)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _parts(snippet: str) -> list[str]:
    """The runs of consecutive lines in a numbered snippet."""
    parts: list[str] = []
    previous = -1
    for number, text in _NUMBERED.findall(snippet):
        if int(number) != previous + 1 or not parts:
            parts.append("")
        parts[-1] += text
        previous = int(number)
    return parts or ([snippet] if snippet.strip() else [])


def _written(path: str, out: TurnWriter) -> str | None:
    """The file as Claude's last write left it, where the transcript tells."""
    if (write := out.state.written.get(_key(path))) is None:
        return None
    for line in out.lines_at(write.result_offset):
        if (result := tool_result(line.tool_use_result)) and result.original_file and result.old_string:
            times = -1 if result.replace_all else 1
            known = not result.user_modified and result.old_string in result.original_file
            return result.original_file.replace(result.old_string, result.new_string, times) if known else None
    arguments = call_arguments(out.lines_at(write.call_offset), write.call)
    return (text_of(arguments.content) if arguments else "") or None
