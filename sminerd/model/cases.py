"""A finding as the remedy stage sees it."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Protocol

from msgspec import Struct

from sminerd.model.actions import NO_ACTION, Action
from sminerd.model.distilled import ModelFix
from sminerd.model.guards import Guard
from sminerd.model.remedies import Audience, RemedyKind
from sminerd.model.signals import SignalKind
from sminerd.model.turns import Scene, Turn


class Evidence(Struct, frozen=True):
    """One signal that counts toward a finding."""

    turn: int  # the id of the turn that it comes from
    kind: SignalKind
    scene: Scene
    time: float
    excerpt: str  # the whole message; for a signal grouped by key, the reason, error or path
    sentence: str = ""  # the part of the message that states the rule; empty for a signal grouped by key
    action: Action = NO_ACTION  # what the agent had just done: the call that was corrected, refused, blocked or failing
    next_action: Action = NO_ACTION  # what it did next; for a failure loop, the invocation that finally worked, if any
    confirmed: bool = False  # the words push back
    context: str = ""  # the message that a rewind replaced, or what cured a stumble


class Occurrence(Struct, frozen=True):
    """A stored signal, whether or not it counts toward a finding."""

    evidence: Evidence
    timestamp: str
    key: str
    lasting: bool
    findings: tuple[str, ...]  # those that it counts toward
    prompt_only: bool = False  # its transcript is gone, so what the agent had done is unknown


class Case(Struct, frozen=True):
    """A finding that needs a remedy."""

    id: str
    kind: SignalKind
    title: str
    evidence: tuple[Evidence, ...]  # oldest first
    key: str = ""  # of signals grouped by key: `PreToolUse:Edit no-lockfiles.sh`, `go test`, `*.go`, `Bash rm -rf`
    rule: str = ""  # the user's wording, or else a classifier's: used as it stands
    condition: str = ""  # a classifier's word on when the rule applies
    suggested: RemedyKind | None = None  # a classifier's advice
    drafted: Guard | None = None  # a classifier's guard, which must still pass the backtest
    chosen: RemedyKind | None = None  # the user's choice of remedy
    target: str = ""  # the user's choice of file for a line
    scope: Audience | None = None  # the user's choice between their own files and the shared ones
    replace: bool = False  # the user has chosen to replace the line that may conflict
    repo: str = ""  # for a rule from `finding add`, which has no evidence: its repository, or "" for all
    standing: bool = False  # the user said it as a rule for the future
    fix: ModelFix | None = None

    @property
    def repos(self) -> tuple[str, ...]:
        """Where it has come up."""
        return tuple(sorted({one.scene.repo for one in self.evidence})) or (self.repo,)


class History(Protocol):
    """Read access to the stored turns."""

    def streams(self, repos: frozenset[str] | None = None, since: float = -inf) -> Iterator[Sequence[Turn]]:
        """The turns in these repositories from this time on: in file order, a transcript at a time, without copies."""

    def streams_through(self, repos: frozenset[str]) -> Iterator[Sequence[Turn]]:
        """The transcripts that have a turn in one of these repositories, each whole."""

    def message_times(self, repos: frozenset[str]) -> list[float]:
        """When each message was typed in these repositories, earliest first."""

    def objections(self) -> frozenset[int]:
        """The ids of the turns behind confirmed corrections, interrupts and rewinds."""

    def instructions(self, session: str) -> frozenset[str]:
        """The instruction files that a session loaded; empty where its transcript doesn't tell."""
