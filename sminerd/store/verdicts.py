"""Verdicts from the user, a classifier or an import. They are kept by turn, so detecting again never loses one."""

from collections.abc import Iterable, Sequence

from msgspec.structs import astuple, replace

from sminerd.model.remedies import RemedyKind
from sminerd.model.signals import SURE_ENOUGH, Source, Verdict
from sminerd.store import meta, turns
from sminerd.store.database import Connection

_RANK = {source: rank for rank, source in enumerate(Source)}


def save(db: Connection, verdicts: Sequence[Verdict]) -> None:
    """A turn that was forgotten while its verdict was on the way gets none. A label may come before its turn."""
    if not verdicts:
        return
    db.executemany(
        """INSERT OR REPLACE INTO verdicts SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8
           WHERE ?2 = 'label' OR EXISTS (SELECT 1 FROM turns WHERE id = ?1)""",
        map(astuple, verdicts),
    )
    _changed(db, [verdict.turn for verdict in verdicts])


def _changed(db: Connection, ids: Iterable[int]) -> None:
    turns.mark_pending(db, ids)
    meta.bump(db, meta.REVISION, meta.PRECIOUS)


def replace_labels(db: Connection, labels: Sequence[Verdict]) -> None:
    """Make the stored labels those of the labels file."""
    stored = {verdict.turn: verdict for verdict in load(db) if verdict.source is Source.LABEL}
    if withdrawn := stored.keys() - {label.turn for label in labels}:
        db.executemany("DELETE FROM verdicts WHERE turn = ? AND source = 'label'", [(turn,) for turn in withdrawn])
        _changed(db, withdrawn)
    save(db, [label for label in labels if stored.get(label.turn) != label])


def load(db: Connection, only: Iterable[int] | None = None) -> list[Verdict]:
    if only is None:
        rows = db.execute("SELECT * FROM verdicts")
    else:
        rows = db.execute("SELECT * FROM verdicts WHERE turn IN (SELECT value FROM json_each(?))", (meta.listed(only),))
    return [
        Verdict(
            turn, Source(source), bool(pushback), bool(lasting), confidence, rule, when, remedy and RemedyKind(remedy)
        )
        for turn, source, pushback, lasting, confidence, rule, when, remedy in rows
    ]


def in_force(db: Connection, only: Iterable[int] | None = None) -> dict[int, Verdict]:
    """The verdict that counts for each turn. A label has no rule of its own, so it borrows the one that it beats."""
    ruling: dict[int, Verdict] = {}
    for verdict in sorted(load(db, only), key=lambda verdict: -_RANK[verdict.source]):
        if verdict.confidence >= SURE_ENOUGH:
            beaten = ruling.get(verdict.turn)
            borrows = beaten and verdict.lasting and not verdict.rule
            ruling[verdict.turn] = replace(verdict, rule=beaten.rule) if beaten and borrows else verdict
    return ruling


def retracted(db: Connection, only: Iterable[int] | None = None) -> set[int]:
    """The messages that the user labelled not lasting."""
    return {one.turn for one in load(db, only) if one.source is Source.LABEL and not one.lasting}


def read_by_model(db: Connection, only: Iterable[int] | None = None) -> set[int]:
    """The messages that a language model has been asked about, or need not be."""
    among = "1" if only is None else "turn IN (SELECT value FROM json_each(?))"
    query = f"SELECT turn FROM verdicts WHERE source != 'label' AND {among}"
    return {turn for (turn,) in db.execute(query, () if only is None else (meta.listed(only),))}


def answered(db: Connection) -> set[int]:
    """Those of them that the read step has a model's word on."""
    return {turn for (turn,) in db.execute("SELECT turn FROM verdicts WHERE source = 'classifier' AND confidence > 0")}
