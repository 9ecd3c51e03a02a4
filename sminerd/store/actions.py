"""An action in one column: a JSON array, or the empty text for no action."""

import msgspec

from sminerd.model.actions import NO_ACTION, Action

_decode = msgspec.json.Decoder(Action).decode


def packed(action: Action) -> str:
    return msgspec.json.encode(action).decode() if action else ""


def unpacked(column: str) -> Action:
    return _decode(column) if column else NO_ACTION
