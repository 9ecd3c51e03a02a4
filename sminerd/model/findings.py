"""Findings as they are stored, and as grouping makes them."""

from enum import StrEnum

from msgspec import Struct

from sminerd.model.audit import FIX_KEY
from sminerd.model.distilled import ModelFix
from sminerd.model.guards import Guard, GuardRecord
from sminerd.model.remedies import Audience, Proposal, RemedyKind


class Status(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"


class Choice(Struct, frozen=True, omit_defaults=True):
    """What the user changed about a proposal. It is kept from then on."""

    rule: str = ""
    remedy: RemedyKind | None = None
    target: str = ""
    scope: Audience | None = None
    replace: bool | None = None  # the new line takes the place of the one that it may conflict with

    def over(self, earlier: "Choice") -> "Choice":
        return Choice(
            self.rule or earlier.rule,
            self.remedy or earlier.remedy,
            self.target or ("" if self.scope else earlier.target),  # the later of the two says where it goes
            self.scope or (None if self.target else earlier.scope),
            earlier.replace if self.replace is None else self.replace,
        )


class ModelWording(Struct, frozen=True, omit_defaults=True):
    """How the classifier of sminer 1.0 worded a finding. It holds until `distill` writes the fix."""

    members: tuple[int, ...]  # the turns that the finding held then
    one_rule: bool | None = None  # None if no usable answer came
    title: str = ""
    rule: str = ""
    condition: str = ""
    remedy: RemedyKind | None = None
    guard: Guard | None = None


class Finding(Struct, frozen=True):
    id: str
    key: str = ""  # `<kind>:<key>` of signals grouped by key; empty for a finding made of words
    title: str = ""
    status: Status = Status.OPEN
    decided_at: float | None = None
    reason: str = ""  # for a dismissal
    choice: Choice = Choice()
    proposal: Proposal | None = None
    frozen: bool = False  # the proposal is being adopted, or has been
    escalation: Proposal | None = None  # a guard for an accepted line that isn't working
    record: GuardRecord | None = None
    draft: ModelWording | None = None
    seen: bool = False
    notified: bool = False
    fix: ModelFix | None = None
    standing: bool = False  # said as a rule for the future, so that once is enough
    by_model: bool = False  # a language model found the rule in its messages
    added_for: str | None = None  # set by `finding add`: the rule's repository, or "" for all
    joined: bool = False  # `finding merge` has put others into it
    merged_into: str | None = None

    @property
    def is_audit_fix(self) -> bool:
        """It has no evidence: the audit makes its proposal, and `added_for` is its note's repository."""
        return self.key.startswith(FIX_KEY)

    @property
    def pinned(self) -> bool:
        """The user has had their say, so the finding keeps its id and its evidence whatever clustering finds."""
        return self.status is not Status.OPEN or self.frozen or self.joined or self.choice != Choice()


class Cluster(Struct, frozen=True):
    """A group with its stable id."""

    id: str
    key: str
    title: str
    members: dict[int, str]  # turn id -> the sentence that states the rule
    parent: str = ""  # for a new id, the finding that most of its members came from
    standing: bool = False
    by_model: bool = False


class Grouping(Struct, frozen=True):
    clusters: list[Cluster]
    merged: dict[str, str]  # old id -> the id that it resolves to now
