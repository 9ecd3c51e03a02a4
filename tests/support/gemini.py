"""Writes sessions as Gemini CLI does, so that a test reads as a story.

Chat(home, repo).says("Add lodash.").runs("npm install lodash").says("no, we use pnpm")
"""

import json
from datetime import UTC, datetime, timedelta

from tests.support.transcripts import new_id


class Chat:
    def __init__(self, home, cwd, *, document=False, headless=False, parent=""):
        """`document` is the older format, which rewrites one JSON object."""
        self.id, self.document, self.headless = new_id(), document, headless
        self.project = home / ".gemini/tmp/shop"
        self.path = self.project / "chats" / parent / f"session-{self.id}.{'json' if document else 'jsonl'}"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        (self.project / ".project_root").write_text(str(cwd))
        self.clock = datetime.now(UTC) - timedelta(hours=1)
        self.header = {"sessionId": self.id, "kind": "subagent" if parent else "main"}
        self.messages, self.last = {}, {}
        self.raw(self.header).message("user", "<session_context>\nNever use yarn.")

    def raw(self, record):
        if self.document:
            self.path.write_text(json.dumps(self.header | {"messages": list(self.messages.values())}, indent=2))
        else:
            with self.path.open("a") as file:
                print(json.dumps(record), file=file)
        return self

    def _put(self, message):
        self.last = self.messages[message["id"]] = message
        return self.raw(message)

    def message(self, kind, content, **fields):
        self.clock += timedelta(seconds=1)
        return self._put(
            {"id": new_id(), "timestamp": self.clock.isoformat(), "type": kind, "content": content} | fields
        )

    def says(self, text):
        log = self.project / "logs.json"
        if not self.headless:
            log.write_text(json.dumps([*(json.loads(log.read_text()) if log.exists() else ()), {"message": text}]))
        return self.message("user", [{"text": text}])

    def replies(self, text):
        return self.message("gemini", text)

    def starts(self, command):
        call = {"id": new_id(), "name": "run_shell_command", "args": {"command": command}, "status": "scheduled"}
        return self.replies("On it.")._put(self.last | {"toolCalls": [call]})

    def ends(self, status, **response):
        result = [{"functionResponse": {"response": response}}]
        self._put(self.last | {"toolCalls": [self.last["toolCalls"][0] | {"status": status, "result": result}]})
        return self.message("user", result)

    def runs(self, command, code=0, output="ok"):
        lines = [f"Output: {output}", *([f"Exit Code: {code}"] if code else []), "Process Group PGID: 7"]
        return self.starts(command).ends(
            "success", output="\n".join(["<untrusted_context>", *lines, "</untrusted_context>"])
        )

    def cancels(self):
        return self.message("info", "Request cancelled.")

    def rewinds_to(self, message):
        return self.raw({"$rewindTo": message["id"]})
