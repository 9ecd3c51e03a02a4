"""Scores the cues and the judge on labelled messages."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from sminerd.judge.labelled import Labelled, parse_labels
from sminerd.judge.model import Judge
from sminerd.language.cues import has_cue
from sminerd.model.errors import PreconditionError
from sminerd.model.labels import Score
from sminerd.model.requests import Evaluate, Upload


def labelled(request: Evaluate, own: Path) -> Sequence[Labelled]:
    """The rows to score on: those given, or else the user's own. As in the product, only those after a tool count."""
    if request.labels is None and request.pairs is not None and not own.exists():
        return []
    upload = request.labels or Upload(str(own), own.read_bytes() if own.exists() else b"")
    rows = [row for row in parse_labels(upload.data, upload.name) if row.message.after_tool]
    if not rows and (request.labels or not request.pairs):
        raise PreconditionError(
            f"{upload.name} has no labelled messages.",
            'Run `sminerctl label`, or give --labels a file whose rows have "correction": true or false.',
        )
    return rows


def local_scores(rows: Sequence[Labelled], judge: Judge) -> dict[str, Score]:
    truth = [row.correction for row in rows]
    return {
        "cues": measure((has_cue(row.message.text) for row in rows), truth),
        "local": measure((judge.judge(row.message).is_pushback for row in rows), truth),
    }


def measure(predicted: Iterable[bool], actual: Iterable[bool]) -> Score:
    both = list(zip(predicted, actual, strict=True))
    right = sum(guess and truth for guess, truth in both)
    flagged = sum(guess for guess, _ in both)
    positives = sum(truth for _, truth in both)
    return Score(right / max(flagged, 1), right / max(positives, 1), right, flagged, positives, len(both))
