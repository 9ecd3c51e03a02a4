"""A finding's weekly rate, and whether its fix worked.

Occurrences are counted against activity, not time, so that a holiday doesn't look like a cure.
"""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from sminerd.model.settings import DAY
from sminerd.model.trends import Outcome, Trend, Week

WEEK = 7 * DAY
MAX_WEEKS = 104  # drawn on each side of adoption; a wild timestamp must not draw thousands
CHANCE = 0.05  # a drop counts when luck alone would give it less often than this
MIN_DAYS = 2  # of work, before a drop counts: a single day may hold nothing that the rule is about
MIN_RELAPSES = 2
QUIET_AFTER = 14 * DAY
QUIET_SHARE = 0.25  # of the work that a rule lasted through: rules come in bursts, so a short lull says little


class _Period(NamedTuple):
    times: int
    activity: float
    days: int  # with any activity

    @property
    def rate(self) -> float | None:
        return 100 * self.times / self.activity if self.activity else None


def trend(
    occurrences: Sequence[float], activity: Mapping[int, int], adopted: float | None, now: float, unit: str = "messages"
) -> Trend:
    """`activity` maps a UTC day number to the typed messages, or for a guard the calls, that the rule could meet."""
    occurrences = sorted(occurrences)
    end = max(now, adopted or 0, *occurrences) + 1
    split = end if adopted is None else adopted
    start = min([split, *occurrences]) // DAY * DAY
    before = _period(occurrences, activity, start, split, end)
    origin = _monday(end - 1) if adopted is None else adopted
    weeks = tuple(
        _week(occurrences, activity, origin + n * WEEK, end, after_adoption=adopted is not None and n >= 0)
        for n in _week_numbers(min([origin, *occurrences]) - origin, end - origin)
    )
    if adopted is None:
        summary = f"Not adopted: it has come up {_times(before.times)}{_rate(before, unit)}."
        return Trend(weeks, Outcome.NOT_ADOPTED, summary, before.rate, count_before=before.times)
    after = _period(occurrences, activity, split, end, end)
    verdict, summary = _verdict(before, after, unit)
    return Trend(weeks, verdict, summary, before.rate, after.rate, before.times, after.times)


def is_quiet(occurrences: Sequence[float], activity: Mapping[int, int], now: float) -> bool:
    """Whether a finding has stopped coming up, for too much work to be luck."""
    if not occurrences or now - max(occurrences) < QUIET_AFTER:
        return False
    split = (max(occurrences) // DAY + 1) * DAY
    before = _period(sorted(occurrences), activity, min(occurrences) // DAY * DAY, split, now)
    after = _period((), activity, split, now, now)
    return after.activity >= QUIET_SHARE * before.activity and _has_dropped(before, after)


def _verdict(before: _Period, after: _Period, unit: str) -> tuple[Outcome, str]:
    record = f"{_times(after.times)}{_rate(after, unit)} since adoption, "
    record += f"against {_times(before.times)}{_rate(before, unit)} before"
    halved = before.rate is not None and (after.rate or 0) <= before.rate / 2
    if halved and _has_dropped(before, after):
        return Outcome.WORKED, f"Worked: {record}."
    if after.times >= MIN_RELAPSES and not halved:
        return Outcome.NOT_WORKING, f"Not working: {record}."
    if after.activity < 1:
        return Outcome.TOO_EARLY, "Too early to tell: there has been no work that it applies to since adoption."
    return Outcome.TOO_EARLY, f"Too early to tell: {record}, which could still be luck."


def _has_dropped(before: _Period, after: _Period) -> bool:
    """The exact test of two Poisson rates: were they equal, occurrences would split as the activity does."""
    if not before.activity or after.days < MIN_DAYS:
        return False
    # The first occurrence opens the earlier period, so it is no evidence of that period's rate.
    total = before.times - 1 + after.times
    share = after.activity / (before.activity + after.activity)
    return total > after.times and sum(_binomial(k, total, share) for k in range(after.times + 1)) < CHANCE


def _binomial(k: int, n: int, p: float) -> float:
    ways = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    return math.exp(ways + k * math.log(p) + (n - k) * math.log1p(-p))


def _period(occurrences: Sequence[float], activity: Mapping[int, int], start: float, end: float, now: float) -> _Period:
    """A day that the period cuts gives it a share of its activity, in proportion to the hours gone by.

    `occurrences` are in order.
    """
    shares: list[float] = []
    whole_until = min(end, now) - DAY
    for day, amount in activity.items():
        opens = day * DAY
        if amount > 0 and start <= opens <= whole_until:
            shares.append(amount)
        elif amount > 0 and start - DAY < opens < end:
            closes = min(opens + DAY, now)
            if (overlap := min(end, closes) - max(start, opens)) > 0:
                shares.append(amount * overlap / (closes - opens))
    times = max(bisect_left(occurrences, end) - bisect_left(occurrences, start), 0)
    return _Period(times, max(sum(shares), times), len(shares))


def _week(
    occurrences: Sequence[float], activity: Mapping[int, int], start: float, now: float, *, after_adoption: bool
) -> Week:
    first = int(start // DAY)
    days = {day: activity[day] for day in range(first, first + 8) if day in activity}  # a week touches eight days
    if not days and bisect_left(occurrences, start) == bisect_left(occurrences, start + WEEK):
        return Week(_date(first), 0, 0, None, after_adoption)  # as most weeks of a long history are
    period = _period(occurrences, days, start, start + WEEK, now)
    return Week(_date(first), period.times, round(period.activity), period.rate, after_adoption)


@lru_cache(maxsize=1024)  # every finding has the same weeks
def _date(day: int) -> str:
    return datetime.fromtimestamp(day * DAY, UTC).date().isoformat()


def _week_numbers(first: float, last: float) -> range:
    return range(max(math.floor(first / WEEK), -MAX_WEEKS), min(math.ceil(last / WEEK), MAX_WEEKS))


def _monday(time: float) -> float:
    day = time // DAY
    return (day - (day + 3) % 7) * DAY  # day 0 was a Thursday


def _times(count: int) -> str:
    return {0: "not once", 1: "once", 2: "twice"}.get(count, f"{count} times")


def _rate(period: _Period, unit: str) -> str:
    return f" in {round(period.activity):,} {unit}" if period.activity >= 2 else ""
