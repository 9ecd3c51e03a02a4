"""A line that the agent has broken since it was written, and the lines that it has always kept.

    CLAUDE.md:59   Run `cargo test` before committing        it didn't run before 9 of 18 commits

`rules/` has the kinds of line that can be checked. The fix is a guard, if one would have caught the breaches.
"""

from collections.abc import Iterator

from sminerd.audit.rules import bans, conventions, steps
from sminerd.audit.rules.tally import ChanceCount, calls_that_ran
from sminerd.audit.subject import EXAMPLES, Observation, Subject, counted, sessions_of
from sminerd.guards import validate
from sminerd.guards.replay import Replay
from sminerd.instructions.defuse import short
from sminerd.model.audit import KeptRule, Note, NoteKind
from sminerd.model.guards import Backtest, Guard
from sminerd.model.remedies import Proposal, RemedyKind
from sminerd.remedy.track_record import day

MIN_BREACHES = 2  # one may be an exception that the user agreed to
MIN_CHANCES = 5  # before a rule is called kept


def tallies(subject: Subject) -> list[ChanceCount]:
    return [tally for kind in (steps, bans, conventions) for tally in kind.tallies(subject)] if subject.sessions else []


def check(subject: Subject, counted_rules: list[ChanceCount]) -> Iterator[Observation]:
    for tally in (one for one in counted_rules if len(one.breaches) >= MIN_BREACHES):
        count, sessions = len(tally.breaches), sessions_of(tally.breaches)
        what = tally.breach.replace("{}", f"{count:,} of {len(tally.chances):,}")
        spread = "" if "{} sessions" in tally.breach else f", in {counted(sessions, 'session')}"
        message = f"Since this line was written on {day(tally.since)}, {what}{spread}."
        latest = sorted(tally.breaches, key=lambda turn: turn.time)[-EXAMPLES:]
        shown = (f"{day(turn.time)}, session {turn.scene.session[:8]}: {tally.breaches[turn]}" for turn in latest)
        line, message = tally.line, f"{message} {tally.remark}".strip()
        note = Note(
            NoteKind.BROKEN, str(line.path), line.number, message, count, sessions, None, subject.repo, tuple(shown)
        )
        yield Observation(note, _fix(subject, tally), tally.breach)


def kept(subject: Subject, counted_rules: list[ChanceCount]) -> Iterator[KeptRule]:
    for tally in counted_rules:
        if len(tally.chances) >= MIN_CHANCES and not (tally.breaches or tally.is_doubtful):
            what = tally.kept.replace("{}", f"{len(tally.chances):,}")
            message, line = f"{what[0].upper()}{what[1:]}.", tally.line
            sessions = sessions_of(tally.chances)
            yield KeptRule(str(line.path), line.number, message, len(tally.chances), sessions, subject.repo)


def _fix(subject: Subject, tally: ChanceCount) -> Proposal | None:
    """Without the edits that install it, which need the finding's id. One bad session calls for no guard."""
    if tally.guard is None or validate.fault(tally.guard) or sessions_of(tally.breaches) < 2:
        return None
    guard = validate.tidied(tally.guard)
    if subject.setup.cannot_run(guard).keys() >= {turn.scene.agent for turn in tally.breaches}:
        return None
    record = _backtest(subject, tally, guard)
    if 2 * record.caught < record.objected or record.alarms > record.caught:
        return None
    does = "Remind the agent of" if guard.kind == "reminder" else "Enforce"
    rule = (
        f"{does} {subject.name(tally.line.path)}:{tally.line.number}: {short(tally.line.text.partition(' #')[0], 100)}"
    )
    return Proposal(RemedyKind.HOOK, rule, guard=guard, backtest=record, repo=subject.repo)


def _backtest(subject: Subject, tally: ChanceCount, guard: Guard) -> Backtest:
    replay, chances = Replay(guard), set(tally.chances)
    caught, alarms = 0, []
    for session in subject.sessions_given(tally.line):
        replay.restart()
        for call, _ in calls_that_ran(session):
            if replay.speaks_on(call) and call.time > tally.since:
                if call in tally.breaches:
                    caught += 1
                elif call in chances or guard.kind != "reminder":  # a reminder may be right where the note can't tell
                    alarms.append(short(f"{call.name} {replay.offence or call.text}", 160))
            replay.note(call)
    broken, others = len(tally.breaches), max(len(chances) - len(tally.breaches), len(alarms))
    summary = (
        f"Would have spoken at {caught:,} of the {broken:,} breaches, and {len(alarms):,} of {others:,} other times."
    )
    return Backtest(summary, tuple(dict.fromkeys(alarms))[-EXAMPLES:], broken, caught, others, len(alarms))
