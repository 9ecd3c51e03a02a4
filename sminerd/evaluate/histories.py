"""Reads a folder of labelled histories. docs/internals/scoring.md describes its layout."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from sminerd.judge.labelled import parse_rows
from sminerd.model.errors import UsageError

# The folders that a history can have, and where each belongs in a HOME.
PLACES = {"projects": ".claude/projects", "codex": ".codex"}
_LAYOUT = "It needs labels.jsonl, and each history's transcripts in NAME/projects. See docs/internals/scoring.md."
_EXAMPLE = '{"history": "ada", "session": "ID", "message": "no, use pnpm", "correction": true, "groups": ["pnpm"]}'


class HistoryLabel(Struct, frozen=True):
    """A typed message of a history, and the truth about it."""

    history: str
    session: str
    message: str
    correction: bool | None  # None if the labeller was unsure
    timestamp: datetime | None = None
    after_tool: bool = True
    groups: tuple[str, ...] = ()  # the names of the recurring rules that it states


class LabelledHistory(Struct, frozen=True):
    folder: Path
    labels: tuple[HistoryLabel, ...]

    @property
    def name(self) -> str:
        return self.folder.name


def read_histories(folder: Path, names: Sequence[str] = ()) -> list[LabelledHistory]:
    """The named histories, or else all that have labels."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.", _LAYOUT)
    file = folder / "labels.jsonl"
    try:
        labels = list(parse_rows(file.read_bytes(), str(file), HistoryLabel, _EXAMPLE))
    except OSError as error:
        raise UsageError(f"Can't read {file}: {error.strerror}.", _LAYOUT) from error
    if not labels:
        raise UsageError(f"{file} has no labels.", f"Write one object a line, like {_EXAMPLE}")
    known = sorted({label.history for label in labels})
    if unknown := set(names).difference(known):
        raise UsageError(f"{file} has no labels for the history {min(unknown)!r}.", f"Choose from {known}.")
    return [_history(folder, name, labels) for name in dict.fromkeys(names or known)]


def _history(folder: Path, name: str, labels: Sequence[HistoryLabel]) -> LabelledHistory:
    if name not in {path.name for path in folder.iterdir()} or not any((folder / name / p).is_dir() for p in PLACES):
        raise UsageError(
            f"The labels name the history {name!r}, but {folder / name / 'projects'} is not a folder.",
            "Put its transcripts there, or choose other histories with --history.",
        )
    return LabelledHistory(folder / name, tuple(label for label in labels if label.history == name))
