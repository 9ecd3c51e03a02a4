"""Reaches the daemon, starting a temporary one if there is none, and exchanges frames with it."""

import fcntl
import os
import re
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec

from sminerd import protocol
from sminerd.model.errors import PreconditionError, SminerError, error_for
from sminerd.paths import DataDir

if TYPE_CHECKING:
    import subprocess

_START_SECONDS = 60
_HELLO_SECONDS = 15
_INTERRUPTED_SECONDS = 3  # after Ctrl-C, a daemon that doesn't answer this soon is left to end by itself
_REPLY_SECONDS = 1_000  # long work sends progress, so this much silence means that the daemon is stuck


class DaemonGoneError(SminerError):
    """The daemon ended before it had answered."""

    def __init__(self) -> None:
        super().__init__("The daemon ended before it had answered.", "Try again; `sminerctl service logs` may say why.")


class Connection:
    def __init__(self, connected: socket.socket, timeout: float) -> None:
        self._socket = connected
        self._started: subprocess.Popen[bytes] | None = None
        self._busy = False
        self.version = ""
        connected.settimeout(timeout)
        try:
            *_, greeting = self.exchange("daemon.hello", None)
        except BaseException:
            connected.close()
            raise
        self.temporary = bool(greeting["result"]["temporary"])
        self.settings: dict[str, int] = greeting["result"].get("settings", {})
        connected.settimeout(_REPLY_SECONDS)

    @classmethod
    def to_running(cls, data: DataDir, timeout: float = _HELLO_SECONDS) -> "Connection | None":
        """None if no daemon is running, or it is ending."""
        connected = socket.socket(socket.AF_UNIX)
        try:
            with data.socket_address() as address:
                connected.connect(address)
            return cls(connected, timeout)
        except (FileNotFoundError, NotADirectoryError, ConnectionError, DaemonGoneError):
            connected.close()
            return None
        except OSError as error:
            connected.close()
            hint = f"{data.root} must be a folder that belongs to you."
            raise SminerError(f"Can't reach the daemon at {data.socket}: {error.strerror}.", hint) from None

    @classmethod
    def open(cls, data: DataDir) -> "Connection":
        """To the running daemon, or else to a temporary one that ends with its last client."""
        if connection := cls.to_running(data):
            return connection
        data.create()
        # One client starts the daemon, and the others wait here and then find it.
        with os.fdopen(os.open(data.root / "starting.lock", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            deadline, started = time.monotonic() + _START_SECONDS, None
            while not (connection := cls.to_running(data)):
                if time.monotonic() > deadline:
                    raise PreconditionError(
                        f"A daemon holds {data.lock}, but its socket doesn't answer.",
                        "Run `sminerctl service restart`, or end that sminerd process.",
                    )
                if _is_locked(data):  # by a daemon that is starting or ending
                    time.sleep(0.02)
                else:
                    started = _start_temporary(data)
        connection._started = started
        return connection

    def exchange(self, method: str, params: object, *, endless: bool = False) -> Iterator[dict[str, Any]]:
        """The frames that answer one request. The last holds its `result`."""
        self._busy = True
        try:
            if endless:
                self._socket.settimeout(None)
            self._socket.sendall(protocol.pack({"method": method, "params": params}))
            while self._busy:
                frame = protocol.receive(self._socket.recv, protocol.MAX_REPLY)
                if frame is None:
                    raise DaemonGoneError
                self.version = str(frame.get("version", ""))
                self._busy = "result" not in frame and "error" not in frame
                if error := frame.get("error"):
                    raise DaemonGoneError() if error["code"] == protocol.ENDING else error_for(**error)
                yield frame
        except TimeoutError:
            raise SminerError("The daemon doesn't answer.", "Run `sminerctl service restart`, or end it.") from None
        except (OSError, protocol.FrameError):
            raise DaemonGoneError from None

    def is_older_than(self, version: str) -> bool:
        return [*map(int, re.findall(r"\d+", self.version))] < [*map(int, re.findall(r"\d+", version))]

    def close(self) -> None:
        """The last client of a temporary daemon waits for it to end, so that nothing stays behind."""
        with self._socket, suppress(SminerError, OSError):
            if self.temporary and self._say_goodbye():
                self._socket.settimeout(_START_SECONDS)
                self._socket.recv(1)
                if self._started:
                    self._started.wait()

    def _say_goodbye(self) -> bool:
        self._socket.settimeout(_INTERRUPTED_SECONDS if self._busy else _START_SECONDS)
        self._socket.sendall(protocol.pack({"method": protocol.GOODBYE}))
        with suppress(protocol.FrameError):
            while frame := protocol.receive(self._socket.recv, protocol.MAX_REPLY):
                if isinstance(result := frame.get("result"), dict) and "ending" in result:
                    return bool(result["ending"])
        return False


def _is_locked(data: DataDir) -> bool:
    try:
        with data.lock.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def _start_temporary(data: DataDir) -> "subprocess.Popen[bytes]":
    """Returns once the daemon's socket answers, or another daemon has got there first."""
    import subprocess

    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "sminerd.main", "--temporary"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,  # other clients may come to rely on it, so this terminal's Ctrl-C isn't for it
    )
    assert process.stdout
    try:
        with process.stdout:
            said = process.stdout.read()
    except KeyboardInterrupt:
        process.terminate()
        process.wait()
        raise
    if not said and process.poll() is None:
        return process
    process.wait()
    if _is_locked(data):
        return process
    try:
        error = error_for(**msgspec.json.decode(said))
    except (ValueError, TypeError):
        last_line = said.decode(errors="replace").strip().rpartition("\n")[2]
        error = SminerError(f"The daemon couldn't start. {last_line}", f"Run `sminerd` to see why, or read {data.log}.")
    raise error
