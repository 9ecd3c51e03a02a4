"""Two lines that disagree or repeat each other. A model finds them in `distill`; they count while both still exist."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from sminerd.audit.subject import Observation, Subject
from sminerd.instructions.defuse import plain, short
from sminerd.instructions.lines import InstructionLine, lines_worded, read_lines
from sminerd.model.audit import Note, NoteKind
from sminerd.model.distilled import ModelConflict
from sminerd.model.remedies import Operation, Proposal, RemedyKind, ReplaceLine
from sminerd.remedy.model_fixes import rows_in_place_of


def check(subject: Subject, conflicts: Iterable[ModelConflict]) -> Iterator[Observation]:
    for conflict in (one for one in conflicts if one.repo == subject.repo):
        line = _find(subject, conflict.path, conflict.old)
        other = _find(subject, conflict.other_path, conflict.other, but=line if _is_one_file(conflict) else None)
        if line and other:
            place = f"{subject.name(Path(conflict.other_path))}:{other.number}"
            message = f"This line disagrees with {place}, or repeats it. {plain(conflict.reason)}".strip()
            quoted = (f"here: {short(line.text, 200)}", f"{place}: {short(other.text, 200)}")
            note = Note(NoteKind.CONFLICT, conflict.path, line.number, message, 1, 0, None, subject.repo, quoted)
            yield Observation(note, _fix(subject, conflict, line, place), line.text)


def _is_one_file(conflict: ModelConflict) -> bool:
    return conflict.path == conflict.other_path


def _find(subject: Subject, path: str, text: str, but: InstructionLine | None = None) -> InstructionLine | None:
    return next((line for line in lines_worded(subject.disk, Path(path), text) if line != but), None)


def _fix(subject: Subject, conflict: ModelConflict, line: InstructionLine, other: str) -> Proposal | None:
    path = Path(conflict.path)
    document = next((one for one in (*subject.documents, *subject.setup.documents("")) if one.path == path), None)
    has_twin = sum(one.digest == line.digest for one in read_lines(subject.disk, path)) > 1  # an edit would take both
    if not (document and document.may_change(line.number, line.last) and line.is_whole) or has_twin:
        return None
    new = tuple(rows_in_place_of(line, conflict.text)) if conflict.text else ()
    return Proposal(
        RemedyKind.CLAUDE_MD,
        f"Reword “{short(line.text, 60)}”." if new else f"Take out “{short(line.text, 60)}”.",
        action=Operation.EDIT,
        target=conflict.path,
        edits=(ReplaceLine(conflict.path, line.source, new),),
        notes=(f"{other} stays as it is.", plain(conflict.reason)),
        repo=document.repo,
        scope=document.audience,
    )
