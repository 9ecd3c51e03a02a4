"""Read the model-written examples that every training run adds to its labels.

In a file of ../examples, `[pushback lasting] Title` gives the labels of the lines below it; either word or both may be
missing. A line is `before | message | reply`, where only the message is required. `before` is a tool call, such as
`Bash make`, or Claude's question.
"""

import re
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from sminerd.model.signals import Message
from sminerd.report.evaluation import Labelled

FOLDER = Path(__file__).parent.parent / "examples"
_CALL = re.compile("(?:Bash|Edit|Read|Write) ")
_ANY_CALL = ("Edit", "Bash", "Edit", "Read", "Bash", "Write")  # so that having no action gives no label away


def examples() -> list[Labelled]:
    return [row for path in sorted(FOLDER.glob("*.txt")) for row in _parse(path.read_text(encoding="utf-8"))]


def _parse(source: str) -> Iterator[Labelled]:
    labels: list[str] = []
    for line, any_call in zip(source.splitlines(), cycle(_ANY_CALL)):
        if line.startswith("["):
            labels = line[1 : line.index("]")].split()
        elif line and not line.startswith("//"):
            yield Labelled(_message(line.split(" | "), any_call), "pushback" in labels, "lasting" in labels)


def _message(parts: list[str], action: str) -> Message:
    assistant = ""
    if len(parts) > 1 and _CALL.match(parts[0]):
        action = parts.pop(0)
    elif len(parts) == 3:
        assistant = parts.pop(0)
    return Message(parts[0], action=action, assistant=assistant, reply="".join(parts[1:]))
