"""How often a finding recurs, before and after its fix."""

from enum import StrEnum

from msgspec import Struct


class Outcome(StrEnum):
    WORKED = "worked"
    NOT_WORKING = "not_working"
    TOO_EARLY = "too_early"
    NOT_ADOPTED = "not_adopted"


class Week(Struct, frozen=True):
    """Seven days. Weeks are counted from the moment of adoption, if there is one, so that none straddles it."""

    start: str  # an ISO date, in UTC
    count: int
    activity: int
    rate: float | None  # occurrences for each 100 of activity; None for a week without work
    after_adoption: bool


class Trend(Struct, frozen=True):
    weeks: tuple[Week, ...]
    verdict: Outcome
    summary: str  # one sentence
    rate_before: float | None = None  # as `Week.rate`, from the first occurrence to adoption, or to now
    rate_after: float | None = None
    count_before: int = 0
    count_after: int = 0
