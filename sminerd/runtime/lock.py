"""One daemon to a data directory."""

import fcntl
import os
import socket
import time
from contextlib import suppress
from typing import Any

from sminerd import protocol
from sminerd.model.errors import PreconditionError
from sminerd.paths import DataDir

_TAKEOVER_SECONDS = 30


class DataLock:
    def __init__(self, data: DataDir, *, take_over: bool) -> None:
        """With `take_over`, a temporary daemon that holds the lock is asked to end."""
        data.create()
        self._data = data
        self._file = os.open(data.lock, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            self._acquire(take_over)
        except BaseException:
            self.release()
            raise

    def _acquire(self, take_over: bool) -> None:
        deadline = time.monotonic() + (_TAKEOVER_SECONDS if take_over else 0)
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            holder = _ask(self._data, "daemon.hello") if take_over else {}
            if time.monotonic() >= deadline or (holder and not holder["temporary"]):
                pid = f" (pid {holder['pid']})" if holder else ""
                raise PreconditionError(
                    f"Another sminerd{pid} is already running on {self._data.root}.",
                    "Use that one, or stop it first: `sminerctl service stop`, or Ctrl-C in its terminal.",
                )
            if holder:
                _ask(self._data, "daemon.stop")
            time.sleep(0.02)

    def is_held(self) -> bool:
        """False once the data directory has been deleted, and the lock file with it."""
        try:
            return os.path.samestat(os.fstat(self._file), self._data.lock.stat())
        except OSError:
            return False

    def release(self) -> None:
        os.close(self._file)


def _ask(data: DataDir, method: str) -> dict[str, Any]:
    """Empty if the holder doesn't answer, as while it starts or ends."""
    with suppress(OSError, protocol.FrameError), socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(2)
        with data.socket_address() as address:
            connection.connect(address)
        connection.sendall(protocol.pack({"method": method}))
        result: dict[str, Any] = (protocol.receive(connection.recv, protocol.MAX_REPLY) or {}).get("result") or {}
        return result
    return {}
