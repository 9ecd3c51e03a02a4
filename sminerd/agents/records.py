"""Takes values out of another program's JSON. A value that is missing, or of another type, comes as the empty one."""

import json
from typing import Any

import msgspec

from sminerd.ingest.redact import storable

Record = dict[str, Any]


def decoded(data: bytes | str) -> Any:
    """None if it isn't JSON."""
    try:
        return msgspec.json.decode(data)
    except (ValueError, RecursionError):
        pass
    try:  # slower, but it takes half a surrogate pair, which JavaScript writes when it cuts an emoji in two
        return json.loads(data.decode("utf-8-sig", "replace") if isinstance(data, bytes) else data, strict=False)
    except (ValueError, RecursionError):
        return None


def at(value: Any, *keys: str) -> Any:
    """`at(line, "git", "branch")` is `line["git"]["branch"]`, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *keys: str) -> str:
    found = at(value, *keys)
    return storable(found) if isinstance(found, str) else ""


def number_at(value: Any, *keys: str) -> int:
    found = at(value, *keys)
    return found if isinstance(found, int) and abs(found) < 1 << 62 else 0


def record_at(value: Any, *keys: str) -> Record:
    found = at(value, *keys)
    return found if isinstance(found, dict) else {}


def list_at(value: Any, *keys: str) -> list[Any]:
    found = at(value, *keys)
    return found if isinstance(found, list) else []


def first_text(value: Any, *names: str) -> str:
    """The first of these fields that holds any text."""
    return next((text for name in names if (text := text_at(value, name))), "")


def joined_text(content: Any) -> str:
    """Clients write content as a string, or as a list of parts of which some have a `text`."""
    if isinstance(content, str):
        return storable(content)
    return "\n".join(text for part in list_at(content) if (text := text_at(part, "text")))
