"""The child's side: runs jobs that come on stdin, and ends the moment its parent does."""

import gc
import importlib
import logging
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Iterator
from functools import partial
from types import GeneratorType
from typing import BinaryIO, get_type_hints

import msgspec
from msgspec import Raw, Struct

from sminerd import protocol, skips
from sminerd.model.errors import SminerError
from sminerd.model.skips import Skip
from sminerd.store.database import is_corruption, is_out_of_space

log = logging.getLogger(__name__)

CORRUPT = "corrupt"
NO_SPACE = "no space"
_HEARTBEAT = 1.0

# Each job is a function of this name, with one annotated parameter, in this module. It is imported when first needed.
JOBS = {
    "ask": "sminerd.distill.api",
    "read": "sminerd.pipeline.reading",
    "regroup": "sminerd.pipeline.grouping",
    "compare_pairs": "sminerd.pipeline.grouping",
    "propose": "sminerd.pipeline.proposing",
    "repropose": "sminerd.pipeline.proposing",
    "examine": "sminerd.pipeline.auditing",
    "audit": "sminerd.pipeline.auditing",
    "revise_fixes": "sminerd.pipeline.auditing",
    "plan_tasks": "sminerd.pipeline.distillation",
    "check_answers": "sminerd.pipeline.distillation",
}


class Reply(Struct):
    result: Raw = Raw(b"\xc0")  # msgpack's nil
    code: str = ""
    message: str = ""
    hint: str = ""
    skips: list[Skip] = []
    is_part: bool = False  # of a generator's result; more replies follow
    logged: list[tuple[int, str]] = []  # levels and messages, for the daemon's log


class _Logged(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[int, str]] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append((record.levelno, self.format(record).encode(errors="replace").decode()))


def _answer(body: bytes) -> Iterator[Reply]:
    name, request = msgspec.msgpack.decode(body, type=tuple[str, Raw])
    try:
        job = getattr(importlib.import_module(JOBS[name]), name)
        request_type = next(iter(get_type_hints(job).values()))
        result = job(msgspec.msgpack.decode(request, type=request_type))
        if isinstance(result, GeneratorType):
            yield from (Reply(Raw(msgspec.msgpack.encode(part)), is_part=True) for part in result)
            result = None
        yield Reply(Raw(msgspec.msgpack.encode(result)))
    except Exception as error:
        yield _failure(name, error)


def _failure(job: str, error: Exception) -> Reply:
    if isinstance(error, SminerError):
        return Reply(code=error.code, message=error.message, hint=error.hint)
    if is_corruption(error):
        return Reply(code=CORRUPT, message=str(error))
    if is_out_of_space(error):
        return Reply(code=NO_SPACE)
    log.error("%s failed: %s", job, skips.described(error))
    message = f"The child process for {job!r} failed ({skips.cause_of(error)})."
    hint = "Try again. If it goes on, upgrade sminer, or report it with the output of `sminerctl service logs`."
    return Reply(code=SminerError.code, message=message, hint=hint)


def _listen(requests: "queue.SimpleQueue[bytes]") -> None:
    try:
        while body := protocol.read_frame(partial(os.read, 0), protocol.MAX_REPLY):
            requests.put(body)
    finally:
        os._exit(0)


def _send(pipe: BinaryIO, lock: threading.Lock, body: bytes) -> None:
    with lock:
        try:
            pipe.write(protocol.frame(body))
            pipe.flush()
        except OSError:
            os._exit(0)


def _beat(pipe: BinaryIO, lock: threading.Lock) -> None:
    while True:
        time.sleep(_HEARTBEAT)
        _send(pipe, lock, b"")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    gc.set_threshold(200_000)  # jobs make many small records and next to no cycles
    pipe, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(sys.stderr.fileno(), 1)  # so that a stray print can't damage a frame
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    threading.Thread(target=_beat, args=(pipe, lock), daemon=True).start()
    logged = _Logged()
    logging.getLogger("sminerd").addHandler(logged)
    for job in sys.argv[1:]:
        importlib.import_module(JOBS[job])
    while True:
        for reply in _answer(requests.get()):
            reply.skips, reply.logged, logged.lines = skips.take(), logged.lines, []
            _send(pipe, lock, msgspec.msgpack.encode(reply))


if __name__ == "__main__":
    main()
