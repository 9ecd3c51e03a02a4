"""Put one hook entry into a settings file and take it out again.

The text is spliced rather than parsed and written anew, so the user's layout, escapes and numbers stay as they are.
"""

import json
import re
from typing import Any, NamedTuple, NoReturn

_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


class _Span(NamedTuple):
    """A member of an object, or an element of an array, by its place in the text."""

    key: str
    start: int
    value: int
    end: int


def registered(text: str, event: str) -> list[Any]:
    """The entries under `hooks.<event>`. Raises ValueError unless the text is settings that an agent could read."""
    try:
        settings = json.loads(text, parse_constant=_refuse) if text.strip() else {}
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(settings, dict):
        raise ValueError("it isn't a JSON object")
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict):
        raise ValueError("`hooks` isn't an object")
    entries = hooks.get(event, [])
    if not isinstance(entries, list):
        raise ValueError(f"`hooks.{event}` isn't a list")
    return entries


def register(text: str, event: str, entry: dict[str, Any]) -> str:
    if entry in registered(text, event):
        return text
    text = text if text.strip() else "{}\n"
    top = _skip(text, 0)
    hooks = _member(text, top, "hooks")
    if hooks is None:
        return _append(text, top, "hooks", {event: [entry]})
    entries = _member(text, hooks.value, event)
    if entries is None:
        return _append(text, hooks.value, event, [entry])
    return _append(text, entries.value, None, entry)


def unregister(text: str, event: str, entry: dict[str, Any]) -> str:
    """An event's list, or `hooks` itself, goes with its last entry."""
    present = registered(text, event)
    if entry not in present:
        return text
    top = _skip(text, 0)
    hooks = _member(text, top, "hooks")
    entries = hooks and _member(text, hooks.value, event)
    assert hooks is not None
    assert entries is not None
    if len(present) > 1:
        return _remove(text, entries.value, _children(text, entries.value)[present.index(entry)])
    if len(_children(text, hooks.value)) > 1:
        return _remove(text, hooks.value, entries)
    return _remove(text, top, hooks)


def _append(text: str, container: int, key: str | None, value: Any) -> str:
    children = _children(text, container)
    newline = "\r\n" if "\r\n" in text else "\n"
    indented = re.search(r"\n([ \t]+)\S", text)
    step = indented[1] if indented else "  "
    label = "" if key is None else json.dumps(key) + ": "
    if children and "\n" not in text[container : children[0].start]:
        return f"{text[: children[-1].end]}, {label}{json.dumps(value)}{text[children[-1].end :]}"
    margin = _margin(text, children[0].start) if children else _margin(text, container) + step
    item = ("\n" + label + json.dumps(value, indent=step)).replace("\n", newline + margin)
    if children:
        return f"{text[: children[-1].end]},{item}{text[children[-1].end :]}"
    return text[: container + 1] + item + newline + _margin(text, container) + text[_skip(text, container + 1) :]


def _remove(text: str, container: int, child: _Span) -> str:
    children = _children(text, container)
    at = children.index(child)
    if at:
        return text[: children[at - 1].end] + text[child.end :]
    if len(children) > 1:
        return text[: child.start] + text[children[1].start :]
    return text[: container + 1] + text[_skip(text, child.end) :]


def _member(text: str, container: int, key: str) -> _Span | None:
    """Of a repeated key, the last is the one that counts."""
    return next((child for child in reversed(_children(text, container)) if child.key == key), None)


def _children(text: str, container: int) -> list[_Span]:
    """The text is known to be valid JSON."""
    children = []
    at = _skip(text, container + 1)
    while text[at] not in "]}":
        key, value = "", at
        if text[container] == "{":
            key, after_key = _DECODER.raw_decode(text, at)
            value = _skip(text, _skip(text, after_key) + 1)
        end = _DECODER.raw_decode(text, value)[1]
        children.append(_Span(key, at, value, end))
        at = _skip(text, end)
        if text[at] == ",":
            at = _skip(text, at + 1)
    return children


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} isn't JSON")
