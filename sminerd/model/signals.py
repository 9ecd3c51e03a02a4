"""Evidence of friction, and what is made of its words."""

from enum import StrEnum

from msgspec import Struct

from sminerd.model.actions import NO_ACTION, Action
from sminerd.model.remedies import RemedyKind
from sminerd.model.turns import Channel

FEEDBACK_SKILL = "sminer-feedback"  # sminer's own skill, whose runs are never friction
STUMBLE_SESSIONS = 3  # that must share a cause before it is a stumble; the view `all_evidence` has this number too
SURE_ENOUGH = 0.6  # a verdict with less confidence leaves the local judge's in force


class SignalKind(StrEnum):
    CORRECTION = "correction"
    INTERRUPT = "interrupt"
    REWIND = "rewind"
    REPEATED_INSTRUCTION = "repeated_instruction"
    HOOK_BLOCK = "hook_block"
    FAILURE_LOOP = "failure_loop"
    MANUAL_FIXUP = "manual_fixup"
    STUMBLE = "stumble"


WEIGHTS = {
    SignalKind.CORRECTION: 3,
    SignalKind.INTERRUPT: 3,
    SignalKind.REWIND: 2,
    SignalKind.REPEATED_INSTRUCTION: 3,
    SignalKind.HOOK_BLOCK: 2,
    SignalKind.FAILURE_LOOP: 2,
    SignalKind.MANUAL_FIXUP: 1,
    SignalKind.STUMBLE: 2,
}


class Message(Struct, frozen=True):
    """A typed message in its context: all that the local judge sees."""

    text: str
    channel: Channel = Channel.PROMPT
    after_interrupt: bool = False
    after_tool: bool = True  # the agent used a tool since the previous typed message
    action: Action = NO_ACTION  # the agent's last call since then
    assistant: str = ""  # the end of the agent's last text
    reply: str = ""  # the opening of the agent's answer; empty until it comes
    next_action: Action = NO_ACTION  # the agent's first shell command or edit after the message; empty until it comes


class Judgement(Struct, frozen=True):
    """The local judge's verdict: two probabilities, and what its own thresholds make of them."""

    pushback: float
    lasting: float
    is_pushback: bool
    is_lasting: bool
    is_candidate: bool  # worth a classifier's look


class Statement(Struct, frozen=True):
    """A typed message as clustering sees it."""

    id: int  # of its turn
    session: str
    repo: str
    time: float
    message: Message
    judgement: Judgement
    kind: SignalKind | None = None  # correction, interrupt or rewind, if the message is such a signal
    lasting: bool | None = None  # the user's label or a classifier's verdict, which overrides the judgement
    command: str = ""  # the slash command in force
    hosted: bool = False  # another maker's program runs the agent, and may send prompts of its own


class Member(Struct, frozen=True):
    id: int  # of its turn
    sentence: str  # the part of the message that states the rule, verbatim


class Group(Struct, frozen=True):
    """Lasting statements of one rule. A message that states two rules is in two groups."""

    title: str  # the rule, as an instruction
    members: tuple[Member, ...]
    standing: bool = False  # said as a rule for the future, so that once is enough: "always use UK English"
    by_model: bool = False  # a language model found the rule, and the title is its wording


class Source(StrEnum):
    """Who gave a verdict. Each beats those below it."""

    LABEL = "label"
    IMPORT = "import"
    CLASSIFIER = "classifier"


class Verdict(Struct, frozen=True):
    """A person's or a language model's word on a message, which overrides the local judge."""

    turn: int
    source: Source
    pushback: bool
    lasting: bool
    confidence: float = 1.0
    rule: str = ""
    condition: str = ""
    remedy: RemedyKind | None = None


class Signal(Struct, frozen=True):
    """One piece of evidence of friction. A turn is at most one signal."""

    turn: int
    kind: SignalKind
    key: str = ""  # groups the signals that have no words
    excerpt: str = ""  # of a signal with no words; otherwise the turn has them
    action: Action = NO_ACTION
    next_action: Action = NO_ACTION
    context: str = ""  # the message that a rewind replaced, or what cured a stumble
    confirmed: bool = True
    lasting: bool = True


class HookBlock(Struct, frozen=True):
    """One time that a hook stopped something, whether or not it counts as friction."""

    turn: int
    hook: str
    guard: str = ""  # the finding's id, if the hook is one of sminer's guards
    workaround: Action = NO_ACTION  # the call by which the agent got round the block
    resent: bool = False  # the same call was sent again, unchanged, and went through


def signal_id(turn: int) -> str:
    return f"{turn:016x}"
