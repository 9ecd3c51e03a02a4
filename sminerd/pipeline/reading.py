"""Has an agent read the next slice of one transcript. It runs in the daemon or, for a backfill, in a child."""

import logging
from functools import lru_cache

from msgspec import Struct

from sminerd import skips
from sminerd.agents.registry import AGENTS
from sminerd.ingest.redact import Redactor
from sminerd.model.ingest import Bookmark, Slice

log = logging.getLogger(__name__)


class ReadJob(Struct, frozen=True):
    agent: str
    path: str
    bookmark: Bookmark
    patterns: tuple[str, ...]


class ReadResult(Struct, frozen=True):
    slice: Slice | None = None  # None if the file is gone, or can't be read
    problem: str = ""  # what is wrong with the file
    failure: str = ""  # or what went wrong in sminer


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
    except Exception as error:
        log.error("can't read %s: %s", job.path, skips.described(error))
        return ReadResult(failure=skips.cause_of(error))
