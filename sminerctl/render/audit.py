"""The audit as a document, and what the report says of it."""

from collections.abc import Iterator
from itertools import groupby

from sminerctl.render import wording
from sminerctl.render.clean import counted, path_in, repo_name, short_paths
from sminerctl.render.document import Block, Bullets, Heading, Paragraph
from sminerd.model.audit import Audit, KeptRule, Note, NoteKind
from sminerd.model.views import Report

KINDS = {
    NoteKind.NOT_LOADED: "Not loaded",
    NoteKind.BROKEN: "Broken",
    NoteKind.REPEATED: "Repeated",
    NoteKind.HOOK: "Hook",
    NoteKind.CONFLICT: "Conflict",
    NoteKind.STALE: "Stale",
    NoteKind.UNUSED: "Unused or costly",
}
_IN_REPORT = 5


def audit(made: Audit) -> Iterator[Block]:
    yield Heading(1, "sminer audit")
    yield Paragraph(summary(made))
    if not made.sessions:
        yield Paragraph(
            "The audit looks at the repositories in which your agents have worked lately, and found none. "
            "`--since all` looks further back. If you gave `--repo`, check its path."
        )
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
    numbered = [(nth, note) for _, same in groupby(made.notes, lambda note: note.kind) for nth, note in enumerate(same)]
    ranked = sorted(numbered, key=lambda pair: (pair[1].kind is NoteKind.UNUSED, pair[0]))
    chosen = [note for nth, note in ranked if not (nth and note.kind is NoteKind.UNUSED)][:_IN_REPORT]
    return [note for note in made.notes if note in chosen]


def place(one: Note | KeptRule) -> str:
    if not one.file:
        return f"Hooks in {repo_name(one.repo)}" if one.repo else "Your hooks"
    file = path_in(one.repo, one.file)
    return f"{file}:{one.line}" if one.line else file
