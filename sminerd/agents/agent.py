"""All that sminer needs of a coding agent. A new agent is a package that fills in `Agent` and `AgentSetup`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from sminerd.agents import session_state
from sminerd.agents.setup import AgentSetup
from sminerd.ingest.redact import Redactor
from sminerd.instructions.disk import Disk
from sminerd.model.actions import ActionKind
from sminerd.model.ingest import Bookmark, Slice, Stamp


class Agent(ABC):
    """Where an agent's sessions are, and how to read them.

    A transcript is the record of one session, and is known by a path. That is a real file's path where sessions are
    files, whether appended to or rewritten. Where they are rows of a database, it is the database's path with the
    session's id after it: only the agent ever opens it.
    """

    name: ClassVar[str]  # in settings, JSON and the database: `claude-code`
    title: ClassVar[str]  # in sentences: `Claude Code`
    tools: ClassVar[Mapping[str, ActionKind]]  # a tool that isn't here is of the kind OTHER
    parser_version: ClassVar[int]  # raise it when `read` gives other turns: transcripts that still exist are read again
    settling_time: ClassVar[float] = 0  # seconds from a file event until what was written can be read

    @abstractmethod
    def folders(self, roots: Sequence[str]) -> Sequence[str]:
        """The folders to scan and watch, given the setting `roots`."""

    def databases(self) -> Sequence[str]:
        """Single files to watch, with those beside them whose names start alike. They need not exist yet."""
        return ()

    @abstractmethod
    def transcripts(self, folders: Sequence[str]) -> dict[str, Stamp]:
        """Every transcript in these folders and in its databases. Each sweep calls this, so it must be cheap."""

    def transcripts_elsewhere(self) -> dict[str, Stamp]:
        """Transcripts outside its folders that the user has pointed to. They are swept, and not watched."""
        return {}

    @abstractmethod
    def changed_by(self, file: str) -> dict[str, Stamp]:
        """The transcripts that an event on this file may have changed."""

    @abstractmethod
    def read(self, path: str, bookmark: Bookmark, redactor: Redactor) -> Slice:
        """The next bounded piece of a transcript, from where `Bookmark.resume` says. Raises OSError if it can't.

        A turn must get the same id at every reading, and offsets must rise. `ingest.tail` does most of this for a
        file of lines.
        """

    def without_text(self, state: bytes, is_excluded: Callable[[str], bool]) -> bytes:
        """A bookmark's state with nothing in it of an excluded folder. As it stands, for a `SessionWriter`'s."""
        return session_state.without_text(state, is_excluded)

    def redacted_again(self, state: bytes, clean: Callable[[str], str]) -> bytes:
        """A bookmark's state with `clean` applied to all text in it. Ids and folders stay."""
        return session_state.redacted_again(state, clean)

    def exists(self, path: str) -> bool:
        """Whether a transcript is still there, so that its session can be resumed."""
        return Path(path).exists()

    def is_session(self, path: str) -> bool:
        """False for a transcript that belongs to another session, as a subagent's does."""
        return True

    @abstractmethod
    def resume_command(self, session: str) -> list[str]:
        """The command that opens a session again, when it is run in the session's folder."""

    @abstractmethod
    def setup(self, disk: Disk) -> AgentSetup:
        """What the user has written for this agent, as `disk` sees it."""
