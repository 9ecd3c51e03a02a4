"""From findings to guards that have earned their place on the user's own history."""

from collections.abc import Sequence

from msgspec.structs import replace

from sminerd import skips
from sminerd.guards import backtest, validate
from sminerd.guards.backtest import Trial
from sminerd.guards.kinds import branch, command, flag, path, reminder, replacement
from sminerd.guards.remarks import Candidate, remarks_of
from sminerd.guards.verdict import Proof, verdict
from sminerd.model.cases import Case, History
from sminerd.model.guards import Guard
from sminerd.model.signals import SignalKind
from sminerd.model.skips import Stage

__all__ = ["Proof", "prove"]

# The more specific reading of the same words comes first: "don't commit to main" is no ban on committing.
_KINDS = (replacement.derive, branch.derive, path.derive, command.derive, flag.derive, reminder.derive)
_GUESSES = (replacement.guess, path.guess, command.guess)
_FROM_THE_USER = (SignalKind.CORRECTION, SignalKind.INTERRUPT, SignalKind.REWIND, SignalKind.REPEATED_INSTRUCTION)


def prove(cases: Sequence[Case], history: History) -> dict[str, Proof]:
    """By finding id, the outcome for each case from which a guard could be derived, or for which a model wrote one."""
    return skips.without_what_fails(Stage.BACKTEST, lambda some: _prove(some, history), cases, lambda case: case.id)


def _prove(cases: Sequence[Case], history: History) -> dict[str, Proof]:
    trials = {case.id: [Trial(case, candidate) for candidate in candidates(case)] for case in cases}
    if every := [trial for tried in trials.values() for trial in tried]:
        backtest.run(every, history)
    proofs = {finding: [verdict(trial) for trial in tried if _is_real(trial)] for finding, tried in trials.items()}
    best = _without_twins({finding: min(rivals, key=_rank) for finding, rivals in proofs.items() if rivals}, trials)
    for case in cases:
        if case.drafted and (fault := validate.fault(case.drafted)) and not best.get(case.id, Proof()).guard:
            best[case.id] = Proof(note=f"The model's guard was refused: {fault}.")
    return best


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
    """The guards to try, likeliest first: a model's, then those that the words and actions suggest."""
    drafted = []
    if case.drafted and not validate.fault(case.drafted):
        drafted = [Candidate(validate.tidied(case.drafted), "", drafted=True)]
    if case.evidence and case.kind not in _FROM_THE_USER:
        return drafted
    remarks = remarks_of(case)
    derived = next((found for derive in _KINDS if (found := list(derive(remarks)))), [])
    derived = derived or [replace(found, guessed=True) for guess in _GUESSES for found in guess(remarks)]
    return [*drafted, *derived]


def _is_real(trial: Trial) -> bool:
    """A guess needs the history to show that its word names a command or a path."""
    if not trial.candidate.guessed:
        return True
    return trial.caught >= max(2, trial.stated / 2) if trial.stated else bool(trial.hits)


def _rank(proof: Proof) -> tuple[bool, float]:
    """A guard before none; then the one that catches most for the fewest false alarms; then the likeliest."""
    record = proof.backtest
    if not (proof.guard and record):
        return True, 0
    weight = 0.1 if proof.guard.kind == "reminder" else 1.0
    return False, -record.caught / (1 + record.objected + weight * record.alarms)
