"""How adopted guards have fared."""

from collections.abc import Mapping

from sminerd.model.cases import History
from sminerd.model.guards import Guard, GuardRecord


def records(
    adopted: Mapping[str, tuple[Guard, float, frozenset[str] | None]], history: History
) -> dict[str, GuardRecord]:
    return {}
