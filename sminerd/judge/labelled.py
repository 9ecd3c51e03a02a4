"""Reads files of labelled messages and pairs."""

import json
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from sminerd.agents.registry import action_from_text
from sminerd.model.errors import UsageError
from sminerd.model.signals import Message
from sminerd.model.turns import Channel
from sminerd.paths import decode_saved

_SAID = "Assistant said:"
_LABEL_EXAMPLE = '{"action": "Bash npm install", "message": "no, use pnpm", "correction": true}'
_PAIR_EXAMPLE = '{"a": "Use pnpm", "b": "Install with pnpm", "same": true}'
_Row = TypeVar("_Row", bound=Struct)


class Labelled(Struct, frozen=True):
    """A message and the right verdict on it."""

    message: Message
    correction: bool
    durable: bool | None = None  # it is lasting guidance; None if the row doesn't say
    history: str = ""  # whose messages these are, in a file that has several people's
    session: str = ""


class Pair(Struct, frozen=True):
    a: str
    b: str
    same: bool  # both state one rule


class _LabelAsWritten(Struct, frozen=True):
    message: str
    correction: bool | None
    durable: bool | None = None
    action: str | None = None
    assistant: str | None = None
    reply: str | None = None
    next_action: str | None = None
    channel: Channel | None = None
    after_interrupt: bool | None = None
    after_tool: bool | None = None
    history: str | None = None
    session: str | None = None


class _PairAsWritten(Struct, frozen=True):
    a: str
    b: str
    same: bool | None


def parse_labels(data: bytes, name: str) -> list[Labelled]:
    """The labelled rows of a JSON Lines file. `name` is what an error calls the file."""
    return [
        Labelled(_message(row), row.correction, row.durable, row.history or "", row.session or "")
        for row in parse_rows(data, name, _LabelAsWritten, _LABEL_EXAMPLE)
        if row.correction is not None
    ]


def parse_pairs(data: bytes, name: str) -> list[Pair]:
    """The labelled pairs of a JSON Lines file. `name` is what an error calls the file."""
    return [
        Pair(row.a, row.b, row.same)
        for row in parse_rows(data, name, _PairAsWritten, _PAIR_EXAMPLE)
        if row.same is not None
    ]


def _message(row: _LabelAsWritten) -> Message:
    action, assistant = row.action or "", row.assistant or ""
    if action.startswith(_SAID):
        action, assistant = "", assistant or action.removeprefix(_SAID).strip()
    return Message(
        row.message,
        channel=row.channel or Channel.PROMPT,
        after_interrupt=bool(row.after_interrupt),
        after_tool=row.after_tool is not False,
        action=action_from_text(action),
        assistant=assistant,
        reply=row.reply or "",
        next_action=action_from_text(row.next_action or ""),
    )


def parse_rows(data: bytes, name: str, kind: type[_Row], example: str) -> Iterator[_Row]:
    """Each line of a JSON Lines file as a `kind`. An error names the line, and shows `example`."""
    # Not splitlines(): JSON allows a raw U+2028 inside a string.
    for number, line in enumerate(_decode(data, name).split("\n"), 1):
        text = line.lstrip("\ufeff").strip()
        if not text or text.startswith("//"):
            continue
        try:
            yield msgspec.convert(_fields(text), kind)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            cause = f"not JSON ({error.msg})" if isinstance(error, json.JSONDecodeError) else error
            raise UsageError(f"{name}, line {number}: {cause}", f"Write one object a line, like {example}") from error


def _fields(line: str) -> dict[str, Any]:
    row = json.loads(line)
    if not isinstance(row, dict):
        raise ValueError("not a JSON object")
    return {key.lower(): value for key, value in row.items()}


def _decode(data: bytes, name: str) -> str:
    try:
        return decode_saved(data)
    except UnicodeDecodeError as error:
        number = data.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f"{name}, line {number}: not {error.encoding.upper()} text", "Save the file as UTF-8."
        ) from error
