"""Writes sessions as Codex does, so that a test reads as a story.

Rollout(home, repo).says("Add lodash.").runs("npm install lodash").says("no, we use pnpm")
"""

import json
from datetime import UTC, datetime, timedelta

from tests.support.transcripts import new_id

CODE_MODE, DIRECT, LEGACY = STYLES = ("code mode", "direct", "legacy")


def patch_of(path):
    return f"*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch\n"


class Rollout:
    """Each step appends whole lines to the file at once, and gives the rollout back."""

    def __init__(self, home, cwd, style=CODE_MODE, *, start=None, **header):
        self.home, self.cwd, self.style = home, str(cwd), style
        self.clock = start or datetime.now(UTC) - timedelta(hours=1)
        own = self._timed_id()
        self.id = header.get("id", own)
        name = own if self.id == own else f"{self.id}_{own}"
        self.path = home / ".codex/sessions/2026/03/01" / f"rollout-2026-03-01T09-00-00-{name}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.count, self.turn, self.call, self.turn_offsets = 0, "", "", []
        usual = {"id": self.id, "cwd": self.cwd, "source": "cli", "originator": "codex-tui", "git": {"branch": "work"}}
        self.line("session_meta", usual | ({} if style == LEGACY else {"history_mode": "paginated"}) | header)

    def _timed_id(self):
        time = f"{int(self.clock.timestamp() * 1000):012x}"
        return f"{time[:8]}-{time[8:]}-7{new_id()[15:]}"

    def line(self, kind, payload):
        self.clock += timedelta(seconds=1)
        line = {"timestamp": self.clock.isoformat(timespec="milliseconds"), "type": kind, "payload": payload}
        with self.path.open("a") as file:
            print(json.dumps(line | ({} if self.style == LEGACY else {"ordinal": self.count})), file=file)
        self.count += 1
        return self

    def event(self, kind, **fields):
        return self.line("event_msg", {"type": kind, **fields})

    def item(self, kind, turn=None, **fields):
        return self.event("item_completed", turn_id=turn or self.turn, item={"type": kind, "id": new_id(), **fields})

    def for_the_model(self, kind, **fields):
        return self.line("response_item", {"type": kind, **fields})

    def says(self, text):
        self.turn = self._timed_id()
        self.turn_offsets.append(self.path.stat().st_size)
        self.event("task_started", turn_id=self.turn).line("turn_context", {"cwd": self.cwd})
        self.for_the_model("message", role="user", content=[{"text": "# AGENTS.md instructions\nNo, never use yarn."}])
        return self.adds(text)

    def adds(self, text):
        """The person types while Codex works."""
        if self.style == LEGACY:
            return self.event("user_message", message=text)
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def replies(self, text):
        if self.style == LEGACY:
            return self.event("agent_message", message=text)
        return self.item("AgentMessage", content=[{"type": "Text", "text": text}])

    def calls(self, tool, arguments):
        """A call whose output has not come."""
        self.call = f"call_{new_id()}"
        if self.style == CODE_MODE:
            return self.script(f"text(await tools.{tool}({json.dumps(arguments)}));")
        if isinstance(arguments, str):
            return self.for_the_model("custom_tool_call", name=tool, call_id=self.call, input=arguments)
        return self.for_the_model("function_call", name=tool, call_id=self.call, arguments=json.dumps(arguments))

    def script(self, source):
        self.call = f"call_{new_id()}"
        return self.for_the_model("custom_tool_call", name="exec", call_id=self.call, input=source)

    def starts(self, command, **arguments):
        return self.calls("exec_command", {"cmd": command, **arguments})

    def output(self, text):
        return self.for_the_model("function_call_output", call_id=self.call, output=text)

    def error(self, text):
        return self.output(f"Script failed\nOutput:\n\nScript error:\n{text}" if self.style == CODE_MODE else text)

    def ran(self, command, code=0, output="", **fields):
        """The item of a command."""
        fields = {"cwd": f"file://{self.cwd}"} | ({"id": self.call} if self.style == DIRECT else {}) | fields
        argv = ["/bin/bash", "-lc", command]
        return self.item("CommandExecution", command=argv, exit_code=code, aggregated_output=output, **fields)

    def runs(self, command, code=0, output="ok"):
        self.starts(command)
        if self.style != LEGACY:
            self.ran(command, code, output)
        direct = f"Wall time: 0 seconds\nProcess exited with code {code}\nOutput:\n{output}"
        return self.output("Script completed\nOutput:\n" if self.style == CODE_MODE else direct)

    def edits(self, path):
        self.calls("apply_patch", patch_of(path))
        if self.style != LEGACY:
            call = self.call if self.style == DIRECT else new_id()
            self.item("FileChange", id=call, changes={f"{self.cwd}/{path}": {"type": "update"}}, status="completed")
        return self.output("Script completed" if self.style == CODE_MODE else "Success.")

    def blocked(self, reason):
        ending = ". Command: whatever it was" if self.style == LEGACY else ""
        return self.error(f"Command blocked by PreToolUse hook: {reason}{ending}")

    def escapes(self):
        return self.output("aborted by user after 2.0s").event("turn_aborted", reason="interrupted")

    def _next(self, **header):
        return Rollout(self.home, self.cwd, self.style, start=self.clock + timedelta(days=0.01), **header)

    def fork(self):
        if self.style != LEGACY:
            base = {"thread_id": self.id, "end_byte_offset": self.path.stat().st_size}
            return self._next(forked_from_id=self.id, history_base=base)
        fork = self._next(forked_from_id=self.id)
        for line in map(json.loads, self.path.read_text().splitlines()):
            fork.line(line["type"], line["payload"])
        return fork

    def rewinds(self):
        """Takes back the last prompt."""
        if self.style == LEGACY:
            return self.event("thread_rolled_back", num_turns=1)
        return self._next(id=self.id, history_base={"thread_id": self.id, "end_byte_offset": self.turn_offsets[-1]})
