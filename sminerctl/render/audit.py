"""The audit as a document, and what the report says of it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sminerctl.render import wording
from sminerctl.render.clean import counted, repo_name, short_path, short_paths
from sminerctl.render.document import Block, Bullets, Heading, Paragraph
from sminerd.model.audit import Audit, HookCost, KeptRule, Note, NoteKind
from sminerd.model.views import Report
from sminerd.paths import is_within

KINDS = {
    NoteKind.NOT_LOADED: "Not loaded",
    NoteKind.BROKEN: "Broken",
    NoteKind.REPEATED: "Repeated",
    NoteKind.HOOK: "Hook",
    NoteKind.CONFLICT: "Conflict",
    NoteKind.STALE: "Stale",
    NoteKind.UNUSED: "Unused",
}
_IN_REPORT = 5
_BARS = 8


class CostBar(NamedTuple):
    hook: str
    percent: float  # of the longest bar
    amount: str
    detail: str


def audit(made: Audit) -> Iterator[Block]:
    yield Heading(1, "sminer audit")
    yield Paragraph(summary(made))
    for kind, same in groupby(made.notes, key=lambda note: note.kind):
        yield Heading(2, KINDS[kind])
        if kind is NoteKind.UNUSED:
            yield Bullets([_in_a_line(note) for note in same])
        else:
            yield from (block for note in same for block in _in_full(note))
    if made.kept:
        yield Heading(2, "Kept")
        yield Bullets([_in_a_line(rule) for rule in made.kept])


def _in_full(note: Note) -> Iterator[Block]:
    yield Paragraph(short_paths(note.message), f"{place(note)}:")
    if note.evidence:
        yield Bullets([short_paths(one) for one in note.evidence])
    if note.finding:
        yield Paragraph(f"`sminerctl review {note.finding}` shows the change, and asks.", "Fix:")


def _in_a_line(one: Note | KeptRule) -> str:
    return f"{place(one)}: {short_paths(one.message)}"


def section(report: Report) -> Iterator[Block]:
    yield Heading(2, "Audit")
    if shown := foremost(report.audit):
        yield Bullets([_in_a_line(note) + (f" Fix: `{note.finding}`." if note.finding else "") for note in shown])
    yield Paragraph(pointer(report), faint=not shown)


def summary(made: Audit) -> str:
    checked = f"{counted(made.files, 'instruction file')} and {counted(made.sessions, 'session')}"
    fixes = sum(note.finding is not None for note in made.notes)
    if not made.notes:
        return f"Nothing to note in {checked}."
    return f"{counted(len(made.notes), 'note')} from {checked}." + (
        f" {fixes:,} can be fixed for you." if fixes else ""
    )


def pointer(report: Report) -> str:
    made = report.audit
    kept = f" {counted(len(made.kept), 'checkable rule was', 'checkable rules were')} always kept." if made.kept else ""
    command = f"`sminerctl audit{wording.same_view(report.coverage)}`"
    return f"{summary(made)}{kept}" + (f" {command} has the details." if made.notes or made.kept else "")


def foremost(made: Audit) -> list[Note]:
    """The first of each kind before the second of any, so that no kind crowds the others out."""
    turns = [(turn, note) for _, same in groupby(made.notes, lambda note: note.kind) for turn, note in enumerate(same)]
    ranked = sorted(turns, key=lambda pair: (pair[1].kind is NoteKind.UNUSED, pair[0]))
    chosen = [note for turn, note in ranked if not (turn and note.kind is NoteKind.UNUSED)][:_IN_REPORT]
    return [note for note in made.notes if note in chosen]


def place(one: Note | KeptRule) -> str:
    if not one.file:
        return f"Hooks in {repo_name(one.repo)}" if one.repo else "Your hooks"
    is_inside = one.repo and is_within(one.file, one.repo)
    file = repo_name(one.repo) + one.file[len(one.repo) :] if is_inside else short_path(one.file)
    return f"{file}:{one.line}" if one.line else file


def waiting_bars(costs: Sequence[HookCost]) -> list[CostBar]:
    slow = [cost for cost in costs if cost.seconds >= 10][:_BARS]
    return [
        CostBar(
            cost.hook,
            _percent(cost.seconds, slow[0].seconds),
            f"{round(cost.seconds / 60):,} min" if cost.seconds >= 90 else f"{cost.seconds} s",
            f"{counted(cost.slow_runs + cost.failures, 'run')} in {counted(cost.sessions, 'session')}",
        )
        for cost in slow
    ]


def failure_bars(costs: Sequence[HookCost]) -> list[CostBar]:
    failing = sorted((cost for cost in costs if cost.failures > 1), key=lambda cost: -cost.failures)[:_BARS]
    return [
        CostBar(cost.hook, _percent(cost.failures, failing[0].failures), f"{cost.failures:,}", "") for cost in failing
    ]


def _percent(part: int, whole: int) -> float:
    return round(max(100 * part / whole, 0.5), 1)
