"""What the parser must remember of a rollout from one slice to the next."""

from msgspec import Struct


class RolloutProgress(Struct, omit_defaults=True):
    thread: str = ""  # the id in the rollout's own header
    copied_from: str = ""  # the id in a later header: an older Codex starts a fork with a copy of its parent
    own_from: int = 0  # a subagent's lines before this ordinal are a copy of its parent's
    bare: bool = False  # the oldest format, whose lines have no envelope and no time
    by_program: bool = False  # another agent writes every prompt
    timestamp: str = ""
    turn: str = ""  # Codex's id for one prompt and the work on it
    inherited: bool = False  # this turn is a copy of the parent's
    working: bool = False  # this turn has had its prompt, so a further message was typed while Codex worked
    messages: int = 0  # in this turn or, where turns have no ids, in the rollout
    running: dict[str, str] = {}  # calls whose command is still running, by Codex's number for the process
    scripts: dict[str, int] = {}  # scripts with no output yet: the offset of each one's line, by its call's id
    early: dict[int, str] = {}  # calls that were taken from a running script, by a checksum of the command
    finished: list[int] = []  # checksums of the commands and files that items have named since the last script began
