"""The tasks that have been handed out, and the subjects whose answers were of no use."""

import json
from collections.abc import Iterable, Mapping

from sminerd.model.distilled import HandedOut, Refusal
from sminerd.model.tasks import Step
from sminerd.store import meta
from sminerd.store.database import Connection


def handed_out(db: Connection) -> dict[str, HandedOut]:
    """By id, the latest first."""
    rows = db.execute("SELECT id, step, subjects, handed_out FROM tasks ORDER BY handed_out DESC, rowid")
    return {name: HandedOut(name, Step(step), tuple(json.loads(subjects)), time) for name, step, subjects, time in rows}


def hand_out(db: Connection, tasks: Iterable[HandedOut]) -> None:
    rows = [(task.id, task.step, meta.listed(task.subjects), task.time) for task in tasks]
    db.executemany("INSERT INTO tasks VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET handed_out = ?4", rows)


def close(db: Connection, name: str) -> None:
    db.execute("DELETE FROM tasks WHERE id = ?", (name,))


def close_older(db: Connection, time: float) -> None:
    db.execute("DELETE FROM tasks WHERE handed_out < ?", (time,))


def refusals(db: Connection, step: Step) -> dict[str, Refusal]:
    rows = db.execute("SELECT subject, count, fault FROM refusals WHERE step = ?", (step,))
    return {subject: Refusal(count, fault) for subject, count, fault in rows}


def note_answer(db: Connection, task: HandedOut, faults: Mapping[str, str]) -> None:
    """Count a try for each subject with a fault, and clear the others."""
    cleared = [(task.step, subject) for subject in task.subjects if subject not in faults]
    db.executemany("DELETE FROM refusals WHERE step = ? AND subject = ?", cleared)
    db.executemany(
        "INSERT INTO refusals VALUES (?, ?, 1, ?) ON CONFLICT DO UPDATE SET count = count + 1, fault = excluded.fault",
        [(task.step, subject, fault) for subject, fault in faults.items()],
    )


def clear_refusals(db: Connection) -> None:
    db.execute("DELETE FROM refusals")
