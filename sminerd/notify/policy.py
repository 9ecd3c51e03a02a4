"""When a finding may be announced."""

from collections.abc import Collection, Sequence

from sminerd.model.cases import Evidence
from sminerd.model.settings import DAY

MOST_A_DAY = 3
SETTLE_SECONDS = 60


def settles_at(evidence: Sequence[Evidence], answered: Collection[int], min_count: int, now: float) -> float:
    """When a finding will stand on settled evidence alone; `now` if it does.

    The agent's reply can change the verdict on a message. Only as much evidence has to settle as makes a finding,
    so that saying it once more doesn't put the notification off.
    """

    def settled(one: Evidence) -> float:
        wrong_clock = one.time > now + SETTLE_SECONDS
        wordless = not one.sentence
        return now if wordless or wrong_clock or one.turn in answered else max(now, one.time + SETTLE_SECONDS)

    sessions = set()
    for count, one in enumerate(sorted(evidence, key=settled), 1):
        sessions.add(one.scene.session)
        if count >= min_count and len(sessions) > 1:
            return settled(one)
    return max(map(settled, evidence), default=now)


def recent(sent: Sequence[float], now: float) -> list[float]:
    """The notifications that count against the limit. Those dated ahead count too, as the clock may be set back."""
    return sorted(time for time in sent if abs(now - time) < DAY)


def allowed_at(sent: Sequence[float], now: float) -> float:
    """When the next notification may go, so that no 24 hours hold too many; `now` if it may."""
    counted = recent(sent, now)
    return now if len(counted) < MOST_A_DAY else counted[-MOST_A_DAY] + DAY
