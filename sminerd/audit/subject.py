"""What the checks are given, and what they give back."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from sminerd.agents.setup import Setup
from sminerd.audit.file_lines import FileLine, file_lines
from sminerd.model.audit import Note
from sminerd.model.remedies import Proposal
from sminerd.model.setup import Document, Loading
from sminerd.model.turns import Turn

EXAMPLES = 3
Session = Sequence[Turn]  # in order of time, with its subagents' turns among its own


class Sessions(Protocol):
    """Oldest first. Go through them, and keep none: all together may not fit in memory."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Session]: ...
    def lasting_until(self, time: float) -> "Sessions": ...


class Observation(Struct, frozen=True):
    """A note with its fix."""

    note: Note
    fix: Proposal | None = None
    about: str = ""  # with the note's kind and file, it gives the fix its id, so it leaves out counts and line numbers


class Subject:
    """One repository's files and sessions or, with no `repo`, the user's own files and all sessions."""

    def __init__(self, repo: str, setup: Setup, sessions: Sessions) -> None:
        self.repo, self.setup, self.disk = repo, setup.used_in([repo]), setup.disk
        self.sessions = sessions

    @cached_property
    def starts(self) -> list[Turn]:
        """The first turn of each session."""
        return [session[0] for session in self.sessions]

    @cached_property
    def edits(self) -> Counter[str]:
        """How often each file was edited."""
        return Counter(path for session in self.sessions for turn in session if (path := turn.action.edited))

    @cached_property
    def documents(self) -> list[Document]:
        return self.setup.documents(self.repo)

    @cached_property
    def read(self) -> list[Document]:
        """The user's writing that the agent is given. Its own memory isn't the user's to answer for."""
        loaded = (one for one in self.documents if one.loading in (Loading.ALWAYS, Loading.ON_PATHS))
        return [one for one in loaded if one.path.suffix.lower() == ".md" and one.path.name != "MEMORY.md"]

    def lines(self, document: Document) -> list[FileLine]:
        return file_lines(document.path, self.disk.text(document.path))

    def binding_lines(self) -> Iterator[list[FileLine]]:
        """The lines that hold for all work here, file by file."""
        return (self.lines(one) for one in self.read if one.loading is Loading.ALWAYS)

    def sessions_given(self, line: FileLine) -> Iterator[Session]:
        """Those of the agents that get this line, unless they were over before it was written."""
        document = next(one for one in self.documents if one.path == line.path)
        agents = {agent for agent in self.setup.agents if document.reaches(agent, line.number)}
        sessions = self.sessions.lasting_until(self.written(line))
        return (session for session in sessions if session[0].scene.agent in agents)

    def written(self, line: FileLine) -> float:
        return self.disk.written(line.path, line.source)

    def name(self, path: Path) -> str:
        """A file as a message calls it."""
        return str(path.relative_to(self.repo)) if self.repo and path.is_relative_to(self.repo) else str(path)


def sessions_of(turns: Iterable[Turn]) -> int:
    return len({turn.scene.session for turn in turns})


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
