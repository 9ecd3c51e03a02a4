"""Codex keeps each session as a "rollout": a file of JSON lines, which it may later move, replace or compress."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import PurePath

from sminerd.agents.agent import Agent
from sminerd.agents.codex import calls
from sminerd.agents.codex.parser import CodexParser
from sminerd.agents.session_writer import SessionWriter
from sminerd.agents.setup import AgentSetup
from sminerd.ingest.redact import Redactor
from sminerd.ingest.scan import scan, stamps_of
from sminerd.ingest.tail import read_slice
from sminerd.instructions.disk import Disk
from sminerd.model.ingest import Bookmark, Slice, Stamp
from sminerd.model.turns import Turn
from sminerd.paths import codex_dir


class Codex(Agent):
    name = "codex"
    title = "Codex"
    tools = calls.KINDS
    parser_version = 1

    def folders(self, roots: Sequence[str]) -> Sequence[str]:
        return [str(codex_dir() / folder) for folder in ("sessions", "archived_sessions")]

    def transcripts(self, folders: Sequence[str]) -> dict[str, Stamp]:
        return scan(folders, _is_rollout)

    def changed_by(self, file: str) -> dict[str, Stamp]:
        return stamps_of([file]) if _is_rollout(file) else {}

    def read(self, path: str, bookmark: Bookmark, redactor: Redactor) -> Slice:
        return self._read(path, bookmark, redactor, with_base=True)

    def is_session(self, path: str) -> bool:
        return "_" not in PurePath(path).name  # a rewind goes on in `…<session>_<other id>.jsonl`

    def resume_command(self, session: str) -> list[str]:
        return ["codex", "resume", session]

    def setup(self, disk: Disk) -> AgentSetup:
        from sminerd.agents.codex.setup import CodexSetup  # the idle daemon never needs its word lists

        return CodexSetup(disk)

    def _read(self, path: str, bookmark: Bookmark, redactor: Redactor, *, with_base: bool) -> Slice:
        def turns_of(rollout: str) -> list[Turn]:
            return self._turns_of(redactor, rollout) if with_base else []

        def start_parser(state: bytes, line_at: Callable[[int], bytes]) -> CodexParser:
            out = SessionWriter(self.title, self.tools, state, redactor)
            return CodexParser(out, _rollout_id(path), turns_of, line_at)

        return read_slice(path, bookmark, self.parser_version, start_parser, compressed=path.endswith(".zst"))

    def _turns_of(self, redactor: Redactor, rollout: str) -> list[Turn]:
        """Nothing if it is gone."""
        turns: list[Turn] = []
        found = scan(self.folders(()), lambda path: _is_rollout(path) and _rollout_id(path) == rollout)
        with suppress(OSError):
            for path in list(found)[:1]:
                read = None
                while read is None or read.stamp is None:
                    read = self._read(path, read.bookmark if read else Bookmark(), redactor, with_base=False)
                    turns += read.turns
        return turns


def _is_rollout(path: str) -> bool:
    return path.rpartition(os.sep)[2].startswith("rollout-") and path.endswith((".jsonl", ".jsonl.zst"))


def _rollout_id(path: str) -> str:
    """The UUID at the end of its name."""
    return path.removesuffix(".zst").removesuffix(".jsonl")[-36:]
