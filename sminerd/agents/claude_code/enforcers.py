"""What the user already enforces in Claude Code: hooks, hookify rules and deny rules."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sminerd.agents.claude_code.tools import kind_of
from sminerd.instructions.defuse import code
from sminerd.instructions.disk import Disk
from sminerd.instructions.markdown import front_matter, front_matter_end
from sminerd.language.sentences import sentences
from sminerd.model.setup import Enforcer

_PERMISSION = re.compile(r"(\w+)\((.+)\)")
_SCRIPT = re.compile(
    r"(\$\{?CLAUDE_PROJECT_DIR(?::-[^}]*)?\}?\"?|~|\$\{?HOME\}?\"?)?([^\s\"'$;|&]*\.(?:sh|py|[mc]?js|ts|rb))\b"
)
_MESSAGE = re.compile(r"\"([^\"\n]{12,300})\"|'([^'\"\n]{12,300})'|(?:#|//) ([^\n]{12,300})")
MAX_MESSAGES = 60  # of one script


def enforcers(disk: Disk, folder: Path, repo: str) -> list[Enforcer]:
    """Those that a `.claude` folder sets up."""
    found: list[Enforcer] = []
    for path in (folder / "settings.json", folder / "settings.local.json"):
        settings = _json(disk.text(path))
        found += _deny_rules(settings, path, repo)
        found += _hooks(settings, path, repo, disk)
    for path in disk.entries(folder):
        if path.match("hookify.*.local.md"):
            found += _hookify(disk.text(path).split("\n"), path, repo)
    return found


def _deny_rules(settings: Any, path: Path, repo: str) -> Iterator[Enforcer]:
    for stance in ("deny", "ask"):
        for rule in _list(_get(settings, "permissions"), stance):
            if isinstance(rule, str) and (parts := _PERMISSION.fullmatch(rule)):
                yield Enforcer(f"the {stance} rule {code(rule, 60)}", path, repo, rule, (), kind_of(parts[1]), parts[2])


def _hooks(settings: Any, path: Path, repo: str, disk: Disk) -> Iterator[Enforcer]:
    for event in ("PreToolUse", "PostToolUse", "Stop") if _get(settings, "disableAllHooks") is not True else ():
        for hook in (hook for entry in _list(_get(settings, "hooks"), event) for hook in _list(entry, "hooks")):
            command = str(_get(hook, "command") or "")
            messages = [*sentences(str(_get(hook, "prompt") or "")), *_messages(command)]
            name = ""
            if script := _script(command, repo):
                if not repo and _is_guard(script) and not script.is_relative_to(path.parent):
                    continue  # registered for all projects, but silent outside its own
                name = f" {code(script.name, 60)}"
                messages = ([] if _is_guard(script) else messages) + _script_messages(script, command, disk)
            mark = json.dumps(command)[1:-1]
            yield Enforcer(f"the {event} hook{name}", path, repo, mark, tuple(messages))


def _script(command: str, repo: str) -> Path | None:
    # A personal guard's command starts with a `cd`, to a folder that may be named like a script: `next.js`.
    found = _SCRIPT.search(command.rpartition("; ")[2] if "/sminer/" in command else command)
    if found is None:
        return None
    if not found[1]:
        return Path(repo, found[2])
    return Path(repo if "CLAUDE" in found[1] else Path.home(), found[2].lstrip("/"))


def _is_guard(script: Path) -> bool:
    return script.name == "guard.py" and "sminer" in script.parts[-3:]


def _script_messages(script: Path, command: str, disk: Disk) -> list[str]:
    if _is_guard(script):  # a guard, perhaps a teammate's: its words are in its data
        name = re.search(r"\.py\W+([\w-]+)", command)
        guard = _json(disk.text(script.with_name(f"{name[1]}.json"))) if name else None
        return sentences(str(_get(guard, "reason") or ""))
    text = disk.text(script)
    title = re.sub(r"^(?:block|prevent|deny|forbid)\b", "never", re.sub(r"[-_]", " ", script.stem))
    return [title, *_messages(text)] if text else []


def _messages(source: str) -> list[str]:
    quoted = ("".join(groups) for groups in _MESSAGE.findall(source))
    return [sentence for text in quoted if text.count(" ") >= 2 for sentence in (text, *sentences(text))][:MAX_MESSAGES]


def _hookify(lines: list[str], path: Path, repo: str) -> Iterator[Enforcer]:
    fields = front_matter(lines)
    if fields.get("enabled", "true").lower() == "true":
        messages = tuple(sentences("\n".join(lines[front_matter_end(lines) :]).replace("**", "")))[:MAX_MESSAGES]
        what = f"the hookify rule {code(fields.get('name', path.name), 60)}"
        yield Enforcer(what, path, repo, "name:", messages, pattern=fields.get("pattern", ""))


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _get(data: Any, key: str) -> Any:
    return data.get(key) if isinstance(data, dict) else None


def _list(data: Any, key: str) -> list[Any]:
    value = _get(data, key)
    return value if isinstance(value, list) else []
