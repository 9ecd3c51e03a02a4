"""What `sminerctl audit` says of the instruction files, skills and hooks that the user already has."""

from enum import StrEnum

from msgspec import Struct

FIX_KEY = "audit:"  # opens the key of a finding that is a note's fix; the note's kind follows


class NoteKind(StrEnum):
    """In the order in which notes are shown."""

    NOT_LOADED = "not_loaded"
    BROKEN = "broken"
    REPEATED = "repeated"
    HOOK = "hook"
    CONFLICT = "conflict"
    STALE = "stale"
    UNUSED = "unused"


class Note(Struct, frozen=True):
    kind: NoteKind
    file: str  # absolute; empty for a hook whose registration wasn't found
    line: int | None
    message: str
    count: int = 0  # of what the message counts: breaches, failed runs, lines that don't load, tokens
    sessions: int = 0
    finding: str | None = None  # the id of its fix
    repo: str = ""  # empty for the user's own files, and for a hook that runs in several repositories
    evidence: tuple[str, ...] = ()  # a few examples


class KeptRule(Struct, frozen=True):
    """A line that can be checked, and that the agent never broke."""

    file: str
    line: int
    message: str
    count: int  # of the chances to break it
    sessions: int
    repo: str = ""


class HookCost(Struct, frozen=True):
    """What one hook cost in the window. Runs that went well in under a second aren't counted."""

    hook: str
    seconds: int
    slow_runs: int
    failures: int  # time-outs among them
    sessions: int


class Audit(Struct, frozen=True):
    notes: tuple[Note, ...] = ()
    kept: tuple[KeptRule, ...] = ()
    hook_costs: tuple[HookCost, ...] = ()  # the dearest first
    files: int = 0  # the instruction files that were read
    sessions: int = 0
