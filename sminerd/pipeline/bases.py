"""Keeps proposals and backtests for as long as what they were made from is the same.

| What is kept | Until |
|---|---|
| A line | Its finding, the agents in use or one of the user's files changes |
| Any other proposal | The next message or signal |
| A backtest that failed | Its finding changes |
| A backtest that passed | That, or a message is typed in its repository: a guard must stay deserved |
"""

from collections.abc import Mapping, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sminerd.agents.setup import Setup
from sminerd.guards.prove import Proof, prove
from sminerd.model.cases import Case, History
from sminerd.model.digests import digest
from sminerd.model.remedies import Proposal, RemedyKind
from sminerd.model.signals import SignalKind
from sminerd.remedy.survey import setup_for_case
from sminerd.report.ranking import activity_in

Activity = Mapping[str, Mapping[int, int]]  # typed messages, by repository and day
_encode = msgspec.msgpack.Encoder(order="deterministic").encode


class _Basis(Struct, frozen=True):
    """What a finding's proposal and backtest were made from."""

    proposed: int = 0  # a digest of the case, and of the agents that its fix must reach
    proved: int = 0  # a digest of the case as the backtest got it
    messages: int = 0  # typed in its repositories by then
    proof: Proof = Proof()


class Bases:
    def __init__(self, stored: Mapping[str, bytes], activity: Activity, setup: Setup) -> None:
        self._bases = {name: msgspec.msgpack.decode(basis, type=_Basis) for name, basis in stored.items()}
        self._activity = activity
        self._setup = setup

    def holds(self, case: Case, proposal: Proposal | None) -> bool:
        if proposal is None:
            return False
        rests_on_other_findings = proposal.kind in (RemedyKind.HOOK, RemedyKind.SKILL)  # which may take its name
        rests_on_later_work = case.kind is SignalKind.STUMBLE or case.chosen is RemedyKind.HOOK or proposal.ignored
        if rests_on_other_findings or rests_on_later_work:
            return False
        return self._basis(case).proposed == self._with_its_agents(case)

    def prove(self, cases: Sequence[Case], history: History) -> dict[str, Proof]:
        stale = {case.id for case in cases if not self._is_proved(case)}
        if stale:  # of two findings that come to the same guard only one keeps it, so all guards are tried together
            again = [case for case in cases if case.id in stale or self._basis(case).proof.guard]
            proofs = prove(again, history)
            for case in again:
                self._bases[case.id] = _Basis(0, _digest(case), self._messages(case), proofs.get(case.id, Proof()))
        return {case.id: self._basis(case).proof for case in cases}

    def after(self, cases: Sequence[Case]) -> dict[str, bytes]:
        """The bases to store, once these cases all have a proposal that holds."""
        return {case.id: _encode(replace(self._basis(case), proposed=self._with_its_agents(case))) for case in cases}

    def _with_its_agents(self, case: Case) -> int:
        return _digest((case, self._setup.agents, setup_for_case(case, self._setup).agents))

    def _basis(self, case: Case) -> _Basis:
        return self._bases.get(case.id, _Basis())

    def _is_proved(self, case: Case) -> bool:
        basis = self._basis(case)
        return basis.proved == _digest(case) and (not basis.proof.guard or basis.messages == self._messages(case))

    def _messages(self, case: Case) -> int:
        """A rule from several repositories gets a guard for all."""
        repo, *others = case.repos
        return activity_in([repo] if repo and not others else self._activity, self._activity).total()


def _digest(inputs: object) -> int:
    return digest(_encode(inputs))
