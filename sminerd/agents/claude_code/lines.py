"""Decodes a transcript line into the few fields that matter. All others are skipped unread."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

from sminerd.ingest.redact import storable

CONVERSATION = frozenset({"user", "assistant", "system", "attachment", "queue-operation"})
BOOKKEEPING = frozenset(
    """agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route api-request-shape
    atis-latch attribution-snapshot bridge-session call-started content-replacement cost-state custom-title
    data-flow-incomplete data-flow-records derived-from dev-mods ended-by-model file-history-delta file-history-snapshot
    frame-link history-suppression isolation-latch last-prompt memory-mode mode permission-mode pr-link progress
    relocated summary tag task-summary tools-used worktree-state""".split()  # noqa: SIM905
)
MAX_NESTING = 200
_EMPTY = Raw(b"null")


class ToolInput(Struct, gc=False):
    command: Any = None
    file_path: Any = None
    notebook_path: Any = None
    path: Any = None
    pattern: Any = None
    url: Any = None
    query: Any = None
    skill: Any = None
    title: Any = None
    description: Any = None
    questions: Any = None
    prompt: Any = None
    run_in_background: Any = None
    unsandboxed: Any = msgspec.field(default=None, name="dangerouslyDisableSandbox")
    content: Raw = _EMPTY
    new_string: Raw = _EMPTY
    new_source: Raw = _EMPTY
    edits: Raw = _EMPTY


class ContentBlock(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: ToolInput | None = None
    tool_use_id: str = ""
    is_error: bool | None = False
    content: Raw = _EMPTY  # a tool's output, which is decoded only for an error


class Body(Struct, gc=False):
    content: str | list[ContentBlock] = ""
    model: str | None = None


class Origin(Struct, gc=False):
    kind: str = "human"


class ForkedFrom(Struct, rename="camel", gc=False):
    message_uuid: str = ""


class PermissionDecision(Struct, gc=False):
    source: str = ""


class Attachment(Struct, rename="camel", gc=False):
    type: str = ""
    prompt: str | list[ContentBlock] = ""
    command_mode: str = "prompt"
    origin: Origin | None = None
    is_meta: bool | None = False
    filename: str = ""
    snippet: str = ""
    path: str = ""
    files: Raw = _EMPTY
    content: Raw = _EMPTY
    hook_name: str = ""
    tool_use_id: str = msgspec.field(default="", name="toolUseID")
    blocking_error: Any = None
    command: Any = None
    exit_code: Any = None
    stderr: Any = None
    duration_ms: Any = None
    timed_out: Any = None


class Entry(Struct, rename="camel", gc=False):
    type: str
    uuid: str | None = None
    parent_uuid: str | None = None
    forked_from: ForkedFrom | None = None
    session_id: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    version: str | None = None
    entrypoint: str | None = None
    is_sidechain: bool | None = False
    is_meta: bool | None = False
    is_compact_summary: bool | None = False
    holds_persons_words: bool | None = False
    tool_denial_kind: str | None = None
    origin: Origin | None = None
    permission_decision: PermissionDecision | None = None
    message: Body | None = None
    attachment: Attachment | None = None
    tool_use_result: Raw = _EMPTY
    operation: str | None = None
    hook_infos: Raw = _EMPTY
    tool_use_id: str | None = msgspec.field(default=None, name="toolUseID")
    content: Raw = _EMPTY


class ReadFile(Struct, rename="camel", gc=False):
    content: Raw = _EMPTY
    num_lines: int = 0
    total_lines: int = -1


class ToolResult(Struct, rename="camel", gc=False):
    """The parts of `toolUseResult` that tell of a file's content or a person's answers."""

    file: ReadFile | None = None
    original_file: str | None = None
    old_string: str | None = None
    new_string: str = ""
    replace_all: bool = False
    user_modified: bool = False
    questions: list[dict[str, Any]] = []
    answers: dict[str, Any] = {}


_decode_line = msgspec.json.Decoder(Entry).decode
_decode_result = msgspec.json.Decoder(ToolResult).decode
_decode_text = msgspec.json.Decoder(str | list[ContentBlock] | None).decode
_scanner = json.JSONDecoder(strict=False)


def tool_result(raw: Raw) -> ToolResult | None:
    try:
        return _decode_result(raw)
    except (ValueError, RecursionError):  # each tool has its own shape
        return None


def text_of(content: Raw | str | list[ContentBlock]) -> str:
    """The text of content that is a string or a list of blocks."""
    try:
        decoded = _decode_text(content) if isinstance(content, Raw) else content
    except (ValueError, RecursionError):
        return ""
    if isinstance(decoded, list):
        return "\n".join(block.text for block in decoded if block.type == "text")
    return decoded or ""


def call_arguments(lines: Iterable[Entry], call: str) -> ToolInput | None:
    contents = (line.message.content for line in lines if line.message)
    blocks = (block for content in contents if isinstance(content, list) for block in content)
    return next((block.input for block in blocks if block.id == call), None)


def decode_all(data: bytes) -> Iterable[Entry | None]:
    """Each object on a line, and None for what is malformed."""
    try:
        return (_decode_line(data),)
    except (ValueError, RecursionError):
        return _salvage(data)


def _salvage(data: bytes) -> Iterator[Entry | None]:
    """The slow way, for a line that the typed decoder refused.

    It gets past leading NULs, a byte-order mark, bad UTF-8, lone surrogates, several objects on a line, a line that
    a crash cut short before the next was appended, and a field whose type has changed.
    """
    text = data.decode(errors="replace")
    recovering = False
    while text := text.lstrip("\x00\ufeff \t\r\n"):
        try:
            value, end = _scanner.raw_decode(text)
            yield _lenient(_mended(value, MAX_NESTING))
        except (ValueError, RecursionError):
            if recovering:
                return
            yield None
            recovering = True
            if (end := text.rfind('{"parentUuid"')) <= 0:
                return
        text = text[end:]


def _mended(value: Any, depth: int) -> Any:
    if not depth:
        return None
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, list):
        return [_mended(item, depth - 1) for item in value]
    if isinstance(value, dict):
        return {storable(key): _mended(item, depth - 1) for key, item in value.items()}
    return value


def _lenient(value: Any) -> Entry:
    """Decode an object, leaving out each field that has an unexpected type."""
    for _ in range(20):
        data = msgspec.json.encode(value)
        try:
            return _decode_line(data)
        except msgspec.ValidationError as error:
            _drop(value, str(error).rpartition(" - at `$")[2].rstrip("`"))
    raise ValueError("too many fields have an unexpected type")


def _drop(value: Any, where: str) -> None:
    """Remove the item at a path such as `.message.content[0].text`."""
    if not where.startswith("."):
        raise ValueError("not an event")
    steps = [int(step) if step.isdigit() else step for step in where.replace("[", ".").replace("]", "").split(".")[1:]]
    for step in steps[:-1]:
        value = value[step]
    del value[steps[-1]]
