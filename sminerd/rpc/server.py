"""The Unix socket: a thread for each client, and nobody but the user let in."""

import os
import select
import socket
import struct
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from sminerd import protocol
from sminerd.model.errors import PreconditionError, SminerError, UsageError
from sminerd.rpc import methods
from sminerd.rpc.call import Call, ClientGoneError
from sminerd.runtime.daemon import Daemon
from sminerd.runtime.worker import EndingError, explain

MAX_CLIENTS = 128
STALL_SECONDS = 10  # for a frame that has begun to arrive, and for a reply that isn't being read
_FIRST_CLIENT_SECONDS = 10
_last_clients: list[socket.socket] = []  # kept open until the process ends, which is how they learn that it has


def peer_uid(connection: socket.socket) -> int:
    if sys.platform == "darwin":  # LOCAL_PEERCRED, at level SOL_LOCAL, gives a struct xucred
        return int(struct.unpack_from("II", connection.getsockopt(0, 1, 76))[1])
    return int(struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1])


class Server:
    def __init__(self, daemon: Daemon) -> None:
        """Call this only with the lock held: it removes a socket that a killed daemon left."""
        self._daemon = daemon
        self._runtime = daemon.runtime
        self._clients: set[socket.socket] = set()
        self._changed = threading.Condition()
        self._stop_reader, self._stop_writer = socket.socketpair()
        self._listener = socket.socket(socket.AF_UNIX)
        self._runtime.data.socket.unlink(missing_ok=True)
        with self._runtime.data.socket_address() as address:
            self._listener.bind(address)
        self._runtime.data.socket.chmod(0o600)
        self._listener.listen(MAX_CLIENTS)
        self._thread = threading.Thread(target=self._accept, name="accept", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self, *, unlink: bool) -> None:
        if unlink:
            self._runtime.data.socket.unlink(missing_ok=True)
        self._stop_writer.close()
        self._thread.join()
        self._listener.close()
        with self._changed:
            self._changed.wait_for(lambda: not self._clients, 2)
        self._stop_reader.close()

    def _wait_for(self, readable: socket.socket, timeout: float | None = None) -> bool:
        """False if the server stops or the time passes first."""
        poller = select.poll()
        poller.register(readable, select.POLLIN)
        poller.register(self._stop_reader, select.POLLIN)
        return [ready for ready, _ in poller.poll(timeout and timeout * 1_000)] == [readable.fileno()]

    def _accept(self) -> None:
        if self._runtime.temporary and not self._wait_for(self._listener, _FIRST_CLIENT_SECONDS):
            self._runtime.end()
        while self._wait_for(self._listener):
            try:
                connection, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(connection,), name="client", daemon=True).start()
            except (OSError, RuntimeError):  # out of descriptors or threads; clients will leave
                time.sleep(0.1)

    def _serve(self, connection: socket.socket) -> None:
        connection.settimeout(STALL_SECONDS)
        with suppress(OSError, ValueError, ClientGoneError):
            try:
                self._admit(connection)
                self._converse(connection)
            except protocol.FrameError as cause:
                error = UsageError(f"Bad frame: {cause}.", "Send a four-byte big-endian length, then a msgpack map.")
                Call(self._daemon, connection, None).send(error=error.as_json())
            except SminerError as error:
                Call(self._daemon, connection, None).send(error=error.as_json())
        self._leave(connection)
        if connection not in _last_clients:
            connection.close()

    def _admit(self, connection: socket.socket) -> None:
        if peer_uid(connection) != os.geteuid():
            raise PreconditionError("This daemon belongs to another user.", "Run sminerctl as that user.")
        with self._changed:
            if len(self._clients) >= MAX_CLIENTS:
                raise PreconditionError(f"The daemon has {MAX_CLIENTS} clients already.", "Close some, and try again.")
            self._clients.add(connection)

    def _leave(self, connection: socket.socket) -> bool:
        """True if that was the last client of a temporary daemon, which now ends."""
        with self._changed:
            last = self._runtime.temporary and self._clients == {connection}
            self._clients.discard(connection)
            if last:
                self._runtime.end()
            self._changed.notify_all()
        return last

    def _converse(self, connection: socket.socket) -> None:
        while (
            self._wait_for(connection)
            and (request := protocol.receive(connection.recv, protocol.MAX_REQUEST)) is not None
        ):
            request_id = request.get("id")
            call = Call(self._daemon, connection, request_id if isinstance(request_id, int | str) else None)
            if request.get("method") == methods.GOODBYE:
                self._say_goodbye(call, connection)
                return
            call.send(**self._answer(call, request))

    def _say_goodbye(self, call: Call, connection: socket.socket) -> None:
        with self._changed:  # so that the daemon can't end between the two steps
            if ending := self._leave(connection):
                _last_clients.append(connection)
            call.send(result={"ending": ending})

    def _answer(self, call: Call, request: dict[str, Any]) -> dict[str, Any]:
        try:
            if self._runtime.ended.is_set():
                raise EndingError
            self._daemon.reload_settings()
            return {"result": methods.dispatch(call, request.get("method"), request.get("params"))}
        except ClientGoneError:
            raise
        except Exception as cause:
            error = explain(cause, self._runtime)
            return {"error": (EndingError() if self._runtime.ended.is_set() else error).as_json()}
