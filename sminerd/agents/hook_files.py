"""Reads the user's hooks, and what they say, from settings in the shape that three agents share."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sminerd.agents.records import at, list_at
from sminerd.agents.user_files import json_of
from sminerd.instructions.defuse import code
from sminerd.instructions.disk import Disk
from sminerd.language.sentences import sentences
from sminerd.model.setup import Enforcer

_EVENTS = ("PreToolUse", "PostToolUse", "Stop")
_PROJECT = r"\$\{?(?:CLAUDE|GEMINI)_PROJECT_DIR(?::-[^}]*)?\}?|\$\(git rev-parse --show-toplevel[^)]*\)"
_SCRIPT = re.compile(rf"(?:({_PROJECT})\"?|(~|\$\{{?HOME\}}?\"?))?([^\s\"'$;|&]*\.(?:sh|py|[mc]?js|ts|rb))\b")
_MESSAGE = re.compile(r"\"([^\"\n]{12,300})\"|'([^'\"\n]{12,300})'|(?:#|//) ([^\n]{12,300})")
MAX_MESSAGES = 60  # of one script


def hooks_in(
    settings: Any, path: Path, repo: str, disk: Disk, agent: str, events: Sequence[str] = _EVENTS
) -> Iterator[Enforcer]:
    for event in events if at(settings, "disableAllHooks") is not True else ():
        for hook in (hook for entry in list_at(settings, "hooks", event) for hook in list_at(entry, "hooks")):
            command = str(at(hook, "command") or "")
            messages = [*sentences(str(at(hook, "prompt") or "")), *_messages(command)]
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
    return sentences(str(at(json_of(disk.text(script.parent / f"{name}.json")), "reason") or ""))


def _messages(source: str) -> list[str]:
    texts = ("".join(groups) for groups in _MESSAGE.findall(source))
    return [sentence for text in texts if text.count(" ") >= 2 for sentence in (text, *sentences(text))][:MAX_MESSAGES]
