"""What the daemon is to read: which folders, how far back, and which repositories never."""

import math
import os
import threading
import time
from collections.abc import Iterable

from sminerd.ingest.queued_sessions import queued_transcripts
from sminerd.ingest.repos import Exclusions, fingerprint
from sminerd.ingest.scan import scan, stamp_at
from sminerd.model.errors import PreconditionError
from sminerd.model.ingest import Stamp
from sminerd.model.settings import seconds
from sminerd.paths import claude_dir, is_within
from sminerd.store import erasure, files, meta, places
from sminerd.store.database import Connection
from sminerd.workers.runtime import Runtime

_EXCLUDED = "excluded"


class Reach:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        self._asked_roots: set[str] = set()  # a temporary daemon reads only what its clients ask about
        self._asked_span = 0.0
        self._exclusions: tuple[tuple[str, ...], Exclusions] | None = None
        self.older: list[str] = []  # the transcripts that were passed over for their age

    @property
    def roots(self) -> list[str]:
        with self._lock:
            named = self._asked_roots if self._runtime.temporary else self._runtime.settings.roots
            return sorted({os.path.realpath(root) for root in named})

    @property
    def span(self) -> float:
        """The widest window in force, in seconds."""
        return (
            self._asked_span
            if self._runtime.temporary
            else max(self._asked_span, seconds(self._runtime.settings.window))
        )

    def widen(self, roots: Iterable[str], span: float) -> None:
        """Take in what a request asks about."""
        roots = list(roots)
        with self._lock:
            self._asked_span = max(self._asked_span, span)
            self._asked_roots.update(roots or self._runtime.settings.roots)
        self.check(roots)

    def check(self, roots: Iterable[str]) -> None:
        followed = self.roots
        for root in () if self._runtime.temporary else roots:
            if not any(is_within(os.path.realpath(root), other) for other in followed):
                raise PreconditionError(
                    f"The running daemon doesn't follow {root}. It follows {', '.join(followed) or 'nothing'}.",
                    "Add the folder to `roots` in the file that `sminerctl config path` names, or stop the daemon.",
                )

    def covers(self, stamp: Stamp) -> bool:
        return math.isinf(self.span) or stamp.modified_ns >= (time.time() - self.span) * 1e9

    def transcripts(self) -> dict[str, Stamp]:
        """Every transcript, however old."""
        found = scan(self.roots)
        if self._asked_roots.issuperset(self._runtime.settings.roots) or not self._runtime.temporary:
            found |= {
                path: stamp for path in queued_transcripts(claude_dir()) - found.keys() if (stamp := stamp_at(path))
            }
        return found

    def exclusions(self, db: Connection) -> Exclusions:
        """Ask under the write lock, so that a `forget` can't slip between the question and the commit."""
        globs = self._runtime.settings.exclude_repos
        if self._exclusions is None or self._exclusions[0] != globs:
            self._exclusions = globs, Exclusions(globs, places.forgotten(db))
        return self._exclusions[1]

    def forgot(self) -> None:
        self._exclusions = None

    def reconcile(self, db: Connection) -> bool:
        """Act on new exclusions, and on a window that reaches what was pruned. True if files must be reread."""
        digest = fingerprint("\n".join(self._runtime.settings.exclude_repos)).hex()
        excluded_changed: bool = meta.get(db, _EXCLUDED) != digest
        if excluded_changed:
            places.hide_only(db, places.scenes_where(db, self.exclusions(db).cover))
            meta.put(db, _EXCLUDED, digest)
        pruned_before: float = meta.get(db, erasure.PRUNED_BEFORE, 0)
        widened = pruned_before > max(time.time() - self.span, 0)
        if widened:
            meta.put(db, erasure.PRUNED_BEFORE, 0)
        if excluded_changed or widened:
            files.reread_partial(db)
        return excluded_changed or widened
