"""Writes transcripts as Claude Code does, so that a test reads as a story.

history.session().bash("npm install").says("no, we use pnpm")
"""

import json
import random
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

REJECTED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, "
    "the new_string was NOT written to the file)."
)
IDS = random.Random(0)  # seeded afresh for each test, so that a failure can be repeated


def new_id():
    return str(uuid.UUID(int=IDS.getrandbits(128), version=4))


class Session:
    """Each step appends whole lines to the file at once, and gives the session back."""

    def __init__(self, root, cwd, *, start=None, name=None, **fields):
        """`fields` go on every line, as `entrypoint="sdk-cli"` or `gitBranch="main"`."""
        self.id = name or new_id()
        self.cwd = str(cwd)
        self.path = Path(root) / "".join(c if c.isalnum() else "-" for c in self.cwd)[-100:] / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.fields = {"isSidechain": False, "entrypoint": "cli", "version": "2.1.358", "gitBranch": "work"} | fields
        self.clock = start or datetime.now(UTC) - timedelta(hours=1)
        self.parent = None
        self.last_call = None

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data if isinstance(data, bytes) else json.dumps(data).encode() + b"\n")
        return self

    def line(self, kind, **fields):
        self.clock += timedelta(seconds=1)
        timestamp = self.clock.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        own = {"parentUuid": self.parent, "type": kind, "uuid": new_id(), "timestamp": timestamp}
        self.parent = own["uuid"]
        return self.raw(own | {"sessionId": self.id, "cwd": self.cwd} | self.fields | fields)

    def says(self, text, **fields):
        """The person types, or the client writes as if they had."""
        return self.line("user", message={"role": "user", "content": text}, **fields)

    def replies(self, text):
        return self._assistant({"type": "text", "text": text})

    def _assistant(self, block):
        return self.line("assistant", message={"role": "assistant", "model": "claude", "content": [block]})

    def calls(self, tool, **arguments):
        """A call whose result has not come."""
        self.last_call = f"toolu_{new_id()}"
        return self._assistant({"type": "tool_use", "id": self.last_call, "name": tool, "input": arguments})

    def result(self, content, *, error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": self.last_call, "content": content, "is_error": error}
        return self.says([block], **fields)

    def bash(self, command, output="ok"):
        return self.calls("Bash", command=command).result(output, toolUseResult={"stdout": output, "stderr": ""})

    def fails(self, command, error="boom"):
        return self.calls("Bash", command=command).result(f"Exit code 1\n{error}", error=True)

    def edit(self, path, old="a", new="b", original="a"):
        path = str(Path(self.cwd, path))
        outcome = {"filePath": path, "oldString": old, "newString": new, "originalFile": original}
        return self.calls("Edit", file_path=path, old_string=old, new_string=new).result("ok", toolUseResult=outcome)

    def write(self, path, content):
        path = str(Path(self.cwd, path))
        outcome = {"type": "create", "filePath": path, "content": content}
        return self.calls("Write", file_path=path, content=content).result("ok", toolUseResult=outcome)

    def read(self, path, content):
        path, lines = str(Path(self.cwd, path)), content.count("\n") + 1
        file = {"filePath": path, "content": content, "numLines": lines, "startLine": 1, "totalLines": lines}
        return self.calls("Read", file_path=path).result(content, toolUseResult={"type": "text", "file": file})

    def rejects(self, feedback=""):
        """The person refuses the call that has no result yet."""
        if feedback:
            return self.result(f"{REJECTED} To tell you how to proceed, the user said:\n{feedback}", error=True)
        return self.result(f"{REJECTED} STOP what you are doing.", error=True).escapes(" for tool use")

    def escapes(self, during=""):
        return self.says([{"type": "text", "text": f"[Request interrupted by user{during}]"}])

    def blocked(self, reason, script="", tool="Bash"):
        """A PreToolUse hook denies the call that has no result yet."""
        named = f'["$CLAUDE_PROJECT_DIR"/.claude/hooks/{script}]: ' if script else ""
        return self.result(f"PreToolUse:{tool} hook error: {named}{reason}", error=True)

    def attaches(self, kind, **fields):
        return self.line("attachment", attachment={"type": kind, **fields})

    def runs(self, command, arguments=""):
        """The person runs a slash command."""
        text = f"<command-message>{command}</command-message>\n<command-name>/{command}</command-name>"
        return self.says(f"{text}\n<command-args>{arguments}</command-args>" if arguments else text)

    def rewinds_to(self, parent):
        self.parent = parent
        return self


class History:
    """A folder of transcripts."""

    def __init__(self, root, cwd):
        self.root = Path(root)
        self.cwd = cwd
        self.root.mkdir(parents=True, exist_ok=True)

    def session(self, cwd=None, *, days_ago=None, opening="Let's get started.", **options):
        start = None if days_ago is None else datetime.now(UTC) - timedelta(days=days_ago)
        session = Session(self.root, cwd or self.cwd, start=start, **options)
        return session.says(opening) if opening else session

    def correct(self, times=3, words="No, don't use testify. We use table-driven tests.", **options):
        """The same correction of an edit, in several sessions."""
        return [self.session(**options).edit("api_test.go").says(words).replies("You're right.") for _ in range(times)]
