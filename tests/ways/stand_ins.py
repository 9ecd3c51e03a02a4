"""Stand-ins for what the ways talk to: Claude Code, a program that answers, and a local server."""

import json
import os
import shlex
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.answerer import Answerer

ROOT = Path(__file__).parents[2]


def correct_differently(history, times, padding=""):
    """So many corrections of one rule, in three sessions. No two have the same words, so each is sent."""
    sessions = [history.session() for _ in range(3)]
    for number in range(times):
        name = "".join("bcdfghjklm"[int(digit)] + "aeiou"[number % 5] for digit in str(number))
        sessions[number % 3].edit("api_test.go").says(f"No, don't use testify in {name}.{padding}").replies("Right.")


class Program:
    """A real executable. Each call is noted, and does the next thing in the script, or else answers well."""

    def __init__(self, folder, name):
        self.folder = folder
        self.path = folder / name
        folder.mkdir()
        run = shlex.join([sys.executable, "-m", __name__, str(folder), name])
        self.path.write_text(f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(ROOT))} exec {run} "$@"\n')
        self.path.chmod(0o755)
        self.script()

    def script(self, *acts, logged_in=True):
        """An act is None (answer well), "hang", or an exit code and what to print."""
        (self.folder / "script").write_text(json.dumps({"acts": acts, "logged_in": logged_in}))

    @property
    def calls(self):
        return [json.loads(path.read_text()) for path in sorted(self.folder.glob("call-*.json"))]


def _act(folder, name, arguments):
    script = json.loads((folder / "script").read_text())
    if arguments == ["auth", "status"]:
        print(json.dumps({"loggedIn": script["logged_in"]}))
        return 0 if script["logged_in"] else 1
    number = next(number for number in range(1_000) if _claims(folder / f"turn-{number}"))
    act, prompt = dict(enumerate(script["acts"])).get(number), sys.stdin.read()
    pids = [os.getpid(), *([subprocess.Popen(["sleep", "600"]).pid] if act == "hang" else [])]
    call = {"arguments": arguments, "prompt": prompt, "pids": pids, "env": dict(os.environ)}
    (folder / f"draft-{number}").write_text(json.dumps(call | {"files": [str(path) for path in Path().iterdir()]}))
    (folder / f"draft-{number}").rename(folder / f"call-{number:03}.json")
    if act == "hang":
        time.sleep(600)
    if act:
        print(act[1] if isinstance(act[1], str) else json.dumps(act[1]))
        return act[0]
    answer = Answerer()(prompt)
    fenced = f"Here it is:\n```json\n{json.dumps(answer)}\n```"
    print(json.dumps({"is_error": False, "structured_output": answer}) if name == "claude" else fenced)
    return 0


def _claims(path):
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


class LocalServer(ThreadingHTTPServer):
    """`pages` has the JSON for a path. `refuse` may give a status and a message for a chat request."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {"/v1/models": {"data": [{"id": "small"}, {"id": "nomic-embed-text"}]}}
        self.refuse = lambda request: None
        self.chats = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def reply(self, path, request):
        if path not in ("/api/chat", "/v1/chat/completions"):
            return (200, self.pages[path]) if path in self.pages else (404, {})
        if refusal := self.refuse(request):
            return refusal[0], {"error": refusal[1]}
        self.chats.append(request | {"path": path})
        answer = json.dumps(Answerer()(request["messages"][0]["content"]))
        choice = {"message": {"content": f"<think>Say {{}}?</think>{answer}"}}
        return 200, choice if path == "/api/chat" else {"choices": [choice]}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, reply = self.server.reply(self.path, json.loads(body or "{}"))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def do_POST(self):
        self.do_GET()


if __name__ == "__main__":
    sys.exit(_act(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
