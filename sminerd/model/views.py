"""Results, as the socket and `--json` give them. Fields are only ever added."""

from msgspec import Struct

from sminerd.model.audit import Audit, NoteKind
from sminerd.model.findings import Status
from sminerd.model.guards import Backtest, Guard, GuardRecord
from sminerd.model.remedies import Audience, CitedLine, Operation, Plan, RemedyKind
from sminerd.model.signals import SignalKind
from sminerd.model.trends import Trend


class SignalView(Struct, frozen=True):
    id: str
    kind: SignalKind
    session: str
    timestamp: str
    excerpt: str
    confirmed: bool
    lasting: bool
    finding: str | None
    repo: str = ""
    action: str = ""  # what the agent had just done
    context: str = ""  # the message that a rewind replaced
    agent: str = ""
    findings: tuple[str, ...] = ()  # every finding that it counts toward; `finding` is the first
    prompt_only: bool = False  # from a list of past prompts: its transcript is gone


class Quote(Struct, frozen=True):
    signal: str
    kind: SignalKind
    timestamp: str
    text: str  # the sentence that states the rule, or the excerpt of a signal with no words
    session: str
    repo: str
    action: str = ""
    resume: str = ""  # the command that opens the session again, while its transcript exists; `finding.show` only
    agent: str = ""
    prompt_only: bool = False  # from a list of past prompts: its transcript is gone


class Remedy(Struct, frozen=True):
    kind: RemedyKind
    action: Operation = Operation.ADD
    target: str = ""
    lines: tuple[str, ...] = ()  # what would be written, each marked with "+" or "-"
    notes: tuple[str, ...] = ()
    guard: Guard | None = None
    backtest: Backtest | None = None
    other_targets: tuple[str, ...] = ()
    scope: Audience | None = None  # whose files it changes
    may_conflict: tuple[CitedLine, ...] = ()  # existing lines that may say otherwise; they are left as they are


class FindingView(Struct, frozen=True):
    id: str
    title: str
    rule: str
    condition: str
    kind: SignalKind
    status: Status
    score: int
    count: int
    last_seen: str
    sessions: int
    repos: tuple[str, ...]
    remedy: Remedy
    trend: Trend
    quotes: tuple[Quote, ...] = ()  # newest first
    quiet: bool = False  # not seen lately, though work in its repositories went on
    new: bool = False  # no command has shown it yet
    ignored: str = ""  # why it is set aside
    not_followed: bool = False
    classifier_confirmed: bool = False
    decided_at: str | None = None  # when it was accepted or dismissed
    reason: str = ""  # for a dismissal
    next_step: str = ""  # for an accepted fix that isn't working
    record: GuardRecord | None = None  # of an adopted guard
    agents: tuple[str, ...] = ()  # those in whose sessions it has come up
    ready: bool = False  # its fix can be applied as it stands; if not it is a draft, which awaits wording
    distilled: bool = False  # a language model wrote its fix, with the instruction files in view
    audit: NoteKind | None = None  # for the fix of an audit's note, which has no signals
    note: str = ""  # and what that note says


class Guardrail(Struct, frozen=True):
    hook: str
    count: int
    saves: int  # the blocks that the agent didn't get round
    bypassed: int
    last_seen: str
    workarounds: tuple[str, ...] = ()  # a few of the calls that got round it
    finding: str | None = None  # set for one of sminer's guards
    should_undo: bool = False
    resent: int = 0  # the blocked calls that were sent again unchanged, and went through


class Unreadable(Struct, frozen=True):
    path: str
    reason: str


class ParserNotes(Struct, frozen=True):
    malformed: int
    unknown_types: dict[str, int]
    unreadable: tuple[Unreadable, ...] = ()


class AgentCoverage(Struct, frozen=True):
    """How much of one agent's work in the window was read, and how far back that goes."""

    agent: str
    sessions: int  # with a transcript
    since: str | None
    prompt_only_sessions: int = 0  # known only from its list of past prompts
    prompts_since: str | None = None


class Coverage(Struct, frozen=True):
    """What a report was made from, which explains an empty one."""

    roots: tuple[str, ...]
    window: str
    min_count: int
    sessions: int
    older_sessions: int  # outside the window
    signals: int
    repo: str = ""
    agents: tuple[AgentCoverage, ...] = ()  # those that have sessions in the window


class Friction(Struct, frozen=True):
    repo: str
    kind: SignalKind
    count: int


class Report(Struct, frozen=True):
    findings: tuple[FindingView, ...]
    ignored: tuple[FindingView, ...]
    guardrails: tuple[Guardrail, ...]
    parser: ParserNotes
    coverage: Coverage
    generated_at: str
    accepted: tuple[FindingView, ...] = ()
    nearly: tuple[FindingView, ...] = ()  # those that came closest to min-count, if no finding reached it
    friction: tuple[Friction, ...] = ()  # confirmed or counted signals, by repository and kind
    notices: tuple[str, ...] = ()
    once: tuple[FindingView, ...] = ()  # ready findings below min-count that were said as a standing rule
    undistilled: int = 0  # typed messages that `distill` has yet to read
    audit: Audit = Audit()


class Findings(Struct, frozen=True):
    findings: tuple[FindingView, ...]


class Signals(Struct, frozen=True):
    signals: tuple[SignalView, ...]


class PatchFile(Struct, frozen=True):
    path: str
    root: str  # the folder to apply it in


class Adoption(Struct, frozen=True):
    """A step in accepting or undoing fixes."""

    findings: tuple[FindingView, ...]
    plan: Plan = Plan()
    patches: tuple[PatchFile, ...] = ()
    backups: str = ""  # the folder for copies of the files that change
    absent: tuple[str, ...] = ()  # in an undo, the findings whose fix is in no file, so that nothing is taken out


class Totals(Struct, frozen=True):
    sessions: int
    turns: int
    signals: int
    findings: int
    parser: ParserNotes
    notices: tuple[str, ...] = ()


class Forgotten(Struct, frozen=True):
    repo: str
    turns: int
    findings: int


class Progress(Struct, frozen=True):
    stage: str  # "reading", "analysing" or "classifying"
    done: int = 0
    total: int = 0
