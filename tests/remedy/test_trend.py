import random
from collections import Counter

import pytest

from sminerd.model.trends import Outcome
from sminerd.report.trend import DAY, is_quiet, trend

FIRST = 20_000  # a Friday
BEFORE = [1, 5, 9, 14, 20, 25]


def at(*days):
    return [(FIRST + day + 0.5) * DAY for day in days]


def working(days, messages=20):
    return {FIRST + day: messages for day in days}


@pytest.mark.parametrize(
    ("after", "activity", "verdict"),
    [
        ([], working(range(70)), Outcome.WORKED),
        ([30, 36, 41, 50, 58, 66], working(range(70)), Outcome.NOT_WORKING),
        ([], working(range(28)), Outcome.TOO_EARLY),  # a holiday
        ([], working(range(31)), Outcome.TOO_EARLY),
        ([], working(range(28)) | working([40], 5000), Outcome.TOO_EARLY),
        ([29], working(range(31)), Outcome.TOO_EARLY),
        ([30, 31], {}, Outcome.NOT_WORKING),
    ],
)
def test_the_verdict_counts_against_activity(after, activity, verdict):
    result = trend(at(*BEFORE, *after), activity, *at(28, 70))
    assert (result.verdict, result.count_before, result.count_after) == (verdict, 6, len(after))


def test_no_week_straddles_adoption_and_an_idle_week_has_no_rate():
    result = trend(at(20, 27.9, 28.1), working(range(14, 35)), *at(28, 45))
    assert [(w.count, w.after_adoption) for w in result.weeks] == [
        (1, False),
        (1, False),
        (1, True),
        (0, True),
        (0, True),
    ]
    assert (result.weeks[1].start, result.weeks[1].activity, result.weeks[1].rate) == ("2024-10-25", 140, 100 / 140)
    assert result.weeks[-1].rate is None


def test_without_adoption_weeks_start_on_mondays():
    result = trend(at(0, 3, 4), working(range(5)), None, *at(5))
    assert result.verdict == Outcome.NOT_ADOPTED
    assert [(week.start, week.count) for week in result.weeks] == [("2024-09-30", 1), ("2024-10-07", 2)]
    assert trend([], {}, None, *at(5)).rate_before is None


def test_a_finding_is_quiet_only_if_work_went_on():
    assert is_quiet(at(*BEFORE), working(range(70)), *at(70))
    assert not is_quiet(at(*BEFORE), working(range(27)), *at(70))
    assert not is_quiet(at(*BEFORE), working(range(26)) | working(range(26, 30), 900), *at(30))


def test_a_short_lull_in_a_long_lived_rule_is_not_quiet():
    assert not is_quiet(at(*range(0, 200, 2)), working(range(220)), *at(220))
    assert is_quiet(at(*range(0, 200, 2)), working(range(260)), *at(260))


@pytest.mark.parametrize(
    ("remaining", "right", "wrong"),
    [(1, Outcome.NOT_WORKING, Outcome.WORKED), (0.1, Outcome.WORKED, Outcome.NOT_WORKING)],
)
def test_luck_seldom_gives_the_wrong_verdict(remaining, right, wrong):
    """A rule comes up on one day in four for four weeks, and at `remaining` times that rate for four more."""
    chance = random.Random(1)
    verdicts = Counter()
    while verdicts.total() < 1000:
        days = [day for day in range(56) if chance.random() < (0.25 if day < 28 else 0.25 * remaining)]
        if sum(day < 28 for day in days) >= 3:
            verdicts[trend(at(*days), working(range(56)), *at(27.5, 55.5)).verdict] += 1
    assert verdicts[wrong] < 50
    assert verdicts[right] > 500
