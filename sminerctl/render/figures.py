"""The geometry of the HTML report's charts. Widths are percentages, so that a chart stretches and its text doesn't."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from msgspec import Struct

from sminerctl.render import weeks
from sminerctl.render.clean import counted, repo_name, short_path
from sminerd.model.audit import HookCost
from sminerd.model.findings import Status
from sminerd.model.signals import SignalKind
from sminerd.model.trends import Week
from sminerd.model.views import FindingView, Friction

_MOST_WEEKS = 20
_MOST_HOOKS = 8
_LEAST_SLOTS = 6
_PLOT = 72  # pixels
_FILL = 0.6  # of a week's slot


class Bar(Struct, frozen=True):
    week: Week
    left: float  # of the week's slot
    x: float
    middle: float
    height: int  # for the times that it came up
    work: int  # the height for the week's activity, on a scale of its own


class Chart(Struct, frozen=True):
    bars: Sequence[Bar]
    slot: float
    bar_width: float
    adopted: float | None  # where the mark goes


class Share(Struct, frozen=True):
    kind: SignalKind
    count: int
    x: float
    width: float


class Repository(Struct, frozen=True):
    name: str  # its path, if another has the same name
    total: int
    shares: Sequence[Share]


class CostBar(Struct, frozen=True):
    hook: str
    percent: float  # of the longest bar
    amount: str
    detail: str


def chart(finding: FindingView, idle: int | None = None) -> Chart:
    shown = weeks.latest(finding, _MOST_WEEKS, idle)
    if not any(week.count for week in shown) and finding.status is Status.OPEN:
        shown = weeks.latest(finding, _MOST_WEEKS)
    before = sum(not week.after_adoption for week in shown)
    is_adopted = finding.status is Status.ACCEPTED
    slot = 100 / max(len(shown) + (is_adopted and before == len(shown)), _LEAST_SLOTS)
    most = max([weeks.LEAST_PEAK, *(week.count for week in shown)])
    busiest = max([1, *(week.activity for week in shown)])
    bars = [
        Bar(
            week,
            left=round(slot * number, 2),
            x=round(slot * (number + (1 - _FILL) / 2), 2),
            middle=round(slot * (number + 0.5), 2),
            height=-(-_PLOT * week.count // most),
            work=-(-_PLOT * week.activity // busiest),
        )
        for number, week in enumerate(shown)
    ]
    return Chart(bars, round(slot, 2), round(slot * _FILL, 2), round(slot * before, 2) if is_adopted else None)


def friction(counts: Sequence[Friction]) -> list[Repository]:
    """One stacked bar for each repository, the longest first."""
    by_repo: dict[str, Counter[SignalKind]] = {}
    for one in counts:
        by_repo.setdefault(one.repo, Counter())[one.kind] += one.count
    longest = max((kinds.total() for kinds in by_repo.values()), default=0)
    names = Counter(map(repo_name, by_repo))
    rows = [
        Repository(
            short_path(repo) if names[repo_name(repo)] > 1 else repo_name(repo), kinds.total(), _shares(kinds, longest)
        )
        for repo, kinds in by_repo.items()
    ]
    return sorted(rows, key=lambda row: (-row.total, row.name))


def _shares(counts: Counter[SignalKind], longest: int) -> list[Share]:
    kinds = [kind for kind in SignalKind if counts[kind]]
    starts = accumulate((counts[kind] for kind in kinds), initial=0)
    return [
        Share(kind, counts[kind], percent(start, longest), percent(counts[kind], longest))
        for kind, start in zip(kinds, starts, strict=False)
    ]


def waiting_bars(costs: Sequence[HookCost]) -> list[CostBar]:
    slow = [cost for cost in costs if cost.seconds >= 10][:_MOST_HOOKS]
    return [
        CostBar(
            cost.hook,
            _visible_percent(cost.seconds, slow[0].seconds),
            f"{round(cost.seconds / 60):,} min" if cost.seconds >= 90 else f"{cost.seconds} s",
            f"{counted(cost.slow_runs + cost.failures, 'run')} in {counted(cost.sessions, 'session')}",
        )
        for cost in slow
    ]


def failure_bars(costs: Sequence[HookCost]) -> list[CostBar]:
    failing = sorted((cost for cost in costs if cost.failures > 1), key=lambda cost: -cost.failures)[:_MOST_HOOKS]
    return [
        CostBar(cost.hook, _visible_percent(cost.failures, failing[0].failures), f"{cost.failures:,}", "")
        for cost in failing
    ]


def _visible_percent(part: int, whole: int) -> float:
    return max(percent(part, whole), 0.5)


def percent(part: int, whole: int) -> float:
    return round(100 * part / whole, 2)
