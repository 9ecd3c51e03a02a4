"""What ingest keeps of a transcript."""

from enum import StrEnum

from msgspec import Struct

from sminerd.model.actions import NO_ACTION, Action, ActionKind

MESSAGE_LIMIT = 2_000  # characters kept of a typed message
ERROR_LIMIT = 800  # of a failed call's error
TEXT_LIMIT = 400  # and of any other text
SHELL_ESCAPE = "!"  # stands as a command's name where the person ran a shell command themselves
_ACTION_KINDS = {kind.value: kind for kind in ActionKind}


class TurnKind(StrEnum):
    """What happened. The comments say what `text`, `name` and `detail` hold for each kind."""

    MESSAGE = "message"  # the person's words; their Channel; the end of the agent's last text
    REPLY = "reply"  # the opening of the agent's first text after a message
    CALL = "call"  # the command, path or other target; the tool; its ActionKind
    FAILURE = "failure"  # the lines that state the error, the best first; its Fault, if any; the exit code, if given
    REJECTION = "rejection"  # the person refused a call. Their feedback, if any, is the next turn
    INTERRUPT = "interrupt"  # the person pressed Esc: ""; what the agent was at, "call" or "text"
    DENIAL = "denial"  # a call that never ran, and no person or hook refused it. With a Fault it is like a FAILURE
    BLOCK = "block"  # a hook's reason; its event and tool, as in `PreToolUse:Bash`; its script's name
    HOOK = "hook"  # the command of a hook that failed or was slow; its event; how it went, as HookRun reads it
    RESENT = "resent"  # the call before it repeats, unchanged, one that a hook denied
    MANNER = "manner"  # ""; the Manner in which the call before it was asked to run
    CONTENT = "content"  # the path of a file that the agent wrote and then saw again; its Sighting
    COMMAND = "command"  # ""; a slash command's name without the slash, or SHELL_ESCAPE
    INSTRUCTIONS = "instructions"  # the path of an instruction file that was loaded; "start" or "nested"


# Outcomes of a call. A hook that runs after the call can BLOCK too, and its name then starts with "Post".
STOPPED = frozenset({TurnKind.REJECTION, TurnKind.DENIAL, TurnKind.BLOCK})
WENT_WRONG = STOPPED | {TurnKind.FAILURE}


_CALL = TurnKind.CALL  # on Python 3.11, looking a member up is a third of the time of `Turn.action`


class Fault(StrEnum):
    """What the agent's client itself had against a call. Each client has its own words for these."""

    NO_SUCH_PATH = "no_such_path"
    IS_A_FOLDER = "is_a_folder"
    NO_SUCH_SKILL = "no_such_skill"
    BAD_INPUT = "bad_input"  # the tool doesn't take these arguments
    LONG_WAIT = "long_wait"  # it refuses to sit through a `sleep`
    TIMED_OUT = "timed_out"
    FORBIDDEN = "forbidden"  # by one of the user's deny rules
    REFUSED = "refused"  # for any other reason that lies in the call


class Manner(StrEnum):
    """How a command was asked to run, where that isn't the usual way."""

    BACKGROUND = "background"
    UNSANDBOXED = "unsandboxed"


class Channel(StrEnum):
    """How a typed message arrived."""

    PROMPT = "prompt"
    QUEUED = "queued"  # typed while the agent worked
    REJECTION = "rejection"  # feedback on a refused call
    NOTE = "approval_note"  # typed beside an approval
    ANSWER = "answer"  # a free-text answer to the agent's question


class Sighting(StrEnum):
    """How a file compares with what the agent last wrote to it, whitespace aside."""

    SAME = "same"
    CHANGED = "changed"
    REFORMATTED = "reformatted"  # by a hook, right after the write; such a turn names no path


class Scene(Struct, frozen=True, array_like=True):
    """Where a turn happened. Long runs of turns share one."""

    session: str
    cwd: str
    branch: str = ""  # as the transcript has it, which can lag behind a checkout
    command: str = ""  # the slash command or skill in force, without the slash
    subagent: bool = False
    repo: str = ""  # the git root of `cwd`, all worktrees as one; it may no longer exist
    agent: str = ""  # the name of the agent whose session it is
    hosted: bool = False  # another maker's program runs the agent, and may send prompts of its own


class Turn(Struct, frozen=True, array_like=True, gc=False):
    """One redacted, truncated thing that happened. A call went well unless a later turn of its `ref` says not."""

    id: int  # from the line's uuid, so that every copy of the line has the same
    kind: TurnKind
    scene: Scene
    timestamp: str  # exactly as the transcript spells it
    time: float  # seconds since the epoch
    text: str = ""
    name: str = ""
    detail: str = ""
    ref: int = 0  # shared by a call and the turns about it; for a prompt, the line it hangs under
    offset: int = 0  # of the line in its file

    @property
    def action(self) -> Action:
        """The call that this turn is; the empty action for any other turn."""
        return Action(_ACTION_KINDS[self.detail], self.name, self.text) if self.kind is _CALL else NO_ACTION

    @property
    def error_line(self) -> str:
        """The line that best states a failure's error."""
        return self.text.partition("\n")[0]
