"""Labelling one's own messages, and scoring sminer on labels."""

from msgspec import Struct


class LabelRow(Struct, frozen=True):
    """A line of `labels.jsonl`. It holds no guess of sminer's."""

    action: str
    message: str
    correction: bool | None
    durable: bool | None
    assistant: str
    reply: str
    next_action: str
    channel: str
    after_interrupt: bool
    after_tool: bool
    id: str
    session: str
    repo: str


class LabelSample(Struct, frozen=True):
    rows: tuple[LabelRow, ...]


class Score(Struct, frozen=True):
    precision: float  # 0 if nothing was flagged
    recall: float  # 0 if there was nothing to find
    right: int  # flagged, and rightly so
    flagged: int
    positives: int
    total: int


class Evaluation(Struct, frozen=True):
    corrections: dict[str, Score] | None = None  # by method: cues, local, and live also classifier and pipeline
    pairs: Score | None = None
