"""From findings to guards that have earned their place on the user's own history."""

from collections.abc import Sequence

from msgspec import Struct

from sminerd.model.cases import Case, History
from sminerd.model.guards import Backtest, Guard


class Proof(Struct, frozen=True):
    """What came of trying a finding as a guard. Without a guard, the note says why it is better as a line."""

    guard: Guard | None = None
    backtest: Backtest | None = None
    rule: str = ""  # what the guard enforces, in one sentence
    note: str = ""  # why it gained an exception, was softened or became a line


def prove(cases: Sequence[Case], history: History) -> dict[str, Proof]:
    return {}
