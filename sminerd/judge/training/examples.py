"""Read the model-written examples that every training run adds to its labels.

In a file of ../examples, `[pushback lasting] Title` gives the labels of the lines below it; either word or both may be
missing. A line is `before | message | reply`, where only the message is required. `before` is a tool call, such as
`Bash make`, or the agent's question.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

from msgspec.structs import replace

from sminerd.agents.registry import action_from_text
from sminerd.judge.labelled import Labelled
from sminerd.model.signals import Message

FOLDER = Path(__file__).parent.parent / "examples"
_CALL = re.compile("(?:Bash|Edit|Read|Write) ")
_ANY_CALL = ("Edit", "Bash", "Edit", "Read", "Bash")  # so that having no action gives no label away
# A plain correction is one whatever the reply, so half of the examples with no reply get one that tells nothing.
_ANY_REPLY = (
    "I'll update it.",
    "Let me take a look.",
    "Done.",
    "Updating the file now.",
    "Let me check the current code first.",
    "I'll make that change.",
    "Now I'll edit it and run it.",
)


def examples() -> list[Labelled]:
    return [row for path in sorted(FOLDER.glob("*.txt")) for row in _parse(path.read_text(encoding="utf-8"))]


def long_prompts(rows: Sequence[Labelled]) -> list[Labelled]:
    """Prompts strung together from plain rows, each with a rule inside and without: one sentence makes it lasting."""
    rules = [row.message for row in rows if row.durable and (not row.correction or _is_terse(row.message))]
    plain = [
        row.message.text for row in rows if not (row.durable or row.correction) and row.message.text.count(" ") > 4
    ]
    prompts = []
    for n, rule in enumerate(rules):
        alike = [text for text in plain if text.isascii() == rule.text.isascii()]
        task = [alike[(31 * n + 17 * step) % len(alike)] for step in range(3 + n % 7)]
        prompts.append(Labelled(replace(rule, text="\n".join(task)), correction=False, durable=False))
        prompts.append(Labelled(replace(rule, text="\n".join([*task, rule.text])), correction=False, durable=True))
    return prompts


def _is_terse(message: Message) -> bool:
    return 2 <= message.text.count(" ") < 7


def _parse(source: str) -> Iterator[Labelled]:
    labels: list[str] = []
    calls, replies = cycle(_ANY_CALL), cycle(reply for text in _ANY_REPLY for reply in (text, ""))
    for line in source.splitlines():
        if line.startswith("["):
            labels = line[1 : line.index("]")].split()
        elif line and not line.startswith("//"):
            message = _message(line.split(" | "), next(calls), next(replies))
            yield Labelled(message, "pushback" in labels, "lasting" in labels)


def _message(parts: list[str], action: str, reply: str) -> Message:
    """`action` and `reply` stand in where the line gives none."""
    assistant = ""
    if len(parts) > 1 and _CALL.match(parts[0]):
        action = parts.pop(0)
    elif len(parts) == 3:
        assistant = parts.pop(0)
    return Message(
        parts[0], action=action_from_text(action), assistant=assistant, reply=parts[1] if len(parts) > 1 else reply
    )
