"""A file that the agent never gets, though it holds instructions that the loaded files lack.

    CLAUDE.md     how to build                  loads, and so switches AGENTS.md off
    AGENTS.md     "Format with gofumpt"         the agent never sees this

A copy that is kept for another agent loses nothing, and a file that a setting leaves out is meant not to load.
An agent may also stop reading partway, as Codex does at 32 KiB.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from sminerd.audit.file_lines import FileLine
from sminerd.audit.subject import EXAMPLES, Observation, Subject, counted
from sminerd.instructions.defuse import short
from sminerd.language.terms import terms
from sminerd.model.audit import Note, NoteKind
from sminerd.model.remedies import Audience, Proposal, RemedyKind
from sminerd.model.setup import WHY_NOT_LOADED, Document, Loading, Miss
from sminerd.model.turns import TurnKind

_SAME_WORDS = 0.6  # a line with this share of its words in one loaded line is said there already
_OWN_SHARE = 0.25  # a file with less of its own is a copy that has drifted: to import it would say the rest twice
_SESSIONS_TO_TELL = 3
_ORDERS = re.compile(r"\b(?:must|never|always|don't|do not|should|required?|avoid|prefer)\b|^(?:use|run)\b")


def check(subject: Subject) -> Iterator[Observation]:
    for document in subject.documents:
        found = (_observed(subject, document, miss) for miss in _misses(subject, document))
        yield from [one for one in found if one][:1]


def _misses(subject: Subject, document: Document) -> list[Miss]:
    """A personal file, a memory or an import is for one agent, and no other is expected to get it."""
    if document.loading is Loading.IF_APPROVED:
        return _for_all(subject, document) if _was_never_approved(subject, document) else []
    if document.imported_by or (subject.repo and not document.path.is_relative_to(subject.repo)):
        return []
    if document.loading in (Loading.SHADOWED, Loading.MISNAMED, Loading.OVERRIDDEN):
        return _for_all(subject, document)
    is_for_all = subject.repo and document.audience is Audience.TEAM
    return [one for one in document.misses if document.loading is Loading.ALWAYS and (is_for_all or one.first_line > 1)]


def _for_all(subject: Subject, document: Document) -> list[Miss]:
    why = f"It doesn't load: {WHY_NOT_LOADED[document.loading]}"
    return [Miss(agent, title, why) for agent, title in subject.setup.agents.items()]


def _was_never_approved(subject: Subject, document: Document) -> bool:
    """Only the transcripts can tell, and only those that list the files which loaded."""
    importer = document.imported_by
    since = subject.disk.written(importer, document.path.name) if importer else 0
    turns = (turn for session in subject.sessions for turn in session if turn.kind is TurnKind.INSTRUCTIONS)
    loads = [turn for turn in turns if turn.name == "start" and turn.time > since]
    told = {turn.scene.session for turn in loads}
    return len(told) >= _SESSIONS_TO_TELL and not any(turn.text.endswith(document.path.name) for turn in loads)


def _observed(subject: Subject, document: Document, miss: Miss) -> Observation | None:
    is_cut = miss.first_line > 1
    lines = [line for line in subject.lines(document) if line.last >= miss.first_line]
    lines = [line for line in (lines if is_cut else _with_imports(subject, document)) if len(terms(line.text)) >= 2]
    loaded = [one for one in subject.read if one.loading is Loading.ALWAYS and one.reaches(miss.agent)]
    lost = _unsaid(subject, lines, [one for one in loaded if one.path != document.path])
    if not lost or (not is_cut and (len(lost) < _OWN_SHARE * len(lines) or _only_points(loaded, lost))):
        return None
    part = "from here on" if is_cut else f"in {subject.name(document.path)}"
    message = (
        f"{miss.why}. Of the {counted(len(lines), 'line')} of instructions {part}, "
        f"{len(lost):,} {'is' if len(lost) == 1 else 'are'} in no file that {miss.title} gets."
    )
    line, repo = miss.first_line if is_cut else None, subject.repo
    note = Note(NoteKind.NOT_LOADED, str(document.path), line, message, len(lost), 0, None, repo, _examples(lost))
    return Observation(note, None if is_cut else _import(subject, document))


def _with_imports(subject: Subject, document: Document) -> list[FileLine]:
    imported = (one for one in subject.documents if one.imported_by == document.path)
    return [line for one in (document, *imported) for line in subject.lines(one) if not line.is_shell]


def _unsaid(subject: Subject, lines: Sequence[FileLine], loaded: Sequence[Document]) -> list[FileLine]:
    said = [set(terms(line.text)) for one in loaded for line in subject.lines(one)]
    own = ((line, set(terms(line.text))) for line in lines)
    return [line for line, words in own if not any(len(words & other) >= _SAME_WORDS * len(words) for other in said)]


def _only_points(loaded: Sequence[Document], lines: Sequence[FileLine]) -> bool:
    """As "See CLAUDE.md for all instructions" does."""
    return len(lines) <= 3 and any(one.path.name in line.text for one in loaded for line in lines)


def _examples(lines: Sequence[FileLine]) -> tuple[str, ...]:
    orders_first = sorted(lines, key=lambda line: not _ORDERS.search(line.prose))
    return tuple(f"line {line.number}: {short(line.text, 140)}" for line in orders_first[:EXAMPLES])


def _import(subject: Subject, document: Document) -> Proposal | None:
    """A file that waits for approval is imported already, and one that is overridden was set aside on purpose."""
    edits = subject.setup.imports_for(document)
    if not edits or document.loading in (Loading.IF_APPROVED, Loading.OVERRIDDEN):
        return None
    importer = next((one for one in subject.documents if str(one.path) == edits[0].path), document)
    rows = subject.disk.text(document.path).count("\n")
    return Proposal(
        RemedyKind.CLAUDE_MD,
        f"Import {subject.name(document.path)}, so that it loads.",
        target=edits[0].path,
        edits=tuple(replace(edit, needed_by="") for edit in edits),  # an undo takes it out, whatever else is there
        notes=(f"Every session will then read its {counted(rows, 'line')}. Check that they still hold.",),
        repo=subject.repo,
        scope=importer.audience,
    )
