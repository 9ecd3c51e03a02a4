"""A line that the user wrote, and has had to say again since. The finding that holds those messages has the fix."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from sminerd.audit.subject import EXAMPLES, Observation, date
from sminerd.instructions.defuse import short
from sminerd.model.audit import Note, NoteKind
from sminerd.model.cases import Evidence
from sminerd.model.findings import Finding, Status


def check(findings: Iterable[Finding], evidence: Mapping[str, Sequence[Evidence]]) -> Iterator[Observation]:
    for finding in findings:
        proposal = finding.proposal
        if finding.status is not Status.OPEN or finding.key or not (proposal and proposal.restated):
            continue
        line, written = proposal.restated, proposal.restated_since
        since = [one for one in evidence.get(finding.id, ()) if one.time > written]
        sessions = len({one.scene.session for one in since})
        if sessions < 2:
            continue
        message = f"You wrote “{short(line.text, 120)}” on {date(written)}, and have said it {len(since)} times since."
        quotes = tuple(f"{date(one.time)}: {short(one.sentence or one.excerpt, 140)}" for one in since[-EXAMPLES:])
        repos = {one.scene.repo for one in since}
        repo = repos.pop() if len(repos) == 1 else ""
        fix = finding.id if proposal.edits else None
        yield Observation(Note(NoteKind.REPEATED, line.path, line.line, message, len(since), sessions, fix, repo, quotes))
