"""Has an agent read the next slice of one transcript. It runs in the daemon or, for a backfill, in a child."""

from functools import lru_cache

from msgspec import Struct

from sminerd.agents.registry import AGENTS
from sminerd.ingest.redact import Redactor
from sminerd.model.ingest import Bookmark, Slice


class ReadJob(Struct, frozen=True):
    agent: str
    path: str
    bookmark: Bookmark
    patterns: tuple[str, ...]


class ReadResult(Struct, frozen=True):
    slice: Slice | None = None  # None if the file is gone, or can't be read
    problem: str = ""


@lru_cache(maxsize=1)
def _redactor(patterns: tuple[str, ...]) -> Redactor:
    return Redactor(patterns)


def read(job: ReadJob) -> ReadResult:
    try:
        return ReadResult(AGENTS[job.agent].read(job.path, job.bookmark, _redactor(job.patterns)))
    except (FileNotFoundError, NotADirectoryError):
        return ReadResult()
    except OSError as error:
        return ReadResult(problem=error.strerror or "can't be read")
