"""A short-lived child process, as its parent sees it. Heavy work and heavy imports happen there."""

import errno
import logging
import os
import select
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self, TypeVar

import msgspec

from sminerd import protocol, skips
from sminerd.model.errors import SminerError, error_for
from sminerd.runtime.child_main import CORRUPT, NO_SPACE, Reply
from sminerd.store.database import CorruptError

log = logging.getLogger(__name__)

_Result = TypeVar("_Result")
_SILENCE = 15  # seconds without a heartbeat, after which a child counts as hung
_HINT = "It will be tried again. If it goes on, `sminerctl service logs` says more."


class ChildError(SminerError):
    """The child died or hung."""


class Child:
    def __init__(self, *jobs: str) -> None:
        """The child imports what the named jobs need at once, so that it is ready when they come."""
        environment = {name: value for name, value in os.environ.items() if not name.startswith("ANTHROPIC_")}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "sminerd.runtime.child_main", *jobs],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            cwd="/",
            env=environment | {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"},
        )
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        os.set_blocking(self._requests.fileno(), False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, job: str, request: object, result: type[_Result], deadline: float) -> _Result:
        """Run one of `child_main.JOBS`. `deadline` is in seconds."""
        self.begin(job, request)
        return self.result(job, result, deadline)

    def begin(self, job: str, request: object) -> None:
        """Start a job without waiting for its `result`."""
        with self._killed_if_it_fails(job):
            self._send(protocol.frame(msgspec.msgpack.encode((job, request))))

    def result(self, job: str, result: type[_Result], deadline: float) -> _Result:
        return msgspec.msgpack.decode(self._reply(job, deadline).result, type=result)

    def parts(self, job: str, request: object, part: type[_Result], deadline: float) -> Iterator[_Result]:
        """Run a job that is a generator. `deadline` is for each part."""
        self.begin(job, request)
        while (reply := self._reply(job, deadline)).is_part:
            yield msgspec.msgpack.decode(reply.result, type=part)

    @contextmanager
    def _killed_if_it_fails(self, job: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, protocol.FrameError) as error:
            self.kill()
            how = "hung" if isinstance(error, TimeoutError) else "died"
            raise ChildError(f"The child process for {job!r} {how}.", _HINT) from None

    def _reply(self, job: str, deadline: float) -> Reply:
        with self._killed_if_it_fails(job):
            reply = msgspec.msgpack.decode(self._await_reply(deadline), type=Reply)
        skips.add(reply.skips)
        for level, message in reply.logged:
            log.log(level, "%s", message)
        if reply.code == CORRUPT:
            raise CorruptError(reply.message)
        if reply.code == NO_SPACE:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if reply.code:
            raise error_for(reply.code, reply.message, reply.hint)
        return reply

    def _send(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent:
            _wait_for(self._requests.fileno(), select.POLLOUT)
            unsent = unsent[os.write(self._requests.fileno(), unsent) :]

    def _await_reply(self, deadline: float) -> bytes:
        end = time.monotonic() + deadline
        while (body := protocol.read_frame(self._read, protocol.MAX_REPLY)) == b"":  # a heartbeat
            if time.monotonic() > end:
                raise TimeoutError
        if body is None:
            raise BrokenPipeError
        return body

    def _read(self, size: int) -> bytes:
        _wait_for(self._replies.fileno(), select.POLLIN)
        return os.read(self._replies.fileno(), size)

    def kill(self) -> None:
        """Safe from any thread: a `call` in progress then fails."""
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        with suppress(OSError):
            self._requests.close()
        self._replies.close()


def _wait_for(pipe: int, event: int) -> None:
    poller = select.poll()
    poller.register(pipe, event)
    if not poller.poll(_SILENCE * 1_000):
        raise TimeoutError
