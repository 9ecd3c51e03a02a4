"""Keeps proposals and backtests for as long as what they were made from is the same.

| What is kept | Until |
|---|---|
| A proposal | Its finding or one of the user's files changes. One that rests on more is made again each time |
| A backtest that failed | Its finding changes |
| A backtest that passed | That, or a message is typed in its repository: a guard must stay deserved |
"""

from collections.abc import Mapping, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sminerd.cluster.readings import digest
from sminerd.guards.prove import Proof, prove
from sminerd.model.cases import Case, History
from sminerd.model.remedies import Proposal, RemedyKind
from sminerd.model.signals import SignalKind
from sminerd.report.ranking import activity_in

Activity = Mapping[str, Mapping[int, int]]  # typed messages, by repository and day
_encode = msgspec.msgpack.Encoder(order="deterministic").encode


class _Basis(Struct, frozen=True):
    """What a finding's proposal and backtest were made from."""

    proposed: int = 0  # a digest of the case
    proved: int = 0  # likewise; the backtest may get it with a model's guard
    messages: int = 0  # typed in its repositories by then
    proof: Proof = Proof()


class Bases:
    def __init__(self, stored: Mapping[str, bytes], activity: Activity) -> None:
        self._bases = {name: msgspec.msgpack.decode(basis, type=_Basis) for name, basis in stored.items()}
        self._activity = activity

    def holds(self, case: Case, proposal: Proposal | None) -> bool:
        """A guard and a skill's name depend on other findings too, and a stumble on the calls made since."""
        if proposal is None or proposal.kind in (RemedyKind.HOOK, RemedyKind.SKILL) or case.kind is SignalKind.STUMBLE:
            return False
        is_escalation = case.chosen is RemedyKind.HOOK
        return not is_escalation and self._basis(case).proposed == _digest(case)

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
        return {case.id: _encode(replace(self._basis(case), proposed=_digest(case))) for case in cases}

    def _basis(self, case: Case) -> _Basis:
        return self._bases.get(case.id, _Basis())

    def _is_proved(self, case: Case) -> bool:
        basis = self._basis(case)
        return basis.proved == _digest(case) and (not basis.proof.guard or basis.messages == self._messages(case))

    def _messages(self, case: Case) -> int:
        """A rule from several repositories gets a guard for all."""
        repo, *others = case.repos
        return activity_in([repo] if repo and not others else self._activity, self._activity).total()


def _digest(case: Case) -> int:
    return digest(_encode(case))
