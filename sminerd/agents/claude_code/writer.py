"""Makes turns: gives each its id, scene and time, and redacts its text."""

from collections.abc import Callable
from functools import cache

from sminerd.agents.claude_code import state as states
from sminerd.agents.claude_code.hooks import BlockNotice
from sminerd.agents.claude_code.lines import Entry, decode_all
from sminerd.agents.errors import kept_error
from sminerd.agents.turn_parts import CONTEXT_LIMIT, NAME_LIMIT, PATH_LIMIT, seconds_of, short_hash
from sminerd.ingest.redact import Redactor
from sminerd.model.turns import MESSAGE_LIMIT, Channel, Scene, Turn, TurnKind
from sminerd.paths import is_within

_TASK_LIMIT = 40


class TurnWriter:
    def __init__(self, saved: bytes, redactor: Redactor, line_at: Callable[[int], bytes]) -> None:
        self._line_at = line_at
        self.state = states.load(saved)
        self.turns: list[Turn] = []
        self.redactor = redactor
        self.subagent = False
        self._said: str | None = None  # not yet redacted: most of Claude's texts are replaced before anyone needs them
        self._scenes: dict[tuple[str, str, str, str, bool, bool], Scene] = {}
        self.clean = cache(redactor.clean)  # the same paths and commands come again and again
        self._uuid = ""
        self.offset = 0
        self._count = 0
        self._previous_timestamp = ""

    def begin(self, line: Entry, offset: int) -> None:
        """Take note of where and when a line happened. What it leaves out is as on the line before."""
        state = self.state
        original = line.forked_from.message_uuid if line.forked_from else ""  # a fork's copies have fresh uuids
        self._uuid, self.offset, self._count = original or line.uuid or "", offset, 0
        self.subagent = bool(line.is_sidechain)
        if line.session_id:
            state.session = line.session_id[:NAME_LIMIT]
        if line.timestamp and line.type != "queue-operation":
            self._previous_timestamp = state.timestamp
            state.timestamp = line.timestamp[:NAME_LIMIT]
        state.hosted = state.hosted or (line.entrypoint or "").startswith("sdk-")
        if line.git_branch is not None:
            state.branch = line.git_branch
        if line.cwd and line.cwd != state.cwd:
            self._move_to(line.cwd[:PATH_LIMIT].replace("\x00", ""))

    def lines_at(self, offset: int) -> list[Entry]:
        """An earlier line of the file, read again."""
        return [line for line in decode_all(self._line_at(offset)) if line]

    def _move_to(self, cwd: str) -> None:
        if not is_within(cwd, self.state.cwd) and not is_within(self.state.cwd, cwd):
            self.claude_said("")  # it may have been said in a repository that is excluded
            self.state.task = ""
        self.state.cwd, self.state.off_limits = cwd, False
        self.state.origin = self.state.origin or cwd

    def add(self, kind: TurnKind, text: str = "", name: str = "", detail: str = "", ref: str = "") -> None:
        """Add a turn. `name` is a tool's, a hook's or the like; the other texts are redacted here."""
        self._append(
            kind,
            text and self.clean(text),
            str(name)[:NAME_LIMIT],
            detail and self.clean(detail),
            ref,
            self.state.timestamp,
        )

    def add_error(self, kind: TurnKind, output: str, fault: str, code: str, call: str) -> None:
        self._append(kind, kept_error(output, self.redactor), str(fault), code, call, self.state.timestamp)

    def add_block(self, block: BlockNotice, call: str = "") -> None:
        """A Stop hook that hands Claude the person's own task again drives a loop, and objects to nothing."""
        if not (block.hook == "Stop" and self.state.task and self.clean(block.reason).startswith(self.state.task)):
            self.add(TurnKind.BLOCK, block.reason, block.hook, block.script, call)

    def add_message(
        self, words: str, channel: Channel, parent: str = "", timestamp: str = "", *, starts_command: bool = False
    ) -> None:
        state = self.state
        words = self.redactor.clean(words, MESSAGE_LIMIT)
        if starts_command:
            state.task = words.partition(" --")[0].strip("\"'")[:_TASK_LIMIT]
        elif state.command:
            state.note_message(seconds_of(state.timestamp) - seconds_of(self._previous_timestamp or state.timestamp))
        self._append(TurnKind.MESSAGE, words, channel.value, self._clean_said(), parent, timestamp or state.timestamp)
        state.replied, state.said = False, ""

    def claude_said(self, text: str) -> None:
        self._said = text

    def save(self) -> bytes:
        self._clean_said()
        self.state.branch = self.redactor.clean(self.state.branch, NAME_LIMIT)
        return states.save(self.state)

    def _clean_said(self) -> str:
        if self._said is not None:
            self.state.said, self._said = self.redactor.clean_end(self._said.rstrip(), CONTEXT_LIMIT), None
        return self.state.said

    def _append(self, kind: TurnKind, text: str, name: str, detail: str, ref: str, timestamp: str) -> None:
        # A line's turns are told apart by their content, not by their number, which depends on the lines before it.
        source = self._uuid or f"{timestamp} {text}"
        if kind is TurnKind.MESSAGE:
            identity = f"{source} {self._count}" if self._count else source
            self._count += 1
        else:
            identity = f"{source} {kind!s} {ref or text}" + (name if kind is TurnKind.MANNER else "")
        turn = Turn(
            short_hash(identity),
            kind,
            self._scene(),
            timestamp,
            seconds_of(timestamp),
            text,
            name,
            detail,
            short_hash(ref) if ref else 0,
            self.offset,
        )
        self.turns.append(turn)

    def _scene(self) -> Scene:
        state = self.state
        key = (state.session or state.stream, state.cwd, state.branch, state.command, self.subagent, state.hosted)
        if (scene := self._scenes.get(key)) is None:
            branch = self.redactor.clean(state.branch, NAME_LIMIT)
            scene = Scene(key[0], state.cwd, branch, state.command, self.subagent, hosted=state.hosted)
            self._scenes[key] = scene
        return scene
