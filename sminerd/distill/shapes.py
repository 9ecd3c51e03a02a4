"""The shape of an answer: as a JSON schema for the model, and as it is read when it comes back a little off."""

import json
import re
from typing import Any, TypeVar

import msgspec

_Record = TypeVar("_Record")
_THINKING = re.compile(r"<think>.*?</think>", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_MAX_STARTS = 20  # brackets tried as the start of the JSON, in an answer with prose around it

TEXT, FLAG, NUMBER, INTEGER = {"type": "string"}, {"type": "boolean"}, {"type": "number"}, {"type": "integer"}


class UnusableError(Exception):
    """An answer, or an entry of it, can't be used. The message is stored, so it quotes nothing of the user's."""


def record(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def list_of(item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}


def one_of(*values: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(map(str, values))}


def optional(schema: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [schema, {"type": "null"}]}


def as_object(answer: Any, main: str) -> dict[str, Any]:
    """The answer as an object with a list under `main`. It may come as text, in a fence, or as that list alone."""
    for value in _values_in(answer) if isinstance(answer, str) else [answer]:
        if isinstance(value, dict) and isinstance(value.get(main), list):
            return value
        if isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
            return {main: value}
    raise UnusableError(f"the answer wasn't one whole JSON object with a list under `{main}`")


def _values_in(text: str) -> list[Any]:
    """The JSON values that start a line or follow a colon or a fence. One inside a broken object doesn't count."""
    text = _THINKING.sub("", text)
    values = []
    for start in list(re.finditer(r"\{|\A\s*(?:```\w*\s*)?(?=\[)", text))[:_MAX_STARTS]:
        try:
            values.append(json.JSONDecoder(strict=False).raw_decode(text, start.end() - (start[0] == "{"))[0])
        except (ValueError, RecursionError):
            continue
    return values


def read_as(value: Any, kind: type[_Record]) -> _Record:
    """A number or a flag may come as a string, and null stands for a field that is left out."""
    try:
        return msgspec.convert(_tidied(value), kind, strict=False)
    except (msgspec.ValidationError, RecursionError) as error:
        where = re.search(r"`\$[\w.\[\]]*`|field `\w+`", str(error))
        raise UnusableError(f"its entry didn't fit the schema at {where[0] if where else 'the top'}") from None


def as_chance(confidence: float) -> float:
    """From 0 to 1. It may have come as a percentage."""
    if not 0 <= confidence <= 100:
        raise UnusableError("its confidence wasn't between 0 and 1")
    return confidence / 100 if confidence > 1 else confidence


def _tidied(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _tidied(inner) for name, inner in value.items() if inner is not None and inner != ""}
    if isinstance(value, list):
        return list(map(_tidied, value))
    # Some ways to a model write "@" as an escape, so that it can't attach a file, and a model may copy that.
    return _SURROGATE.sub("", value).replace("\\u0040", "@") if isinstance(value, str) else value
