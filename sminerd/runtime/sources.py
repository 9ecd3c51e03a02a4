"""What the daemon is to read: which folders, how far back, and which repositories never."""

import math
import os
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from sminerd import skips
from sminerd.agents import registry
from sminerd.agents.agent import Agent
from sminerd.ingest.repos import Exclusions, fingerprint
from sminerd.model.errors import PreconditionError
from sminerd.model.ingest import Stamp
from sminerd.model.settings import seconds
from sminerd.model.skips import Stage
from sminerd.paths import is_within
from sminerd.runtime.shared import Runtime
from sminerd.store import erasure, files, meta, places
from sminerd.store.database import Connection

_EXCLUDED = "excluded"


class Sources:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        self._asked_roots: set[str] = set()  # a temporary daemon reads only what its clients ask about
        self._asked_span = 0.0
        self._exclusions: tuple[tuple[str, ...], Exclusions] | None = None
        self._folders: dict[str, Agent] = {}
        self._databases: dict[str, Agent] = {}
        self.older: list[str] = []  # the transcripts that were passed over for their age

    @property
    def roots(self) -> list[str]:
        with self._lock:
            named = self._asked_roots if self._runtime.temporary else self._runtime.settings.roots
            return sorted({os.path.realpath(root) for root in named})

    def agents(self) -> list[Agent]:
        """Those whose sessions are read."""
        turned_on = (agent for name, agent in registry.AGENTS.items() if name in self._runtime.settings.agents)
        return [agent for agent in turned_on if agent is registry.DEFAULT or self._has_own_roots()]

    def watched(self) -> dict[str, bool]:
        """Every folder that is to be watched, and whether its subfolders are too."""
        self._locate()
        return {str(Path(database).parent): False for database in self._databases} | dict.fromkeys(self._folders, True)

    def _locate(self) -> None:
        folders: dict[str, Agent] = {}
        databases: dict[str, Agent] = {}
        for agent in self.agents():
            with skips.skipping(Stage.SCAN, agent.name):
                folders |= dict.fromkeys(map(os.path.realpath, agent.folders(self.roots)), agent)
                databases |= dict.fromkeys(agent.databases(), agent)
        self._folders, self._databases = folders, databases

    def _has_own_roots(self) -> bool:
        """False for a temporary daemon whose clients have named other folders with --root: it reads only those."""
        with self._lock:
            return not self._runtime.temporary or self._asked_roots.issuperset(self._runtime.settings.roots)

    def keeper_of(self, path: str) -> Agent | None:
        """The agent in whose folder or database a path lies."""
        holders = {folder: agent for folder, agent in self._folders.items() if is_within(path, folder)}
        holders |= {database: agent for database, agent in self._databases.items() if path.startswith(database)}
        return holders[max(holders, key=len)] if holders else None

    def changed_by(self, file: str) -> dict[str, Stamp]:
        """The transcripts that an event on this file may have changed."""
        if agent := self.keeper_of(file):
            with skips.skipping(Stage.SCAN, agent.name):
                return agent.changed_by(file)
        return {}

    def agent_of(self, transcript: str) -> Agent:
        return self.keeper_of(transcript) or registry.DEFAULT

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
        self._locate()
        folders = self._folders
        found: dict[str, Stamp] = {}
        for agent in self.agents():
            with skips.skipping(Stage.SCAN, agent.name):
                found |= agent.transcripts([folder for folder, owner in folders.items() if owner is agent])
                if self._has_own_roots():
                    found = agent.transcripts_elsewhere() | found
        return found

    def older_sessions(self, roots: Sequence[str]) -> int:
        """How many sessions were passed over for their age, under these folders or, with none, anywhere."""
        sessions = (path for path in self.older if self.agent_of(path).is_session(path))
        return sum(not roots or any(is_within(path, root) for root in roots) for path in sessions)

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
        settings = self._runtime.settings
        digest = fingerprint("\n".join(settings.exclude_repos)).hex()
        turned_off = [name for name in registry.AGENTS if name not in settings.agents]
        excluded_changed: bool = meta.get(db, _EXCLUDED) != digest or meta.get(db, places.AGENTS_OFF, []) != turned_off
        if excluded_changed:
            meta.put(db, places.AGENTS_OFF, turned_off)
            places.hide_only(db, places.scenes_where(db, self.exclusions(db).cover))
            meta.put(db, _EXCLUDED, digest)
        pruned_before: float = meta.get(db, erasure.PRUNED_BEFORE, 0)
        widened = pruned_before > max(time.time() - self.span, 0)
        if widened:
            meta.put(db, erasure.PRUNED_BEFORE, 0)
        if excluded_changed or widened:
            files.reread_partial(db, registry.parsers())
        return excluded_changed or widened
