"""The child's side: runs jobs that come on stdin, and ends the moment its parent does."""

import gc
import importlib
import os
import queue
import signal
import sys
import threading
import time
import traceback
from functools import partial
from typing import BinaryIO, get_type_hints

import msgspec
from msgspec import Raw, Struct

from sminerd import protocol
from sminerd.model.errors import SminerError
from sminerd.store.database import is_corruption

CORRUPT = "corrupt"
_HEARTBEAT = 1.0

# Each job is a function of this name, with one annotated parameter, in this module. It is imported when first needed.
JOBS = {
    "ask": "sminerd.distill.api",
    "read": "sminerd.pipeline.reading",
    "analyse": "sminerd.pipeline.analysis",
    "repropose": "sminerd.pipeline.analysis",
    "compare_pairs": "sminerd.pipeline.analysis",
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


def _answer(body: bytes) -> Reply:
    try:
        name, request = msgspec.msgpack.decode(body, type=tuple[str, Raw])
        job = getattr(importlib.import_module(JOBS[name]), name)
        request_type = next(iter(get_type_hints(job).values()))
        return Reply(Raw(msgspec.msgpack.encode(job(msgspec.msgpack.decode(request, type=request_type)))))
    except SminerError as error:
        return Reply(code=error.code, message=error.message, hint=error.hint)
    except Exception as error:
        if is_corruption(error):
            return Reply(code=CORRUPT, message=str(error))
        traceback.print_exc()
        hint = "Report it with the output of `sminerctl service logs`."
        return Reply(code="failure", message=f"A child process failed ({type(error).__name__}: {error}).", hint=hint)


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
    for job in sys.argv[1:]:
        importlib.import_module(JOBS[job])
    while True:
        _send(pipe, lock, msgspec.msgpack.encode(_answer(requests.get())))


if __name__ == "__main__":
    main()
