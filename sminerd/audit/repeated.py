"""A line that the user wrote, and has had to say again since. The finding that holds those messages has the fix."""

from collections.abc import Iterator
from pathlib import Path

from sminerd.audit.subject import EXAMPLES, Observation
from sminerd.instructions.defuse import short
from sminerd.instructions.lines import InstructionLine, lines_worded
from sminerd.model.audit import Note, NoteKind
from sminerd.model.cases import Case
from sminerd.model.remedies import Proposal
from sminerd.remedy.survey import Surveyor
from sminerd.remedy.track_record import day
from sminerd.remedy.wording import spoken_rule


def check(case: Case, proposal: Proposal, surveyor: Surveyor) -> Iterator[Observation]:
    """For a finding whose proposal says that it is instructed but not followed."""
    if not (case.fix or case.standing or (not case.key and spoken_rule(case).ready)):
        return  # a draft's words may be a task, such as "fix the tests", that only resembles a line
    for path, line in _written_down(case, surveyor):
        written = surveyor.disk.written(path, line.source)
        since = [one for one in case.evidence if one.time > written]
        if len(since) >= 2:
            message = (
                f"You wrote “{short(line.text, 120)}” on {day(written)}, and have said it {len(since)} times since."
            )
            quotes = tuple(f"{day(one.time)}: {short(one.sentence or one.excerpt, 140)}" for one in since[-EXAMPLES:])
            sessions, repo = len({one.scene.session for one in since}), "" if case.repos[1:] else case.repos[0]
            fix = case.id if proposal.edits else None
            yield Observation(
                Note(NoteKind.REPEATED, str(path), line.number, message, len(since), sessions, fix, repo, quotes)
            )


def _written_down(case: Case, surveyor: Surveyor) -> list[tuple[Path, InstructionLine]]:
    """The line that a model named, or else the one that says the same in its words. A hook's cover has no line."""
    if case.fix and case.fix.path:
        path = Path(case.fix.path)
        return [(path, line) for line in lines_worded(surveyor.disk, path, case.fix.old)[:1]]
    cover = None if case.key else surveyor.survey(case, spoken_rule(case)).cover
    return [(cover.match.document.path, cover.match.line)] if cover and cover.match else []
