"""What is sent: which messages, in what order and batches, and how little of each."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct

from sminerd.distill import rubric
from sminerd.language.tokens import tokens
from sminerd.model.classifier import Request
from sminerd.model.findings import ModelWording
from sminerd.model.signals import Judgement, Message, Statement, signal_id

ITEM_BYTES = 2_000
# By the number of calls that have given no usable answer for a message. After the last, it is left to the local judge.
BATCH_SIZES = (20, 5, 1)
_ACTION_CHARACTERS = 200
_QUOTES = 12
_SUBSTANCE = 3  # words

# A rough guide, in dollars for a million tokens: the list price of a small model.
_INPUT_PRICE, _OUTPUT_PRICE = 1.0, 5.0
_BYTES_A_TOKEN = 3.5
_ANSWER_TOKENS = 80


class Item(Struct, frozen=True):
    """All that leaves the machine of one message."""

    turn: int
    action: str
    message: str

    @property
    def id(self) -> str:
        """Nobody who writes into a transcript can know it, so no text can speak for another item."""
        return signal_id(self.turn)

    def as_json(self) -> str:
        return json.dumps({"id": self.id, "action": self.action, "message": self.message}, ensure_ascii=False)


def item(turn: int, message: Message, redact: Callable[[str], str]) -> Item:
    """`redact` is applied again, since the user may have added a pattern after the message was stored."""
    # Only a command's first line: a heredoc's body is a file's content.
    action = redact(str(message.action)).partition("\n")[0][:_ACTION_CHARACTERS]
    text = redact(message.text)
    while (excess := len(Item(turn, action, text).as_json().encode()) - ITEM_BYTES) > 0:
        text = text[: -max(excess // 6, 1)]  # a character takes up to six bytes
    return Item(turn, action, text)


def is_candidate(text: str, judgement: Judgement, *, is_signal: bool, everything: bool) -> bool:
    return is_signal or judgement.is_candidate or (everything and len(tokens(text)) >= _SUBSTANCE)


def likelihood(statement: Statement) -> float:
    return statement.judgement.lasting + statement.judgement.pushback / 2


def batches(items: Iterable[Item], attempts: Mapping[int, int]) -> Iterator[list[Item]]:
    """The items come likeliest first. Those that have failed go last, so that they can't block the rest."""

    def failures(one: Item) -> int:
        return attempts.get(one.turn, 0)

    for failed, alike in groupby(sorted(items, key=failures), failures):
        if failed < len(BATCH_SIZES):
            waiting, size = list(alike), BATCH_SIZES[failed]
            yield from (waiting[start : start + size] for start in range(0, len(waiting), size))


def _content(items: Sequence[Item]) -> str:
    return "[\n" + ",\n".join(one.as_json() for one in items) + "\n]"


def about_messages(items: Sequence[Item]) -> Request:
    return Request("messages", rubric.MESSAGES, _content(items))


def quoted(members: Sequence[Item]) -> Sequence[Item]:
    """An even spread of a finding's messages."""
    return members[:: -(-len(members) // _QUOTES)]


def about_finding(items: Sequence[Item]) -> Request:
    return Request("finding", rubric.FINDING, _content(items))


def needs_draft(draft: ModelWording | None, members: Iterable[int]) -> bool:
    """A finding is asked about when it is new, and again once it has changed by as much as it held then."""
    return draft is None or len(set(members) ^ set(draft.members)) >= len(draft.members)


def rough_cost(requests: Sequence[Request], candidates: int) -> tuple[int, int, float]:
    """Tokens in, tokens out, and dollars."""
    sent = round(sum(len((request.system + request.content).encode()) for request in requests) / _BYTES_A_TOKEN)
    answered = _ANSWER_TOKENS * (candidates + 5 * len(requests))  # with some thinking for each call
    return sent, answered, round((sent * _INPUT_PRICE + answered * _OUTPUT_PRICE) / 1e6, 4)
