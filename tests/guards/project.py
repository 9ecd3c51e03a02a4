"""A real repository with a guard installed, which is run as Claude Code runs it: the registered command, in a shell."""

import json
import os
import subprocess
import sys
from pathlib import Path

from sminerctl.apply import apply
from sminerd.adopt.plan import plan
from sminerd.agents.claude_code.setup import ClaudeSetup
from sminerd.guards.install import installation
from sminerd.instructions.disk import Disk
from sminerd.model.remedies import Audience, Proposal, RegisterHook, RemedyKind


def install(guard, repo, claude, scope=None, **options):
    made = installation("f1", guard, ClaudeSetup(Disk(), claude), str(repo), scope, **options)
    changes = plan({"f1": Proposal(RemedyKind.HOOK, guard.reason, edits=made.edits, repo=str(repo))}).changes
    apply(changes, claude.parent / "backups")
    return made


class Project:
    def __init__(self, folder):
        self.root, self.transcript = folder / "my repo", folder / "session.jsonl"
        (self.root / "sub dir").mkdir(parents=True)
        self.write("app.py")
        self.git("init -q -b main", "add .", "-c user.name=A -c user.email=a@example.com commit -q -m first")
        self.claude = folder / "it's $HOME"
        self.env = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HOME": str(folder),
            "CLAUDE_CONFIG_DIR": str(self.claude),
            "CLAUDE_PROJECT_DIR": str(self.root),
        }

    def git(self, *commands):
        for command in commands:
            subprocess.run(["git", *command.split()], cwd=self.root, check=True, capture_output=True)

    def write(self, name, content="x"):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(content)

    def install(self, guard, scope=Audience.ME, everywhere=False, **options):
        made = install(guard, "" if everywhere else self.root, self.claude, scope, **options)
        self.hooks = [edit for edit in made.edits if isinstance(edit, RegisterHook)]
        self.hook = self.hooks[0]
        (self.script,) = (self.claude if everywhere else self.root).rglob("guard.py")
        self.data = self.script.with_name("f1.json")
        return self

    def commit(self):
        self.git("add .", "-c user.name=A -c user.email=a@example.com commit -q -m more")

    def run(self, stdin, cwd=""):
        command = self.hook.entry["hooks"][0]["command"]
        done = subprocess.run(
            ["/bin/sh", "-c", command], input=stdin, cwd=self.root / cwd, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0
        return json.loads(done.stdout or "{}")

    def send(self, cwd="", **event):
        return self.run(
            json.dumps({"cwd": str(self.root / cwd), "transcript_path": str(self.transcript), **event}), cwd
        )

    def answer(self, tool, cwd="", **given):
        assert tool in self.hook.entry["matcher"].split("|")
        return self.send(cwd, hook_event_name="PreToolUse", tool_name=tool, tool_input=given).get("hookSpecificOutput")

    def bash(self, line, cwd=""):
        return self.answer("Bash", cwd, command=line)

    def edit(self, path):
        return self.answer("Edit", file_path=str(self.root / path))

    def stop(self, active=False):
        return self.send(hook_event_name="Stop", stop_hook_active=active)

    def log(self, entry):
        with self.transcript.open("a") as file:
            print(json.dumps(entry), file=file)

    def called(self, tool, **given):
        self.log(
            {
                "type": "assistant",
                "message": {"content": [{"type": "tool_use", "id": "t", "name": tool, "input": given}]},
            }
        )

    def edited(self, path):
        self.called("Edit", file_path=str(self.root / path))

    def ran(self, line):
        self.called("Bash", command=line)
