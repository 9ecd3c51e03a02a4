"""Runs a guard as the agent would, on a call that it should stop and on one that it should pass.

The calls are only described to the guard, and never made.
"""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from sminerctl.doctor.guard_agents import GEMINI
from sminerctl.doctor.guard_files import HookEntry
from sminerctl.render.clean import one_line
from sminerd.model.guards import Guard

_SECONDS = 20  # far more than a guard needs, since the machine may be busy
_SOURCE_FILE = "src/trial.py"


class TrialCall(Struct, frozen=True):
    """A command, an edit, or with neither the agent's stopping; and the state that the guard is to assume."""

    command: str = ""
    edited: str = ""
    branch: str = ""
    changed: tuple[str, ...] = ()

    def __str__(self) -> str:
        call = f"`{self.command}`" if self.command else f"an edit of {self.edited}" if self.edited else "a stop"
        return one_line(f"{call} on {self.branch}" if self.branch else call, 120)


def python_fault(folder: Path) -> str:
    """What is wrong with the `python3` that a hook gets there, where a version manager may choose it."""
    check = "import json, sys; print('sound' if sys.version_info >= (3, 9) else 'it is older than 3.9')"
    said, error = _run(f'python3 -I -S -c "{check}"', "", folder, folder)
    return "" if said == "sound" else error or said or "it prints nothing"


def trial_fault(guard: Guard, entry: HookEntry, folder: Path) -> str:
    """What a guard gets wrong when this entry runs it; empty if nothing."""
    to_stop, to_pass = _calls(guard)
    spoke, error = _speaks(entry, to_stop, folder)
    if not spoke:
        return f"is silent on {to_stop}" + (f" ({error})" if error else "")
    return f"also speaks on {to_pass}" if _speaks(entry, to_pass, folder)[0] else ""


def _calls(guard: Guard) -> tuple[TrialCall, TrialCall]:
    words = [word.partition("|")[0].replace("*", "x") for word in "".join(guard.commands[:1]).split()]
    call = TrialCall(command=" ".join([*words, "x"])) if words else TrialCall(edited=_SOURCE_FILE)
    if guard.kind == "path" and guard.paths:
        protected, other = guard.paths[0].replace("*", "x").strip("/"), "sminer-trial"
        if words:
            return TrialCall(" ".join([*words, f"'{protected}'"])), TrialCall(" ".join([*words, other]))
        return TrialCall(edited=protected), TrialCall(edited=other)
    if guard.kind == "branch" and guard.branches:
        return replace(call, branch=guard.branches[0]), replace(call, branch="sminer-trial")
    if guard.kind == "reminder":
        return TrialCall(call.command, changed=(_SOURCE_FILE,)), TrialCall(call.command)
    if guard.kind == "flag" and guard.flags:
        return call, TrialCall(f"{call.command} {guard.flags[0]}")
    return call, TrialCall("true")


def _speaks(entry: HookEntry, call: TrialCall, folder: Path) -> tuple[bool, str]:
    agent = entry.agent
    tool = agent.shell_tool if call.command else agent.edit_tool if call.edited else ""
    edit = {agent.edit_field: agent.edit_value.format(folder / call.edited)}
    event: dict[str, Any] = {
        "hook_event_name": entry.event,
        "cwd": str(folder),
        "tool_name": tool,
        "tool_input": {"command": call.command} if call.command else edit,
        "sminer_trial": {"branch": call.branch, "changed": call.changed},
    }
    if entry.event not in (agent.call_events if tool else ("Stop",)) or (tool and not _matches(entry.matcher, tool)):
        return False, f"its entry in {entry.settings} doesn't cover such a call"
    # A personal entry has to work in a session that starts below the top, so it is tried as in one.
    started_in = folder if entry.is_shared or not entry.guard.project else entry.guard.script.parent
    if agent is GEMINI:
        event["cwd"] = str(started_in)
        event["tool_input"]["dir_path"] = str(folder)
    # Gemini CLI puts the folder's quoted path in the place of its variable.
    command = entry.command.replace("$GEMINI_PROJECT_DIR", shlex.quote(str(folder)))
    said, error = _run(command, json.dumps(event), folder, started_in)
    return f"[sminer guard {entry.guard.name}]" in said, error


def _matches(matcher: str, tool: str) -> bool:
    try:
        return matcher in ("", "*") or re.fullmatch(matcher, tool) is not None
    except re.error:
        return False


def _run(command: str, stdin: str, folder: Path, started_in: Path) -> tuple[str, str]:
    """Its output, and the last line of its errors."""
    environment = {**os.environ, "CLAUDE_PROJECT_DIR": str(started_in)}
    try:
        done = subprocess.run(
            ["/bin/sh", "-c", command],
            input=stdin.encode(),
            cwd=folder,
            env=environment,
            capture_output=True,
            timeout=_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return "", f"no answer in {_SECONDS} seconds"
    errors = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return done.stdout.decode(errors="replace").strip(), one_line(errors, 160)
