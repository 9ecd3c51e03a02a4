"""What a running daemon says of itself."""

from msgspec import Struct

from sminerd.model.views import AgentCoverage, ParserNotes


class Job(Struct, frozen=True):
    name: str
    last_run: str | None
    next_run: str | None


class Problem(Struct, frozen=True):
    message: str
    hint: str


class ClassifierStatus(Struct, frozen=True):
    enabled: bool = False
    idle_because: str = ""  # why no call will be made now
    model: str = ""
    calls_today: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    backlog: int = 0
    last_error: str = ""
    messages_only: bool = False  # the user hasn't agreed to send instruction files, so no fixes are written


class DaemonStatus(Struct, frozen=True):
    """With no daemon running, the counts are unknown and null."""

    running: bool
    pid: int | None = None
    turns: int | None = None
    signals: int | None = None
    findings: int | None = None
    new_findings: int | None = None
    sessions: int | None = None
    version: str | None = None
    temporary: bool = False
    caught_up: bool = False
    files_behind: int = 0
    roots: tuple[str, ...] = ()
    jobs: tuple[Job, ...] = ()
    problems: tuple[Problem, ...] = ()
    classifier: ClassifierStatus | None = None
    parser: ParserNotes | None = None
    recent_unknown_types: dict[str, int] = {}  # in the last week's transcripts, and never before
    offline: bool = False  # the daemon's own setting, which may come from its command line
    agents: tuple[AgentCoverage, ...] = ()
