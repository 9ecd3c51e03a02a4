"""Hooks in a JSON file, which Claude Code, Codex and Gemini CLI all write in one shape."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sminerd.instructions.defuse import code
from sminerd.instructions.disk import Disk
from sminerd.language.sentences import sentences
from sminerd.model.actions import ActionKind
from sminerd.model.guards import Hook
from sminerd.model.setup import Enforcer

UNLESS_SHARED = "--unless-shared"  # the guard script then stays silent where the team's entry runs it too
_EVENTS = ("PreToolUse", "PostToolUse", "Stop")
_PROJECT = r"\$\{?(?:CLAUDE|GEMINI)_PROJECT_DIR(?::-[^}]*)?\}?|\$\(git rev-parse --show-toplevel[^)]*\)"
_SCRIPT = re.compile(rf"(?:({_PROJECT})\"?|(~|\$\{{?HOME\}}?\"?))?([^\s\"'$;|&]*\.(?:sh|py|[mc]?js|ts|rb))\b")
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_MESSAGE = re.compile(r"\"([^\"\n]{12,300})\"|'([^'\"\n]{12,300})'|(?:#|//) ([^\n]{12,300})")
MAX_MESSAGES = 60  # of one script


def guard_command(hook: Hook, script: str, agent: str = "", options: str = "") -> str:
    """`script` is ready for a shell. With no `agent`, the script takes its caller for Claude Code."""
    # Python exits 2 on a missing script, and to an agent that means "block".
    return f"python3 -I -S {script} {hook.guard}{f' --agent={agent}' if agent else ''}{options} || true"


def guard_entry(command: str, hook: Hook, tools: Mapping[ActionKind, str], timeout: int) -> dict[str, Any]:
    matcher = "|".join(names for kind, names in tools.items() if kind in hook.watched)
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def quoted(path: Path) -> str:
    return shlex.quote(str(path))


def hooks_in(
    settings: Any, path: Path, repo: str, disk: Disk, agent: str, events: Sequence[str] = _EVENTS
) -> Iterator[Enforcer]:
    for event in events if field(settings, "disableAllHooks") is not True else ():
        for hook in (hook for entry in items(field(settings, "hooks"), event) for hook in items(entry, "hooks")):
            command = str(field(hook, "command") or "")
            messages = [*sentences(str(field(hook, "prompt") or "")), *_messages(command)]
            name = ""
            if script := _script(command, repo):
                if not repo and _is_guard(script) and not script.is_relative_to(path.parent):
                    continue  # registered for all projects, but silent outside its own
                name = f" {code(script.name, 60)}"
                messages = ([] if _is_guard(script) else messages) + _script_messages(script, command, disk)
            mark = json.dumps(command)[1:-1]
            yield Enforcer(f"the {event} hook{name}", path, repo, mark, tuple(messages), agent=agent)


def _script(command: str, repo: str) -> Path | None:
    # A personal guard's command starts with a `cd`, to a folder that may be named like a script: `next.js`.
    found = _SCRIPT.search(command.rpartition("; ")[2] if "/sminer/" in command else command)
    if found is None:
        return None
    project, home, path = found.groups()
    return Path(Path.home() if home else repo, path.lstrip("/") if project or home else path)


def _is_guard(script: Path) -> bool:
    return script.name == "guard.py" and "sminer" in script.parts[-3:]


def _script_messages(script: Path, command: str, disk: Disk) -> list[str]:
    if _is_guard(script):
        name = re.search(r"\.py\W+([\w-]+)", command)
        return guard_messages(script, name[1], disk) if name else []
    text = disk.text(script)
    title = re.sub(r"^(?:block|prevent|deny|forbid)\b", "never", re.sub(r"[-_]", " ", script.stem))
    return [title, *_messages(text)] if text else []


def guard_messages(script: Path, name: str, disk: Disk) -> list[str]:
    """The words of a guard, perhaps a teammate's, are in its data."""
    return sentences(str(field(json_of(disk.text(script.parent / f"{name}.json")), "reason") or ""))


def _messages(source: str) -> list[str]:
    texts = ("".join(groups) for groups in _MESSAGE.findall(source))
    return [sentence for text in texts if text.count(" ") >= 2 for sentence in (text, *sentences(text))][:MAX_MESSAGES]


def json_of(text: str, *, comments: bool = False) -> Any:
    """None if it isn't valid."""
    try:
        return json.loads(_STRING_OR_COMMENT.sub(lambda found: found[1] or "", text) if comments else text)
    except (ValueError, RecursionError):
        return None


def field(data: Any, key: str) -> Any:
    return data.get(key) if isinstance(data, dict) else None


def items(data: Any, key: str) -> list[Any]:
    value = field(data, key)
    return value if isinstance(value, list) else []
