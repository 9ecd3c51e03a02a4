"""Claude Code keeps each session as a file of JSON lines, which only grows."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePath

from sminerd.agents.agent import Agent
from sminerd.agents.claude_code import prompt_history, tools
from sminerd.agents.claude_code import state as states
from sminerd.agents.claude_code.parser import Parser
from sminerd.agents.claude_code.queued_sessions import queued_transcripts
from sminerd.agents.setup import AgentSetup
from sminerd.ingest.redact import Redactor
from sminerd.ingest.scan import has_suffix, scan, stamps_of
from sminerd.ingest.tail import read_slice
from sminerd.instructions.disk import Disk
from sminerd.model.ingest import Bookmark, Slice, Stamp
from sminerd.model.skips import Stage
from sminerd.paths import claude_dir
from sminerd.skips import skipping

_is_transcript = partial(has_suffix, ".jsonl")


class ClaudeCode(Agent):
    name = "claude-code"
    title = "Claude Code"
    tools = tools.KINDS
    parser_version = 3

    def folders(self, roots: Sequence[str]) -> Sequence[str]:
        return roots

    def transcripts(self, folders: Sequence[str]) -> dict[str, Stamp]:
        found = scan(folders, _is_transcript)
        if os.path.realpath(claude_dir() / "projects") in map(os.path.realpath, folders):
            transcribed = {path.rpartition(os.sep)[2].removesuffix(".jsonl") for path in found}
            with skipping(Stage.SCAN, prompt_history.NAME):
                found |= prompt_history.sessions(str(claude_dir() / prompt_history.NAME), transcribed)
        return found

    def transcripts_elsewhere(self) -> dict[str, Stamp]:
        return stamps_of(filter(_is_transcript, queued_transcripts(claude_dir())))

    def changed_by(self, file: str) -> dict[str, Stamp]:
        return stamps_of([file]) if _is_transcript(file) else {}

    def read(self, path: str, bookmark: Bookmark, redactor: Redactor) -> Slice:
        if prompt_history.holds(path):
            return prompt_history.read(path, bookmark, self.parser_version, redactor)
        return read_slice(path, bookmark, self.parser_version, partial(Parser, path, redactor))

    def without_text(self, state: bytes, is_excluded: Callable[[str], bool]) -> bytes:
        return states.without_text(state, is_excluded)

    def redacted_again(self, state: bytes, clean: Callable[[str], str]) -> bytes:
        return states.redacted_again(state, clean)

    def is_session(self, path: str) -> bool:
        return not PurePath(path).name.startswith("agent-")

    def resume_command(self, session: str) -> list[str]:
        return ["claude", "--resume", session]

    def setup(self, disk: Disk) -> AgentSetup:
        from sminerd.agents.claude_code.setup import ClaudeSetup  # the idle daemon never needs its word lists

        return ClaudeSetup(disk, claude_dir())
