"""One request in progress, as a method sees it."""

import io
import select
import socket
import time
from contextlib import suppress
from typing import Any

from sminerd import __version__, protocol
from sminerd.model.errors import SminerError
from sminerd.model.requests import Query
from sminerd.model.views import Progress
from sminerd.pipeline.results import Scope
from sminerd.runtime.daemon import Daemon

_PROGRESS_PERIOD = 0.2
_PEEK = 256  # bytes; a goodbye is far shorter


class ClientGoneError(Exception):
    """The client has closed its end, or stopped reading."""


class Call:
    def __init__(self, daemon: Daemon, connection: socket.socket, request_id: Any) -> None:
        self.daemon = daemon
        self.runtime = daemon.runtime
        self.db = daemon.runtime.db
        self._connection = connection
        self._id = request_id
        self._reported = time.monotonic()

    def send(self, **fields: Any) -> None:
        try:
            self._connection.sendall(protocol.pack({"id": self._id, "version": __version__, **fields}))
        except OSError:
            raise ClientGoneError from None

    def report(self, progress: Progress) -> None:
        """Show that the request is under way. This is also how a method learns that its client has left."""
        if time.monotonic() - self._reported >= _PROGRESS_PERIOD:
            self._reported = time.monotonic()
            if self._client_said_goodbye():
                raise SminerError("The request was called off.", "Repeat it.")
            self.send(progress=progress)

    def _client_said_goodbye(self) -> bool:
        """As it does on Ctrl-C. The frame is left for the server to answer."""
        with suppress(OSError, protocol.FrameError):
            waiting = self._connection.recv(_PEEK, socket.MSG_PEEK) if self.client_has_spoken() else b""
            return (protocol.receive(io.BytesIO(waiting).read, _PEEK) or {}).get("method") == protocol.GOODBYE
        return False

    def client_has_spoken(self) -> bool:
        """True once the client has sent anything more, or has closed its end."""
        poller = select.poll()
        poller.register(self._connection, select.POLLIN)
        return bool(poller.poll(0))

    def scope(self, query: Query, repo: str = "") -> Scope:
        return Scope.of(query, self.runtime.settings, repo)

    def ingested(self, query: Query, repo: str = "") -> Scope:
        """The query's scope, once every line written before the request has been read."""
        scope = self.scope(query, repo)
        self.daemon.ingest(scope, self.report)
        return scope

    def analyse(self, scope: Scope) -> None:
        """Wait until the findings take in what has been `ingested`."""
        self.daemon.analysis_thread.refresh(scope.min_count, self.report, offline=scope.offline)

    def fresh(self, query: Query) -> Scope:
        """The query's scope, once the findings take in every line written before the request."""
        scope = self.ingested(query)
        self.analyse(scope)
        return scope
