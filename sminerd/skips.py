"""Keeps one bad line, message or finding from stopping a stage: it is left out, logged and counted.

Like the log, the count belongs to the process, so that a stage needn't pass it along. A child sends its skips with
each reply, and the daemon stores them all and shows them in `status`.
"""

import errno
import logging
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

from sminerd.model.errors import SminerError
from sminerd.model.skips import Skip, Stage

log = logging.getLogger(__name__)

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_PACKAGE = Path(__file__).parent

_lock = threading.Lock()
_skips: dict[tuple[Stage, str], Skip] = {}
_logged: set[tuple[Stage, str]] = set()


@contextmanager
def skipping(stage: Stage, subject: object) -> Iterator[None]:
    """If the block fails, count its subject as skipped, and go on after it."""
    try:
        yield
    except Exception as error:
        note(stage, subject, error)


def in_halves_if_it_fails(
    stage: Stage, work: Callable[[Sequence[_Item]], _Result], items: Sequence[_Item], subject: Callable[[_Item], object]
) -> list[_Result]:
    """For work that is quicker on many items at once: its result, or else its results on the parts that don't fail."""
    try:
        return [work(items)] if items else []
    except Exception as error:
        if len(items) == 1 or _stops_everything(error):
            note(stage, subject(items[0]), error)
            return []
    halves = items[: len(items) // 2], items[len(items) // 2 :]
    return [result for half in halves for result in in_halves_if_it_fails(stage, work, half, subject)]


def without_what_fails(
    stage: Stage, work: Callable[[Sequence[_Item]], _Result], items: Sequence[_Item], subject: Callable[[_Item], object]
) -> _Result:
    """For work in which the items bear on each other: its result on all those that it doesn't fail on."""
    tried = in_halves_if_it_fails(stage, lambda part: (part, work(part)), items, subject)
    return tried[0][1] if len(tried) == 1 else work([item for part, _ in tried for item in part])


def note(stage: Stage, subject: object, error: Exception) -> str:
    """Count a skip, and give its cause. Raises the error instead if it is no fault of the subject's."""
    if _stops_everything(error):
        raise error
    cause = cause_of(error)
    count(stage, subject, cause)
    if (stage, cause) not in _logged:
        _logged.add((stage, cause))
        log.error("%s left something out: %s", stage, described(error))
    return cause


def count(stage: Stage, subject: object, cause: str) -> None:
    add([Skip(stage, _nameless(subject), cause)])


def add(skips: Iterable[Skip]) -> None:
    with _lock:
        _skips.update({(skip.stage, skip.subject): skip for skip in skips})


def made_up_for(stage: Stage, subject: object) -> None:
    """A later try has worked."""
    with _lock:
        _skips.pop((stage, _nameless(subject)), None)


def current() -> list[Skip]:
    with _lock:
        return list(_skips.values())


def take() -> list[Skip]:
    """All of them, after which there are none."""
    with _lock:
        taken = list(_skips.values())
        _skips.clear()
    return taken


def place_of(stack: Sequence[traceback.FrameSummary]) -> str:
    """The innermost line of sminer's own, such as `judge/features.py:40`."""
    own = [frame for frame in stack if Path(frame.filename).is_relative_to(_PACKAGE)]
    return f"{Path(own[-1].filename).relative_to(_PACKAGE)}:{own[-1].lineno}" if own else "an unknown place"


def described(error: Exception) -> str:
    """For the log: the cause and the traceback."""
    return "\n".join([cause_of(error), *map(str.rstrip, traceback.format_tb(error.__traceback__))])


def cause_of(error: Exception) -> str:
    """Without the error's own words, which may quote a line that hasn't been redacted yet."""
    if isinstance(error, SminerError) and error.code == SminerError.code:  # as when a child has died
        return error.message.rstrip(".")
    stack = traceback.StackSummary.extract(traceback.walk_tb(error.__traceback__), lookup_lines=False)
    return f"{type(error).__name__} at {place_of(stack)}"


def _nameless(subject: object) -> str:
    return str(subject) if isinstance(subject, int) else blake2b(ascii(subject).encode(), digest_size=6).hexdigest()


def _stops_everything(error: Exception) -> bool:
    """A full disk, or a database that is locked or damaged. The work waits for that to be mended."""
    is_of_database = getattr(error, "sqlite_errorname", "").startswith(
        ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CORRUPT", "SQLITE_NOTADB")
    )
    return is_of_database or getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
