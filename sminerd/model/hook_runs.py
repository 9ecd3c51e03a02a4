"""A run of one of the user's hooks that failed, timed out or made the session wait."""

from enum import StrEnum

from msgspec import Struct

from sminerd.model.turns import Turn

NOTICEABLE_MS = 1_000  # a run that went well is stored only if it took this long


class HookOutcome(StrEnum):
    FAILED = "failed"
    TIMED_OUT = "timed_out"
    SLOW = "slow"


class HookRun(Struct, frozen=True):
    turn: Turn
    outcome: HookOutcome
    milliseconds: int
    exit_code: int
    error: str

    @staticmethod
    def of(turn: Turn) -> "HookRun":
        outcome, milliseconds, code, error = [*turn.detail.split(" ", 3), "", "", ""][:4]
        if outcome not in tuple(HookOutcome) or not (milliseconds + code).isdecimal():  # a pattern redacted it
            return HookRun(turn, HookOutcome.SLOW, 0, 0, "")
        return HookRun(turn, HookOutcome(outcome), int(milliseconds or 0), int(code or 0), error)

    @property
    def command(self) -> str:
        """Empty for a hook that ran in the background: the transcript doesn't name those."""
        return self.turn.text

    @property
    def event(self) -> str:
        return self.turn.name.partition(":")[0]


def run_detail(outcome: HookOutcome, milliseconds: int, exit_code: int = 0, error: str = "") -> str:
    """The `detail` of a HOOK turn."""
    return f"{outcome} {milliseconds} {abs(exit_code)} {error}".rstrip()
