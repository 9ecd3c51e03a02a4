"""Ingest and detection on a real database, without a daemon around them."""

import math
import tempfile
from pathlib import Path

from sminerd.agents.registry import AGENTS, DEFAULT
from sminerd.ingest.checkouts import project_of
from sminerd.ingest.redact import Redactor
from sminerd.ingest.repos import Exclusions, fingerprint
from sminerd.pipeline import detection, intake
from sminerd.runtime.shared import load_judge
from sminerd.store import evidence, files
from sminerd.store.database import Database
from sminerd.store.turns import StoredHistory


class Stages:
    def __init__(self, root, folder):
        self.root = root
        self.excluded = ()
        folder = Path(tempfile.mkdtemp(dir=folder))
        self.db = Database(folder / "sminer.db", folder)

    def read(self, paths=None):
        """These transcripts of Claude Code's or, without any, all that any agent has in the test's HOME."""
        with self.db.write() as db:
            for agent, path in self._transcripts() if paths is None else ((DEFAULT, str(path)) for path in paths):
                read = None
                while read is None or read.stamp is None:
                    read = agent.read(path, files.bookmark(db, fingerprint(path)), Redactor())
                    roots = {folder: project_of(folder) for folder in intake.folders_of(read)}
                    intake.store(db, agent, read, roots, Exclusions(self.excluded, ()))
        while detection.detect_next(self.db, load_judge("")):
            pass
        return self

    def _transcripts(self):
        for agent in AGENTS.values():
            yield from ((agent, path) for path in agent.transcripts(agent.folders([str(self.root)])))

    def turns(self, kind=None):
        with self.read().db.read() as db:
            return [turn for stream in StoredHistory(db).streams() for turn in stream if kind in (None, turn.kind)]

    def typed(self):
        return [turn.text for turn in self.turns("message")]

    def occurrences(self):
        with self.read().db.read() as db:
            return evidence.occurrences(db)

    def signals(self):
        return [(one.evidence.kind, one.evidence.excerpt) for one in self.occurrences()]

    def keys(self):
        return [one.key for one in self.occurrences()]

    def blocks(self):
        with self.read().db.read() as db:
            return [block for block, _ in evidence.blocks(db, -math.inf, (), "")]

    def notes(self):
        with self.read().db.read() as db:
            return files.parser_notes(db)
