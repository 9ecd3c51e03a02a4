"""What a kind of cause must provide, and the records that it works with."""

from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum, auto

from msgspec import Struct

from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.model.cases import Evidence
from sminerd.model.turns import Turn

FAILED = " failed: "  # in a signal's excerpt, between the call and its error
SESSIONS_OF_A_CURE = 2  # what worked once may have been luck


class Slip(Struct, frozen=True):
    """One failed call with a known cause. It is a stumble once its subject recurs in other sessions."""

    subject: str  # the same whenever the cause is: `gh pr diff --stat`, `.golangci.yml`
    error: str  # the line that gives the cause away
    worked: Turn | None = None  # the later call that got it right
    cure: str = ""  # what that call did instead, put so that other sessions can agree: `python3`


class Lessons(Struct, frozen=True):
    """What the sessions of one stumble show."""

    cures: tuple[str, ...]  # each that worked in several sessions, the commonest first
    cure: str  # the first of those, if it worked more often than all others together
    cured_in: int  # sessions, whether or not in the same way
    failed: tuple[str, ...]  # the command lines
    error: str  # the latest


def lessons_of(failures: Sequence[Evidence]) -> Lessons:
    pairs = sorted({(one.context, one.scene.session) for one in failures if one.context})
    sessions = Counter(cure for cure, _ in pairs)
    cures = tuple(cure for cure, count in sessions.most_common() if count >= SESSIONS_OF_A_CURE)
    return Lessons(
        cures,
        cure=cures[0] if cures and 2 * sessions[cures[0]] > len(pairs) else "",
        cured_in=len({session for _, session in pairs}),
        failed=tuple(one.action.command for one in failures),
        error=max(failures, key=lambda one: one.time).excerpt.partition(FAILED)[2],
    )


class Holds(Enum):
    """Where a cause holds, which decides whose file takes its line."""

    PROJECT = auto()  # for everyone who works in the repository
    CHECKOUT = auto()  # for this user, in the repository
    MACHINE = auto()  # for this user, everywhere


class Advice(Struct, frozen=True):
    """A stumble in words, and how to tell whether the advice is still needed."""

    title: str  # what goes wrong
    rule: str  # what to do instead
    ready: bool  # the history shows that this works
    holds: Holds
    written_if: tuple[str, ...]  # patterns; a line of the user's that matches them all gives this advice already
    misled_if: tuple[str, ...] = ()  # and one that matches these tells the agent to make the mistake
    exception_to: tuple[str, ...] = ()  # and one that matches these is sound, but needs this advice beside it
    gone_if: str = ""  # a pattern; if a later call that matches it goes well, the cause has gone
    absent: str = ""  # a path in the repository that the rule says isn't there
    present: str = ""  # and one that it says is


class Cause(Struct, frozen=True):
    name: str  # one word, which opens the key of its signals
    spot: Callable[[FailedCall], Slip | None]
    advise: Callable[[str, Lessons], Advice | None]  # for a subject
