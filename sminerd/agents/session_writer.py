"""Makes turns of what a parser finds: "the person typed this", "that call failed".

It gives each turn its id, scene and time, and redacts its text. Ids come from the `key` or `call` that the parser
gives, so whatever is told twice, as in a copy of a session, is stored once.
"""

import posixpath
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from zlib import crc32

from sminerd.agents import session_state
from sminerd.agents.errors import kept_error
from sminerd.agents.session_state import OpenCall, latest, put_latest
from sminerd.agents.turn_parts import CONTEXT_LIMIT, NAME_LIMIT, PATH_LIMIT, seconds_of, short_hash
from sminerd.ingest.redact import Redactor
from sminerd.model.actions import EDITING, ActionKind
from sminerd.model.turns import MESSAGE_LIMIT, Channel, Manner, Scene, Turn, TurnKind
from sminerd.paths import is_within

_MAX_UNKNOWN_TYPES = 50


class SessionWriter:
    def __init__(self, title: str, tools: Mapping[str, ActionKind], saved: bytes, redactor: Redactor) -> None:
        self._title = title
        self._tools = tools
        self._redactor = redactor
        self._said: str | None = None  # not yet redacted: most of the agent's texts are replaced before they are needed
        self.state = session_state.load(saved)
        self.turns: list[Turn] = []
        self.unknown_types: Counter[str] = Counter()
        # The parser sets these two before it tells of a record.
        self.timestamp = ""
        self.offset = 0

    def save(self) -> bytes:
        self._clean_said()
        return session_state.save(self.state)

    def unknown(self, name: str) -> None:
        """Note a kind of record that the parser doesn't know, for Parser notes and `doctor`."""
        name = f"{self._title}: {self._redactor.clean(name, 60)}"
        crowded = name not in self.unknown_types and len(self.unknown_types) >= _MAX_UNKNOWN_TYPES
        self.unknown_types["(others)" if crowded else name] += 1

    def starts(self, session: str, parent: str = "", branch: str = "") -> None:
        """`parent` is the session whose subagent this is."""
        state, session, parent = self.state, session[:NAME_LIMIT], parent[:NAME_LIMIT]
        state.session, state.subagent = parent or session, bool(parent)
        state.stream = f"{parent}/{session}" if parent else session
        state.branch = self._redactor.clean(branch, NAME_LIMIT)

    def works_in(self, cwd: str) -> None:
        state, cwd = self.state, cwd[:PATH_LIMIT]
        if not cwd:
            return
        if not is_within(cwd, state.cwd) and not is_within(state.cwd, cwd):
            self._said, state.branch = "", ""  # they may be an excluded repository's
        state.cwd, state.origin = cwd, state.origin or cwd

    def prompted(self, key: str, words: str, *, skill: str = "", after: str = "") -> None:
        """A message that starts the agent. Two that come `after` the same record are a rewind; see `takes_back`."""
        state = self.state
        is_scripts, state.opened = state.scripted and not state.opened, True
        state.command = self._redactor.clean(skill, NAME_LIMIT)
        state.open_calls = {}
        if not is_scripts:
            earlier = state.prompts[-1] if state.prompts else short_hash(state.stream)
            self.typed(key, words, Channel.PROMPT, short_hash(after) if after else earlier)
        state.prompts = latest(state.prompts, message_id(key))

    def takes_back(self, count: int) -> None:
        """The person has rewound past this many prompts, so the next stands in the place of the earliest of them."""
        self.state.prompts = self.state.prompts[: max(len(self.state.prompts) - count, 0)]

    def typed(self, key: str, words: str, channel: Channel, ref: int = 0) -> None:
        state = self.state
        if (words := words.strip()) and not state.subagent:  # a subagent's prompts come from another agent
            words = self._redactor.clean(words, MESSAGE_LIMIT)
            self._add(TurnKind.MESSAGE, key, words, channel.value, self._clean_said(), ref)
            state.replied, state.calling, state.said = False, False, ""

    def ran_command(self, key: str, name: str) -> None:
        """The person ran one of the client's own commands, or with SHELL_ESCAPE a command line."""
        self._add(TurnKind.COMMAND, key, name=self._redactor.clean(name, NAME_LIMIT))

    def said(self, key: str, text: str) -> None:
        if self.state.subagent or not (text := text.strip()):
            return
        self._said, self.state.calling = text, False
        if not self.state.replied:
            self.state.replied = True
            self._add(TurnKind.REPLY, key, self._redactor.clean(text, CONTEXT_LIMIT))

    def interrupted(self, key: str) -> None:
        self._add(TurnKind.INTERRUPT, key, name="call" if self.state.calling else "text")

    def called(
        self, call: str, tool: str, targets: Sequence[str], *, whole: str, cwd: str = "", options: Iterable[str] = ()
    ) -> None:
        """A patch has a target for each file. `whole` is all that the call does, with the text that it writes."""
        state, tool, kind = self.state, tool[:NAME_LIMIT], self._tools.get(tool, ActionKind.OTHER)
        cwd = self._absolute(cwd[:PATH_LIMIT], state.cwd) if state.cwd else ""
        checksum = _checksum(f"{tool} {whole}")
        put_latest(state.open_calls, call, OpenCall(tool, cwd, checksum, list(map(_checksum, options))))
        state.calling = True
        for number, target in enumerate(targets or [""]):
            target = self._redactor.clean(self._absolute(target, cwd or state.cwd) if kind in EDITING else target)
            self._add(TurnKind.CALL, f"{call} {number}", target, tool, kind.value, short_hash(call), cwd)
        if checksum in state.blocked:
            state.blocked = [other for other in state.blocked if other != checksum]
            self._about(call, TurnKind.RESENT)

    def runs_as(self, call: str, manner: Manner) -> None:
        self._about(call, TurnKind.MANNER, name=manner.value)

    def is_open(self, call: str) -> bool:
        return call in self.state.open_calls

    def tool_of(self, call: str) -> str:
        return self.state.open_calls[call].tool if self.is_open(call) else ""

    # The outcomes. A call has one: the first that is told.

    def ended(self, call: str) -> None:
        """It went well, or was cut short by an interrupt."""
        self.state.open_calls.pop(call, None)

    def failed(self, call: str, output: str, code: str = "", fault: str = "") -> None:
        self._about(call, TurnKind.FAILURE, kept_error(output, self._redactor), str(fault), code)
        self.ended(call)

    def denied(self, call: str, output: str = "", fault: str = "") -> None:
        """It never ran, and no person or hook refused it."""
        self._about(call, TurnKind.DENIAL, kept_error(output, self._redactor) if fault else "", str(fault))
        self.ended(call)

    def refused(self, call: str, feedback: str = "") -> None:
        if self.is_open(call):
            self._about(call, TurnKind.REJECTION)
            self.typed(f"feedback {call}", feedback, Channel.REJECTION)
            self.ended(call)

    def blocked(self, call: str, reason: str) -> None:
        if self.is_open(call):
            self._about(call, TurnKind.BLOCK, self._redactor.clean(reason.strip()), "PreToolUse")
            self.state.blocked = latest(self.state.blocked, self.state.open_calls[call].checksum)
            self.ended(call)

    def answered(self, call: str, answers: Iterable[str]) -> None:
        """Keeps the answers to the agent's question that the person wrote, rather than picked."""
        if self.is_open(call):
            options = self.state.open_calls[call].options
            own = (answer for answer in answers if _checksum(answer) not in options)
            self.typed(f"answer {call}", "\n".join(own), Channel.ANSWER)
            self.ended(call)

    def _about(self, call: str, kind: TurnKind, text: str = "", name: str = "", detail: str = "") -> None:
        if self.is_open(call):
            self._add(kind, f"{call} {name}", text, name, detail, short_hash(call), self.state.open_calls[call].cwd)

    def _add(
        self, kind: TurnKind, key: str, text: str = "", name: str = "", detail: str = "", ref: int = 0, cwd: str = ""
    ) -> None:
        state, timestamp = self.state, self.timestamp[:NAME_LIMIT]
        if state.cwd:
            branch = state.branch if is_within(cwd or state.cwd, state.cwd) else ""
            scene = Scene(state.session, cwd or state.cwd, branch, state.command, state.subagent, hosted=state.hosted)
            turn_id, time = short_hash(f"{kind.value} {key}"), seconds_of(timestamp)
            self.turns.append(Turn(turn_id, kind, scene, timestamp, time, text, name, detail, ref, self.offset))

    def _clean_said(self) -> str:
        if self._said is not None:
            self.state.said = self._redactor.clean_end(self._said, CONTEXT_LIMIT) if self.state.cwd else ""
            self._said = None
        return self.state.said

    @staticmethod
    def _absolute(path: str, folder: str) -> str:
        """A path that was recorded on Windows is left as it is."""
        return posixpath.normpath(posixpath.join(folder, path)) if path and folder.startswith("/") else path


def message_id(key: str) -> int:
    return short_hash(f"{TurnKind.MESSAGE.value} {key}")


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))
