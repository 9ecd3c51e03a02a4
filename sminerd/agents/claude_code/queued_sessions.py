"""The transcripts named in `feedback/queue.jsonl`, which some users fill from a Stop hook. It is only ever read."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from sminerd.paths import file_state


def queued_transcripts(claude_dir: Path) -> frozenset[str]:
    queue = claude_dir / "feedback" / "queue.jsonl"
    return _read(queue, file_state(str(queue)))


@lru_cache(maxsize=1)
def _read(queue: Path, _state: str) -> frozenset[str]:
    try:
        return frozenset(_paths(queue)) if queue.is_file() else frozenset()
    except OSError:
        return frozenset()


def _paths(queue: Path) -> Iterator[str]:
    with queue.open(encoding="utf-8-sig", errors="replace") as lines:
        for line in lines:
            with suppress(ValueError, TypeError, LookupError, RuntimeError):
                path = Path(json.loads(line)["transcript_path"]).expanduser()
                if path.is_absolute():
                    yield str(path.resolve())
