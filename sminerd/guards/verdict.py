"""What a guard's record on the history makes of it: a denial, a question, advice, or no guard at all."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from sminerd.guards.backtest import Hit, Trial
from sminerd.guards.exceptions import with_exceptions
from sminerd.model.guards import STANCES, Backtest, Guard
from sminerd.model.lists import listed

_TOLERANCE = {"deny": 0.5, "ask": 2.0, "advise": 3.0}  # false alarms that a stance may raise for each catch
_FEW = 5  # false alarms that a guard with nothing to catch may raise, if it only asks
_SHOWN = 5  # false alarms
_TOO_EAGER = "No hook: it would often have stopped what you let pass."


class Proof(Struct, frozen=True):
    """What came of trying a finding as a guard. Without a guard, the note says why it is better as a line."""

    guard: Guard | None = None
    backtest: Backtest | None = None
    rule: str = ""  # what the guard enforces, in one sentence
    note: str = ""  # why it gained an exception, was softened or became a line
    started_outside: bool = False  # it is needed in sessions that start outside its repository


def verdict(trial: Trial) -> Proof:
    proof = _reminder_verdict(trial) if trial.candidate.guard.kind == "reminder" else _stopper_verdict(trial)
    if trial.candidate.drafted and proof.backtest and not proof.guard:
        return replace(proof, note=f"The model's guard failed its backtest. {proof.note} {proof.backtest.summary}")
    return replace(proof, started_outside=trial.started_outside)


def _stopper_verdict(trial: Trial) -> Proof:
    guard, hits, rule = trial.candidate.guard, trial.hits, trial.candidate.rule
    notes = []
    if not trial.candidate.sign_off and trial.caught:
        guard, hits, excepted = with_exceptions(guard, hits)
        if excepted:
            notes.append(f"It lets {listed(excepted)} through, as you did.")
            rule = rule and f"{rule.removesuffix('.')}, except for {listed(excepted)}."
    alarms = [hit for hit in hits if not hit.objected]
    count = len(alarms) + trial.unlisted
    stance, why = _stance(trial, count) if trial.caught else _stance_without_a_catch(trial, count)
    verb = {"ask": "asked you about", "advise": "advised the agent on"}.get(stance, "stopped")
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
    if trial.missed > 2 * trial.caught + trial.forestalled:
        return "", "No hook: it would have missed most of the actions that you objected to."
    if trial.candidate.sign_off and (trial.caught > 1 or trial.is_called_for):  # one "not yet" is no standing wish
        return wanted, ""
    for stance in STANCES[STANCES.index(wanted) :]:
        # Advice comes too late for a command that does harm.
        if alarms <= _TOLERANCE[stance] * trial.caught and (stance == wanted or stance == "ask" or _can_wait(trial)):
            doing = "asks you" if stance == "ask" else "advises the agent"
            return stance, "" if stance == wanted else f"It only {doing}, since you often let such calls pass."
    return _last_resort(trial)


def _stance_without_a_catch(trial: Trial, alarms: int) -> tuple[str, str]:
    """Where the user objected to nothing, only a rule that plainly calls for this guard can get it."""
    candidate = trial.candidate
    if trial.missed or not (trial.is_called_for or trial.insisted):
        why = "it would have caught nothing that you objected to" if trial.stated else "it would say more than the rule"
        return "", f"No hook: {why}."
    is_from_a_remark = trial.stated and not (candidate.drafted or trial.insisted)
    if not alarms or (candidate.sign_off and not is_from_a_remark):
        return candidate.guard.stance, ""
    if alarms <= _FEW and not is_from_a_remark:
        stance = max(candidate.guard.stance, "ask", key=STANCES.index)
        return stance, "It only asks you, since you have let such calls pass." if stance == "ask" else ""
    return _last_resort(trial)


def _last_resort(trial: Trial) -> tuple[str, str]:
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
    summary = f"Would have reminded the agent {_times(fired)}, {before:,} of them just before you asked."
    if trial.forestalled:
        summary += f" You also asked {_times(trial.forestalled)} before a reminder was due."
    alarms = [hit for hit in trial.hits if not hit.objected]
    record = Backtest(
        summary,
        _shown(alarms),
        asked + trial.elsewhere,
        timely + trial.elsewhere,
        trial.passed,
        len(alarms) + trial.unlisted,
    )
    if not asked:  # a rule that the user added: a line says it as well, unless they or a model want a hook
        is_wanted = trial.insisted or (trial.candidate.drafted and fired <= _FEW)
        return Proof(trial.candidate.guard, record, trial.candidate.rule) if is_wanted else Proof(None, record)
    if timely < max(min(2, asked), asked / 4):
        return Proof(None, record, note="No hook: a reminder would seldom have come before you asked.")
    if fired > _TOLERANCE["advise"] * record.caught and not trial.insisted:
        return Proof(None, record, note="No hook: a reminder would have spoken far more often than you did.")
    return Proof(trial.candidate.guard, record, trial.candidate.rule)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def _shown(alarms: Sequence[Hit]) -> tuple[str, ...]:
    lines = (
        " ".join(f"{hit.action.tool or 'Stop after editing'} {hit.offence or ', '.join(hit.targets[:3])}".split())
        for hit in alarms
    )
    return tuple(line if len(line) <= 160 else f"{line[:159]}…" for line in list(dict.fromkeys(lines))[-_SHOWN:])
