"""The parts of a parser that are the same for several agents."""

from abc import ABC, abstractmethod
from collections import Counter
from typing import Generic, TypeVar

import msgspec

from sminerd import skips
from sminerd.agents.records import Record, decoded
from sminerd.agents.session_writer import SessionWriter
from sminerd.model.skips import Stage
from sminerd.model.turns import Turn

Place = TypeVar("Place", bound=msgspec.Struct)


class SessionParser(Generic[Place]):
    """Has what a `Slice` is made of."""

    def __init__(self, out: SessionWriter, progress: type[Place]) -> None:
        """`progress` is the type of what this agent's parser remembers between slices. It must hold no text."""
        self.out = out
        saved = out.state.progress
        self.progress = msgspec.msgpack.decode(saved, type=progress) if saved else progress()
        self.malformed = 0
        self.unknown_types: Counter[str] = out.unknown_types

    @property
    def turns(self) -> list[Turn]:
        return self.out.turns

    @property
    def stream(self) -> str:
        return self.out.state.stream

    @property
    def origin(self) -> str:
        return self.out.state.origin

    @property
    def cwd(self) -> str:
        return self.out.state.cwd

    def skip(self, error: Exception) -> None:
        """Leave out the record at hand: a shape never seen must not stop the session."""
        self.malformed += 1
        skips.note(Stage.PARSE, f"{self.stream} {self.out.offset}", error)

    def save(self) -> bytes:
        self.out.state.progress = msgspec.msgpack.encode(self.progress)
        return self.out.save()


class RecordParser(SessionParser[Place], ABC):
    """For a session that is a series of JSON records, such as the lines of a file."""

    @abstractmethod
    def read(self, record: Record) -> None:
        """Tell `self.out` what the record says."""

    def take(self, record: object, offset: int) -> None:
        self.out.offset = offset
        if not isinstance(record, dict):
            self.malformed += 1
            return
        try:
            self.read(record)
        except Exception as error:
            self.skip(error)

    def feed(self, data: bytes, offset: int) -> None:
        if not data.isspace():
            self.take(decoded(data), offset)

    def feed_if_whole(self, data: bytes, offset: int) -> bool:
        record = decoded(data) if data.rstrip().endswith(b"}") else None
        if record is not None:
            self.take(record, offset)
        return record is not None
