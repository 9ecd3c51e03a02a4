"""What a language model has made of the messages: the rules that they state, and a fix for each."""

from enum import StrEnum

from msgspec import Struct

from sminerd.model.guards import Guard
from sminerd.model.tasks import Step


class RuleState(StrEnum):
    IMPORTED = "imported"  # worded with no sight of the other rules, so only its words can group it for now
    NEW = "new"  # from the read step, and yet to be compared with the others
    COMPARED = "compared"  # the merge step has seen it


class Mention(Struct, frozen=True):
    """One message's stating of one rule."""

    turn: int
    quote: str  # the words that state it, verbatim; empty where they aren't known
    standing: bool = False  # said as a rule for the future
    confidence: float = 1.0


class KnownRule(Struct, frozen=True):
    """A rule in a model's words, with the messages that state it, oldest first."""

    id: int
    text: str
    state: RuleState
    mentions: tuple[Mention, ...]


class FixForm(StrEnum):
    NOTHING = "nothing"
    LINE = "line"
    STEP = "step"  # a line in one of the user's commands or skills
    SKILL = "skill"
    GUARD = "guard"
    EDIT = "edit"  # of an existing line, which may be split or replaced


class Needless(StrEnum):
    """Why a rule gets no fix."""

    TASK = "task"
    WRITTEN = "written"
    OUTDATED = "outdated"
    DUPLICATE = "duplicate"
    UNCLEAR = "unclear"


class ModelSkill(Struct, frozen=True):
    name: str
    description: str
    arguments: str = ""  # as a hint shows them: `[PR number]`


class ModelFix(Struct, frozen=True, omit_defaults=True):
    """The write step's answer for one finding, checked. It meets the files again whenever a proposal is made."""

    members: tuple[int, ...]  # the turns that the finding held then
    form: FixForm
    rule: str  # in one sentence, for the report
    reason: str = ""  # why this fix, or none
    needless: Needless | None = None
    repo: str = ""  # the repository whose files the model saw; empty if it saw only the user's own
    path: str = ""  # the file that changes, or that holds the rule already
    heading: str = ""
    old: str = ""  # the existing line: the one to edit, or the one that says it already
    after: str = ""  # the existing line that a new one follows
    text: str = ""  # the Markdown to write; for a guard, the line to write if it fails its backtest
    skill: ModelSkill | None = None
    guard: Guard | None = None
    confidence: float = 1.0  # the model's own, that the user would apply it unchanged
    similar: tuple[int, ...] = ()  # the digests of the lines that resembled the rule then


class ModelConflict(Struct, frozen=True):
    """Two existing lines that disagree or repeat each other, as the write step noticed."""

    repo: str  # the repository whose files the model saw; empty if it saw only the user's own
    path: str
    old: str  # the line that should give way
    other_path: str
    other: str  # the line that stays
    reason: str
    text: str = ""  # what takes the place of `old`; empty to take it out


class Refusal(Struct, frozen=True):
    """How often a subject has had no usable answer, and what was wrong with the last."""

    count: int
    fault: str


class StatedRule(Struct, frozen=True):
    rule: int | str  # a known rule's id, or the wording of a new one
    mention: Mention


class MessageReading(Struct, frozen=True):
    """The read step's answer for one message, checked."""

    turn: int
    pushback: bool = False
    rules: tuple[StatedRule, ...] = ()


class MergedRules(Struct, frozen=True):
    rules: tuple[int, ...]
    text: str


class Checked(Struct, frozen=True):
    """What is sound in the answer to one task."""

    readings: tuple[MessageReading, ...] = ()
    merges: tuple[MergedRules, ...] = ()
    compared: tuple[int, ...] = ()  # the rules that the merge step has now seen
    fixes: dict[str, ModelFix] = {}  # by finding
    duplicates: dict[str, str] = {}  # by finding, the one whose fix covers it too
    conflicts: tuple[ModelConflict, ...] = ()
    faults: dict[str, str] = {}  # by subject, why it must be asked about again


class HandedOut(Struct, frozen=True):
    """A task, as it is remembered until its answer comes."""

    id: str
    step: Step
    subjects: tuple[str, ...]  # the ids of its messages, rules or findings
    time: float
