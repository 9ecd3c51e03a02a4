"""A file that the agent never gets, though it holds instructions that the loaded files lack.

    CLAUDE.md     how to build                  loads, and so switches AGENTS.md off
    AGENTS.md     "Format with gofumpt"         the agent never sees this

A copy that is kept for another agent loses nothing, and a file that a setting leaves out is meant not to load.
"""

import re
from collections.abc import Iterator, Sequence

from sminerd.audit.file_lines import FileLine
from sminerd.audit.subject import EXAMPLES, Observation, Subject, counted
from sminerd.instructions.defuse import short
from sminerd.language.terms import terms
from sminerd.model.audit import Note, NoteKind
from sminerd.model.remedies import Proposal, RemedyKind
from sminerd.model.setup import WHY_NOT_LOADED, Document, Loading
from sminerd.model.turns import TurnKind

_SAME_WORDS = 0.7  # a line with this share of its words in one loaded line is said there already
_OWN_SHARE = 0.25  # a file with less of its own is a copy that has drifted: to import it would say the rest twice
_SESSIONS_TO_TELL = 3
_ORDERS = re.compile(r"\b(?:must|never|always|don't|do not|should|required?|avoid|prefer)\b|^(?:use|run)\b")


def check(subject: Subject) -> Iterator[Observation]:
    for document in subject.documents:
        if why := _why_not_loaded(subject, document):
            yield from _observed(subject, document, why)


def _why_not_loaded(subject: Subject, document: Document) -> str:
    if document.loading is Loading.IF_APPROVED:
        return WHY_NOT_LOADED[document.loading] if _was_never_approved(subject, document) else ""
    is_own_fault = document.loading in (Loading.SHADOWED, Loading.MISNAMED) and not document.imported_by
    is_here = not subject.repo or document.path.is_relative_to(subject.repo)
    return WHY_NOT_LOADED[document.loading] if is_own_fault and is_here else ""


def _was_never_approved(subject: Subject, document: Document) -> bool:
    """Only the transcripts can tell, and only those that list the files which loaded."""
    importer = document.imported_by
    since = subject.disk.written(importer, document.path.name) if importer else 0
    turns = (turn for session in subject.sessions for turn in session if turn.kind is TurnKind.INSTRUCTIONS)
    loads = [turn for turn in turns if turn.name == "start" and turn.time > since]
    told = {turn.scene.session for turn in loads}
    return len(told) >= _SESSIONS_TO_TELL and not any(turn.text.endswith(document.path.name) for turn in loads)


def _observed(subject: Subject, document: Document, why: str) -> Iterator[Observation]:
    lines = [line for line in _with_imports(subject, document) if len(terms(line.text)) >= 3]
    lost = _unsaid(subject, lines, [one for one in subject.read if one.loading is Loading.ALWAYS])
    if not lost or len(lost) < _OWN_SHARE * len(lines) or _only_points(subject, lost):
        return
    name = subject.name(document.path)
    message = (
        f"{name} doesn't load: {why}. Of its {counted(len(lines), 'line')} of instructions, "
        f"{len(lost):,} {'is' if len(lost) == 1 else 'are'} in no file that does."
    )
    note = Note(
        NoteKind.NOT_LOADED, str(document.path), None, message, len(lost), repo=subject.repo, evidence=_examples(lost)
    )
    yield Observation(note, _import(subject, document))


def _with_imports(subject: Subject, document: Document) -> list[FileLine]:
    imported = (one for one in subject.documents if one.imported_by == document.path)
    return [line for one in (document, *imported) for line in subject.lines(one) if not line.is_shell]


def _unsaid(subject: Subject, lines: Sequence[FileLine], loaded: Sequence[Document]) -> list[FileLine]:
    said = [set(terms(line.text)) for one in loaded for line in subject.lines(one)]
    own = ((line, set(terms(line.text))) for line in lines)
    return [line for line, words in own if not any(len(words & other) >= _SAME_WORDS * len(words) for other in said)]


def _only_points(subject: Subject, lines: Sequence[FileLine]) -> bool:
    """As "See CLAUDE.md for all instructions" does."""
    return len(lines) <= 3 and any(one.path.name in line.text for one in subject.read for line in lines)


def _examples(lines: Sequence[FileLine]) -> tuple[str, ...]:
    orders_first = sorted(lines, key=lambda line: not _ORDERS.search(line.prose))
    return tuple(f"line {line.number}: {short(line.text, 140)}" for line in orders_first[:EXAMPLES])


def _import(subject: Subject, document: Document) -> Proposal | None:
    edit = subject.setup.import_for(document) if document.loading is not Loading.IF_APPROVED else None
    if edit is None:
        return None
    importer = next((one for one in subject.documents if str(one.path) == edit.path), document)
    rows = subject.disk.text(document.path).count("\n")
    return Proposal(
        RemedyKind.CLAUDE_MD,
        f"Import {subject.name(document.path)}, so that it loads.",
        target=edit.path,
        edits=(edit,),
        notes=(f"Every session will then read its {counted(rows, 'line')}. Check that they still hold.",),
        repo=subject.repo,
        scope=importer.audience,
    )
