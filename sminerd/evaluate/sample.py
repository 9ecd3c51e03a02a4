"""Which of their own messages the user is asked to label."""

from collections.abc import Iterable
from hashlib import blake2b

from sminerd.language.cues import has_cue
from sminerd.model.labels import LabelRow
from sminerd.model.signals import Statement, signal_id


def sample(unlabelled: Iterable[Statement], limit: int) -> tuple[LabelRow, ...]:
    """Messages after a tool call: half flagged and half not, in an order that doesn't tell which."""
    fresh = sorted((one for one in unlabelled if one.message.after_tool), key=lambda one: one.id)  # ids are hashes
    flagged = [one for one in fresh if one.judgement.is_pushback or has_cue(one.message.text)]
    others = [one for one in fresh if not (one.judgement.is_pushback or has_cue(one.message.text))]
    share = max((limit + 1) // 2, limit - len(others))
    picked = (flagged[:share] + others)[:limit]
    picked.sort(key=lambda statement: blake2b(statement.id.to_bytes(8)).digest())
    return tuple(map(_row, picked))


def _row(statement: Statement) -> LabelRow:
    message = statement.message
    return LabelRow(
        action=str(message.action),
        message=message.text,
        correction=None,
        durable=None,
        assistant=message.assistant,
        reply=message.reply,
        next_action=str(message.next_action),
        channel=message.channel,
        after_interrupt=message.after_interrupt,
        after_tool=message.after_tool,
        id=signal_id(statement.id),
        session=statement.session,
        repo=statement.repo,
    )
