"""Chooses the weeks that a chart shows."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from sminerd.model.trends import Week
from sminerd.model.views import FindingView

LEAST_PEAK = 3  # a chart's scale goes at least this high, so that a single time doesn't look like a peak


def is_idle(week: Week) -> bool:
    return not (week.activity or week.count)


def idle_since(findings: Iterable[FindingView]) -> int:
    """For how many weeks there has been no work in any of their repositories."""
    return min((len(list(takewhile(is_idle, reversed(one.trend.weeks)))) for one in findings), default=0)


def latest(finding: FindingView, most: int, idle: int | None = None) -> Sequence[Week]:
    """Its last weeks before the work stopped. Charts that stand together share one `idle`, and so one time axis."""
    weeks = finding.trend.weeks
    return weeks[: len(weeks) - (idle_since([finding]) if idle is None else idle)][-most:]


def latest_with_work(finding: FindingView, most: int) -> Sequence[Week]:
    """From the first of its last weeks with any work to the last. A long break doesn't push earlier ones out."""
    weeks = finding.trend.weeks
    worked = [number for number, week in enumerate(weeks) if not is_idle(week)][-most:]
    return weeks[worked[0] : worked[-1] + 1] if worked else ()
