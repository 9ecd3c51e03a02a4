"""Guards, and their record on the user's history."""

from msgspec import Struct


class Guard(Struct, frozen=True, omit_defaults=True):
    """The check that a hook remedy makes. It is data, read by the guard script."""

    kind: str
    stance: str
    reason: str


class Backtest(Struct, frozen=True):
    """What a guard would have done on the recorded calls."""

    summary: str  # the record in one sentence
    false_alarms: tuple[str, ...] = ()  # calls that the user let pass and the guard would have stopped


class GuardRecord(Struct, frozen=True):
    """How an adopted guard has fared."""

    applicable: dict[int, int]  # UTC day number (seconds // 86400) -> calls that the guard could apply to
    saves: int = 0
    bypassed: int = 0  # blocks that Claude then got round another way
    overruled: int = 0  # blocks that the user then overruled
    should_undo: bool = False
