"""Counts, scores and ranks findings, for one window."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from sminerd.language.sentences import sentences
from sminerd.model.cases import Occurrence
from sminerd.model.distilled import Needless
from sminerd.model.findings import Finding, Status
from sminerd.model.lists import most
from sminerd.model.remedies import AddLine, Proposal, RemedyKind, ReplaceLine, WriteFile
from sminerd.model.settings import DAY
from sminerd.model.signals import WEIGHTS, SignalKind, signal_id
from sminerd.model.trends import Outcome, Trend
from sminerd.model.views import FindingView, Quote, Remedy, SignalView
from sminerd.report.trend import is_quiet, trend

_BELIEVABLE = 365 * DAY  # a time further ahead is a bad timestamp, and must not drag the chart there
_HEADING = 80  # characters that fit on a line
_NO_PROPOSAL = Proposal(RemedyKind.NONE, "")


class Frame(Struct, frozen=True):
    """What results are read against."""

    since: float
    now: float
    min_count: int
    activity: Mapping[str, Mapping[int, int]]  # repository -> day -> typed messages
    classified: Collection[int] = ()  # the turns that a classifier has called lasting
    quotes: int = 3


def iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def in_window(occurrences: Iterable[Occurrence], since: float) -> list[Occurrence]:
    return [occurrence for occurrence in occurrences if occurrence.evidence.time >= since]


def is_listed(finding: Finding, occurrences: Sequence[Occurrence], frame: Frame) -> bool:
    is_users_own = finding.status is not Status.OPEN or finding.added_for is not None
    # One that has only just been grouped gets its proposal a moment later.
    return is_users_own or (bool(finding.proposal) and len(in_window(occurrences, frame.since)) >= frame.min_count)


def ranked(views: Iterable[FindingView]) -> tuple[FindingView, ...]:
    """Ready ones first, then those that still hurt, then by score, then the latest."""
    latest_first = sorted(views, key=lambda view: (view.last_seen, view.id), reverse=True)
    return tuple(sorted(latest_first, key=lambda view: (not view.ready, view.quiet, -view.score)))


def commonest_kind(kinds: Iterable[SignalKind]) -> SignalKind:
    counts = Counter(kinds)
    return max(SignalKind, key=lambda kind: counts[kind]) if counts else SignalKind.REPEATED_INSTRUCTION


def activity_in(repos: Iterable[str], activity: Mapping[str, Mapping[int, int]]) -> Counter[int]:
    days: Counter[int] = Counter()
    for repo in set(repos):
        days.update(activity.get(repo, {}))
    return days


def finding_view(finding: Finding, occurrences: Sequence[Occurrence], frame: Frame) -> FindingView:
    """`occurrences` are all of the finding's, oldest first: a trend looks past the window."""
    recent = in_window(occurrences, frame.since)
    counted = [occurrence.evidence for occurrence in recent]
    repos = sorted({evidence.scene.repo for evidence in counted} or filter(None, [finding.added_for]))
    sessions = len({evidence.scene.session for evidence in counted})
    proposal = finding.proposal or _NO_PROPOSAL
    worded = finding.fix.rule if finding.fix else finding.draft and finding.draft.title
    title = finding.choice.rule or worded or _heading(finding.title, proposal) or proposal.rule
    times = [one.evidence.time for one in occurrences if one.evidence.time < frame.now + _BELIEVABLE]
    work = activity_in((occurrence.evidence.scene.repo for occurrence in occurrences), frame.activity)
    adopted = finding.decided_at if finding.status is Status.ACCEPTED else None
    exposure, unit = (finding.record.applicable, "calls") if finding.record and adopted else (work, "messages")
    course = trend(times, exposure, adopted, frame.now, unit)
    return FindingView(
        id=finding.id,
        title=title,
        rule=proposal.rule or title,
        condition=proposal.condition,
        kind=commonest_kind(occurrence.evidence.kind for occurrence in recent or occurrences),
        status=finding.status,
        score=sum(WEIGHTS[evidence.kind] for evidence in counted) * len(repos),
        count=len(counted),
        last_seen=occurrences[-1].timestamp if occurrences else "",
        sessions=sessions,
        repos=tuple(repos),
        remedy=remedy_view(proposal),
        trend=course,
        quotes=tuple(map(_quote, reversed((recent or occurrences)[-frame.quotes :]))),
        quiet=finding.status is Status.OPEN and is_quiet(times, work, frame.now),
        new=not finding.seen,
        ignored=_why_ignored(finding, sessions),
        not_followed=proposal.not_followed,
        classifier_confirmed=_is_confirmed(finding, occurrences, frame),
        decided_at=iso(finding.decided_at) if finding.decided_at else None,
        reason=finding.reason,
        next_step=_next_step(finding, course),
        record=replace(finding.record, applicable={}) if finding.record else None,
        ready=proposal.ready and bool(proposal.edits),
        distilled=finding.fix is not None,
        agents=tuple(sorted({evidence.scene.agent for evidence in counted})),
    )


def _heading(quote: str, proposal: Proposal) -> str:
    """A procedure is known by its opening, since the skill that is shown under it has the rest."""
    is_new_skill = proposal.kind is RemedyKind.SKILL and any(isinstance(edit, WriteFile) for edit in proposal.edits)
    parts = sentences(quote) if is_new_skill and len(quote) > _HEADING else []
    return f"{parts[0]} …" if len(parts) > 1 else quote


def _why_ignored(finding: Finding, sessions: int) -> str:
    if finding.status is not Status.OPEN:
        return ""
    if sessions == 1 and not finding.standing and finding.added_for is None:
        return "Confined to a single session."
    if finding.draft and finding.draft.one_rule is False and not finding.fix:
        return "The classifier found that its quotes don't state one rule."
    return finding.proposal.ignored if finding.proposal else ""


def _is_confirmed(finding: Finding, occurrences: Sequence[Occurrence], frame: Frame) -> bool:
    if finding.fix:
        return finding.fix.needless not in (Needless.TASK, Needless.UNCLEAR)
    if finding.draft and finding.draft.one_rule is not None:
        return finding.draft.one_rule
    return most(occurrence.evidence.turn in frame.classified for occurrence in occurrences)


def _next_step(finding: Finding, course: Trend) -> str:
    undo = f"`sminerctl finding undo {finding.id}`"
    if finding.status is not Status.ACCEPTED or finding.proposal is None:
        return ""
    if finding.record and finding.record.should_undo:
        return f"You keep overruling this guard. Take it out with {undo}."
    if course.verdict is not Outcome.NOT_WORKING:
        return ""
    if finding.escalation and finding.escalation.backtest:
        accept = f"`sminerctl finding accept {finding.id} --remedy hook --apply`"
        return f"A guard can enforce it: {finding.escalation.backtest.summary} Install it with {accept}."
    if finding.proposal.kind is RemedyKind.HOOK:
        return f"The guard misses what you correct. Check that it is installed with `sminerctl doctor`, or {undo}."
    return (
        f"Check that the change is in {finding.proposal.target}. If it is, word it more concretely: {undo}, "
        f"then `sminerctl finding accept {finding.id} --rule TEXT --apply`."
    )


def remedy_view(proposal: Proposal) -> Remedy:
    return Remedy(
        proposal.kind,
        proposal.action,
        proposal.target,
        _lines(proposal) if proposal.ready else (),
        proposal.notes,
        proposal.guard,
        proposal.backtest,
        proposal.other_targets,
        proposal.scope,
        proposal.may_conflict,
    )


def _lines(proposal: Proposal) -> tuple[str, ...]:
    """The prose that a proposal would write. A hook is told by its guard, not by its files."""
    lines: list[str] = []
    for edit in proposal.edits:
        if isinstance(edit, AddLine):
            lines += (f"+{line}" for line in edit.line.splitlines())
        elif isinstance(edit, ReplaceLine):
            lines += [
                *(f"-{line}" for line in edit.old.splitlines()),
                *(f"+{line}" for line in "\n".join(edit.new).splitlines()),
            ]
        elif isinstance(edit, WriteFile) and proposal.kind is not RemedyKind.HOOK:
            lines += (f"+{line}" for line in edit.content.splitlines())
    return tuple(lines)


def _quote(occurrence: Occurrence) -> Quote:
    evidence = occurrence.evidence
    return Quote(
        signal_id(evidence.turn),
        evidence.kind,
        occurrence.timestamp,
        evidence.sentence or evidence.excerpt,
        evidence.scene.session,
        evidence.scene.repo,
        str(evidence.action),
        agent=evidence.scene.agent,
        prompt_only=occurrence.prompt_only,
    )


def signal_view(occurrence: Occurrence, listed: Collection[str]) -> SignalView:
    """A signal names only those of its findings that are among the `listed`."""
    findings = tuple(name for name in occurrence.findings if name in listed)
    evidence = occurrence.evidence
    return SignalView(
        signal_id(evidence.turn),
        evidence.kind,
        evidence.scene.session,
        occurrence.timestamp,
        evidence.excerpt,
        evidence.confirmed,
        occurrence.lasting,
        findings[0] if findings else None,
        evidence.scene.repo,
        str(evidence.action),
        evidence.context,
        evidence.scene.agent,
        findings,
        occurrence.prompt_only,
    )
