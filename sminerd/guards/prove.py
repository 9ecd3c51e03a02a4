"""From findings to guards that have earned their place on the user's own history."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from sminerd.guards import backtest
from sminerd.guards.backtest import Hit, Trial
from sminerd.guards.exceptions import with_exceptions
from sminerd.guards.kinds import branch, command, flag, path, reminder, replacement
from sminerd.guards.remarks import Candidate, listed, remarks_of
from sminerd.guards.validate import validated
from sminerd.model.cases import Case, History
from sminerd.model.guards import STANCES, Backtest, Guard
from sminerd.model.signals import SignalKind

# The more specific reading of the same words comes first: "don't commit to main" is no ban on committing.
_KINDS = (replacement.derive, branch.derive, path.derive, command.derive, flag.derive, reminder.derive)
_GUESSES = (replacement.guess, path.guess, command.guess)
_NOT_THE_USERS = (SignalKind.HOOK_BLOCK, SignalKind.FAILURE_LOOP, SignalKind.MANUAL_FIXUP)
_TOLERANCE = {"deny": 0.5, "ask": 2.0, "advise": 6.0}  # false alarms that a stance may raise for each catch
_REMINDERS_PER_REQUEST = 15  # a reminder costs Claude a moment, and people voice few of the lapses that they see
_OFTEN = 3  # times that a rule was stated in advance
_TOO_EAGER = "No hook: it would often have stopped what you let pass."
_SHOWN = 5  # false alarms


class Proof(Struct, frozen=True):
    """What came of trying a finding as a guard. Without a guard, the note says why it is better as a line."""

    guard: Guard | None = None
    backtest: Backtest | None = None
    rule: str = ""  # what the guard enforces, in one sentence
    note: str = ""  # why it gained an exception, was softened or became a line
    started_outside: bool = False  # it is needed in sessions that start outside its repository


def prove(cases: Sequence[Case], history: History) -> dict[str, Proof]:
    """By finding id, the outcome for each case from which a guard could be derived."""
    trials = {case.id: [Trial(case, candidate) for candidate in candidates(case)] for case in cases}
    if every := [trial for tried in trials.values() for trial in tried]:
        backtest.run(every, history)
    proofs = {finding: [_verdict(trial) for trial in tried if _is_real(trial)] for finding, tried in trials.items()}
    return _without_twins({finding: min(rivals, key=_rank) for finding, rivals in proofs.items() if rivals}, trials)


def _without_twins(proofs: dict[str, Proof], trials: dict[str, list[Trial]]) -> dict[str, Proof]:
    """Two findings can come to the same guard. The one with more evidence keeps it."""
    owners: dict[tuple[Guard, str], str] = {}
    for finding in sorted(proofs, key=lambda finding: (-trials[finding][0].stated, finding)):
        if guard := proofs[finding].guard:
            check, repo = replace(guard, stance="", reason=""), trials[finding][0].repo
            owner = owners.get((check, "")) or owners.setdefault((check, repo), finding)
            if owner != finding:
                proofs[finding] = Proof(note=f"No hook: the one for {owner} would make the same check.")
    return proofs


def candidates(case: Case) -> list[Candidate]:
    """The guards that a finding's evidence suggests, likeliest first."""
    if case.kind in _NOT_THE_USERS:
        return []
    remarks = remarks_of(case)
    derived = next((found for derive in _KINDS if (found := list(derive(remarks)))), [])
    derived = derived or [replace(found, guessed=True) for guess in _GUESSES for found in guess(remarks)]
    drafted = case.drafted and validated(case.drafted)
    return [*derived, Candidate(drafted, "")] if drafted else derived


def _is_real(trial: Trial) -> bool:
    return not trial.candidate.guessed or trial.caught >= max(2, trial.stated / 2)


def _rank(proof: Proof) -> tuple[bool, float]:
    """A guard before none; then the one that catches most for the fewest false alarms."""
    record = proof.backtest
    assert record
    weight = 0.1 if proof.guard and proof.guard.kind == "reminder" else 1.0
    return proof.guard is None, -record.caught / (1 + record.objected + weight * record.alarms)


def _verdict(trial: Trial) -> Proof:
    return _reminder_verdict(trial) if trial.candidate.guard.kind == "reminder" else _stopper_verdict(trial)


def _stopper_verdict(trial: Trial) -> Proof:
    guard, hits, rule = trial.candidate.guard, trial.hits, trial.candidate.rule
    notes = []
    if not trial.candidate.sign_off and trial.caught:
        guard, hits, excepted = with_exceptions(guard, hits)
        if excepted:
            notes.append(f"It lets {listed(excepted, 'and')} through, as you did.")
            rule = rule and f"{rule.removesuffix('.')}, except for {listed(excepted, 'and')}."
    alarms = [hit for hit in hits if not hit.objected]
    count = len(alarms) + trial.unlisted
    # Work that went on to a branch anyway would only have got there sooner.
    stance, why = _stance(trial, count - sum(hit.moved for hit in alarms))
    verb = {"ask": "asked you about", "advise": "advised Claude on"}.get(stance, "stopped")
    caught = trial.caught + trial.elsewhere
    objected = caught + trial.missed
    summary = f"Would have {verb} {count:,} of the {trial.passed:,} actions you let pass."
    if objected:
        summary = (
            f"Would have {verb} {caught:,} of the {objected:,} action{'s' * (objected > 1)} you objected to, "
            f"and {count:,} of the {trial.passed:,} you let pass."
        )
    record = Backtest(summary, _shown(alarms), objected, caught, trial.passed, count)
    if not stance:
        return Proof(None, record, note=why)
    return Proof(replace(guard, stance=stance), record, rule, " ".join([*notes, why]).strip())


def _stance(trial: Trial, alarms: int) -> tuple[str, str]:
    """The strictest stance that the record allows, or none; and why, if it isn't the one that the words call for."""
    wanted = trial.candidate.guard.stance
    if not trial.caught:
        if trial.missed or trial.forestalled < _OFTEN:
            return "", "No hook: it would have caught nothing that you objected to."
        if alarms > trial.forestalled:
            return "", _TOO_EAGER
        return max(wanted, "ask", key=STANCES.index), "It only asks you: you always said this before Claude could err."
    if trial.missed > 2 * trial.caught + trial.forestalled:
        return "", "No hook: it would have missed most of the actions that you objected to."
    if trial.candidate.sign_off:
        return wanted, ""
    for stance in STANCES[STANCES.index(wanted) :]:
        support = trial.caught + (0 if stance == "deny" else trial.forestalled)
        # Advice comes too late for a command that does harm.
        if alarms <= _TOLERANCE[stance] * support and (stance == wanted or stance == "ask" or _can_wait(trial)):
            doing = "asks you" if stance == "ask" else "advises Claude"
            return stance, "" if stance == wanted else f"It only {doing}, since you often let such calls pass."
    if trial.insisted:
        return "advise" if _can_wait(trial) else "ask", "It will often speak on calls like those that you let pass."
    return "", _TOO_EAGER


def _can_wait(trial: Trial) -> bool:
    guard = trial.candidate.guard
    return guard.kind == "replacement" or (guard.kind == "branch" and guard.edits)


def _reminder_verdict(trial: Trial) -> Proof:
    fired, timely = len(trial.hits) + trial.unlisted, trial.caught + trial.forestalled
    asked = trial.stated
    before = trial.caught + trial.elsewhere
    summary = f"Would have reminded Claude {_times(fired)}, {before:,} of them just before you asked"
    summary += f"; {_times(trial.forestalled)} you asked just before it would have." if trial.forestalled else "."
    alarms = [hit for hit in trial.hits if not hit.objected]
    record = Backtest(
        summary,
        _shown(alarms),
        asked + trial.elsewhere,
        timely + trial.elsewhere,
        trial.passed,
        len(alarms) + trial.unlisted,
    )
    if timely < min(2, asked) or timely < asked / 4 or not timely:
        return Proof(None, record, note="No hook: a reminder would seldom have come before you asked.")
    if fired > _REMINDERS_PER_REQUEST * record.caught and not trial.insisted:
        return Proof(None, record, note="No hook: a reminder would have spoken far more often than you did.")
    return Proof(trial.candidate.guard, record, trial.candidate.rule)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def _shown(alarms: Sequence[Hit]) -> tuple[str, ...]:
    lines = (
        f"{hit.action.tool or 'Stop after editing'} {' '.join(', '.join(hit.targets[:3]).split())}" for hit in alarms
    )
    return tuple(line if len(line) <= 160 else f"{line[:159]}…" for line in list(dict.fromkeys(lines))[-_SHOWN:])
