"""Stores sessions as OpenCode does, so that a test reads as a story.

OpenCodeStore(home).session(repo).says("Add lodash.").runs("npm install lodash").says("no, we use pnpm")
"""

import json
import sqlite3
import time
from itertools import count

FILES, VERSION_1, VERSION_2 = LAYOUTS = ("files", "version 1", "version 2")
_SESSION = "(id PRIMARY KEY, parent_id, directory, version, permission, time_created, time_updated)"
_TABLES = {
    VERSION_1: f"""CREATE TABLE session {_SESSION};
        CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
        CREATE TABLE part (id PRIMARY KEY, message_id, data);""",
    VERSION_2: f"""CREATE TABLE session_v2 {_SESSION};
        CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_updated, data);""",
}


class OpenCodeStore:
    """It holds its database open, as a running OpenCode does, until `close`."""

    def __init__(self, home, layout=VERSION_1, name="opencode.db"):
        self.folder = home / ".local/share/opencode"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.path = self.folder / name
        self.clock = count(int(time.time() - 3_600) * 1000, 1000)
        self.db = sqlite3.connect(":memory:" if layout == FILES else self.path, isolation_level=None, timeout=0)
        self.db.execute("PRAGMA journal_mode = WAL")
        self.upgrade(layout)

    def upgrade(self, layout):
        self.layout = layout
        self.db.executescript(_TABLES.get(layout, ""))

    def close(self):
        self.db.close()

    def session(self, cwd, **options):
        return OpenCodeSession(self, str(cwd), **options)

    def put(self, table, *row):
        self.db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def write(self, name, data):
        path = self.folder / "storage" / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(data))


class OpenCodeSession:
    def __init__(self, store, cwd, *, parent=None, headless=False, name=None):
        self.store, self.cwd, self.headless, self.messages = store, cwd, headless, []
        now = next(store.clock)
        self.id = name or f"ses_{10**14 - now}"  # later sessions have lower ids
        rules = [{"permission": "question", "action": "deny"}] if headless and store.layout != VERSION_2 else None
        if store.layout == FILES:
            header = {"parentID": parent, "directory": cwd, "permission": rules, "time": {"created": now}}
            store.write(f"session/project/{self.id}", header)
        else:
            table, version = ("session", "1.19.5") if store.layout == VERSION_1 else ("session_v2", "2.2.5")
            store.put(table, self.id, parent, cwd, version, json.dumps(rules), now, now)

    def add(self, role, parts, **fields):
        now = next(self.store.clock)
        return self._store(role, parts, {"time": {"created": now, "completed": now}} | fields)

    def _store(self, role, parts, data):
        store, created, now = self.store, data["time"]["created"], next(self.store.clock)
        name = f"msg_{created}_{self.id}"
        self.messages.append((name, role, parts, data))
        if store.layout == VERSION_2:
            own = {"content": parts}
            if role == "user":
                own = {"text": parts[0]["text"]} | ({} if self.headless else {"agents": []})
            store.put("session_message", name, self.id, role, created, now, json.dumps(data | own))
        elif store.layout == VERSION_1:
            store.put("message", name, self.id, created, now, json.dumps(data | {"role": role}))
            for number, part in enumerate(parts):
                store.put("part", f"{name}_{number}", name, json.dumps(part))
        else:
            store.write(f"message/{self.id}/{name}", data | {"role": role})
            for number, part in enumerate(parts):
                store.write(f"part/{name}/prt_{number}", part)
        return self

    def says(self, text):
        return self.add("user", [{"type": "text", "text": text}, {"type": "text", "synthetic": True, "text": "<file>"}])

    def replies(self, text):
        return self.add("assistant", [{"type": "text", "text": text}])

    def calls(self, tool, arguments, state, **fields):
        names = ("name", "id") if self.store.layout == VERSION_2 else ("tool", "callID")
        part = {"type": "tool", names[0]: tool, names[1]: "call_0", "state": {"input": arguments} | state}
        return self.add("assistant", [part], **fields)

    def runs(self, command, code=0, output="ok"):
        state = {"status": "completed", "output": output, "metadata": {"exit": code}}
        return self.calls("bash", {"command": command}, state)

    def starts(self, command):
        return self.calls("bash", {"command": command}, {"status": "running"}, time={"created": next(self.store.clock)})

    def finishes(self, state, **fields):
        """Changes the last message in place."""
        _, role, [part], data = self.messages.pop()
        done = {"time": data["time"] | {"completed": next(self.store.clock)}}
        return self._store(role, [part | {"state": part["state"] | state}], data | done | fields)

    def errs(self, words, kind="tool.execution", **fields):
        error = {"type": kind, "message": words} if self.store.layout == VERSION_2 else words
        return self.finishes({"status": "error", "error": error}, **fields)

    def escapes(self):
        error = {"type": "aborted"} if self.store.layout == VERSION_2 else {"name": "MessageAbortedError"}
        return self.errs("Tool execution aborted", "aborted", error=error)

    def undoes(self, messages):
        for name, *_ in self.messages[-messages:]:
            if self.store.layout == FILES:
                (self.store.folder / f"storage/message/{self.id}/{name}.json").unlink()
            else:
                table = "message" if self.store.layout == VERSION_1 else "session_message"
                self.store.db.execute(f"DELETE FROM {table} WHERE id = ?", (name,))
        return self

    def copy(self, store=None, name=None):
        """A fork or, under the same name, what an upgrade makes."""
        other = (store or self.store).session(self.cwd, name=name)
        for _, role, parts, data in self.messages:
            other._store(role, parts, data)
        return other
