"""What the two steps of an analysis, grouping and proposing, hand over to be stored."""

from msgspec import Struct

from sminerd.model.findings import Grouping
from sminerd.model.guards import GuardRecord
from sminerd.model.remedies import Proposal


class Counters(Struct, frozen=True):
    """How far the store had come when a step read it. `store/meta.py` says what each counts."""

    revision: int
    upheavals: int
    decisions: int


class KeptPassage(Struct, frozen=True, array_like=True, gc=False):
    id: int  # a digest of the rest, but for the cluster
    turn: int  # the message in whose reading it is
    cluster: int  # shared by the passages that are linked, whether or not they make a rule
    terms: str  # a JSON object with the weight of each, by which new passages find this one
    record: bytes


class KeptReadings(Struct, frozen=True):
    """What grouping has made of some messages, kept so that the next message needs only its neighbours."""

    marks: dict[int, tuple[int, ...]]  # by turn, for each message that was read anew
    passages: list[KeptPassage]  # all of those messages', and any others whose cluster may have changed


class Neighbourhood(Struct, frozen=True):
    """The part of the stored grouping that was made again."""

    findings: frozenset[str]
    turns: frozenset[int]


class Regrouped(Struct, frozen=True):
    grouping: Grouping
    repeats: dict[int, bool]  # the messages that are evidence though no detector found them; False if said just once
    within: Neighbourhood | None = None  # None for the full pass


class GroupingPart(Struct, frozen=True):
    """The full pass comes in parts, so that no process holds all that it stores. The last has the groups."""

    counters: Counters
    readings: KeptReadings
    regrouped: Regrouped | None = None


class Proposed(Struct, frozen=True):
    counters: Counters
    wanted: frozenset[str]  # the findings that are to have a proposal
    proposals: dict[str, Proposal]  # of those whose stored one no longer holds
    bases: dict[str, bytes]  # what each proposal and backtest was made from
    escalations: dict[str, Proposal]
    records: dict[str, GuardRecord]
    consulted: dict[str, str]  # path -> its state when it was read
    first_seen: dict[int, float]  # the lines of instruction files that are new to sminer, by digest
