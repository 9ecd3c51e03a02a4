"""What the user already enforces: hooks, hookify rules and deny rules."""

import json
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from msgspec import Struct

from sminerd import shell
from sminerd.model.turns import EDIT_TOOLS, SHELL_TOOLS
from sminerd.remedy.defuse import code
from sminerd.remedy.inventory import Inventory
from sminerd.remedy.markdown import front_matter, front_matter_end
from sminerd.text.claims import claim
from sminerd.text.compare import Relation, relation
from sminerd.text.sentences import sentences

_PERMISSION = re.compile(r"(\w+)\((.+)\)")
_SCRIPT = re.compile(
    r"(\$\{?CLAUDE_PROJECT_DIR(?::-[^}]*)?\}?\"?|~|\$\{?HOME\}?\"?)?([^\s\"'$;|&]*\.(?:sh|py|[mc]?js|ts|rb))\b"
)
_MESSAGE = re.compile(r"\"([^\"\n]{12,300})\"|'([^'\"\n]{12,300})'|(?:#|//) ([^\n]{12,300})")
MAX_MESSAGES = 60  # of one script


class Enforcer(Struct, frozen=True):
    what: str  # as the reader knows it: "the deny rule `Bash(npm:*)`"
    path: Path
    repo: str
    mark: str  # text on its line in the file, to date it by
    messages: tuple[str, ...] = ()  # what it says of itself
    tool: str = ""
    pattern: str = ""  # of the commands or paths that it stops

    def enforces(self, rule: str, actions: Sequence[str]) -> bool:
        """By what it says, or because it stops just what the rule forbids."""
        if any(relation(rule, message) is Relation.SAME for message in self.messages):
            return True
        said = claim(rule)
        stopped = set(claim(re.sub(r"\\[a-zA-Z]|[^\w.-]|(?<!\S)-+", " ", self.pattern)).terms)
        if not stopped & {term.lstrip("-") for term in said.rejected} or stopped & said.wanted:
            return False
        named = {term.lstrip("-") for term in said.terms} | set(claim("git").terms)
        return stopped <= named or sum(map(self._stops, actions)) > len(actions) / 2

    def _stops(self, action: str) -> bool:
        tool, _, target = action.partition(" ")
        if tool in SHELL_TOOLS and self.tool in SHELL_TOOLS:
            glob = re.sub(r"[: ]\*$", "*", self.pattern)
            return any(fnmatchcase(" ".join(argv), glob) for argv in shell.commands(target))
        is_edit = tool in EDIT_TOOLS and self.tool in EDIT_TOOLS
        return is_edit and fnmatchcase(target, "*/" + re.sub(r"^(?:\./|/+|\*\*/)+", "", self.pattern))


def enforcers(inventory: Inventory, repo: str) -> list[Enforcer]:
    if not inventory.exists(repo):
        return []
    folder = inventory.folder(repo)
    found: list[Enforcer] = []
    for path in (folder / "settings.json", folder / "settings.local.json"):
        settings = _json(inventory.disk.text(path))
        found += _deny_rules(settings, path, repo)
        found += _hooks(settings, path, repo, inventory)
    for path in inventory.disk.entries(folder):
        if path.match("hookify.*.local.md"):
            found += _hookify(inventory.disk.text(path).split("\n"), path, repo)
    return found


def _deny_rules(settings: Any, path: Path, repo: str) -> Iterator[Enforcer]:
    for stance in ("deny", "ask"):
        for rule in _list(_get(settings, "permissions"), stance):
            if isinstance(rule, str) and (parts := _PERMISSION.fullmatch(rule)):
                yield Enforcer(f"the {stance} rule {code(rule, 60)}", path, repo, rule, (), parts[1], parts[2])


def _hooks(settings: Any, path: Path, repo: str, inventory: Inventory) -> Iterator[Enforcer]:
    for event in ("PreToolUse", "PostToolUse", "Stop") if _get(settings, "disableAllHooks") is not True else ():
        for hook in (hook for entry in _list(_get(settings, "hooks"), event) for hook in _list(entry, "hooks")):
            command = str(_get(hook, "command") or "")
            messages = [*sentences(str(_get(hook, "prompt") or "")), *_messages(command)]
            name = ""
            if script := _script(command, repo):
                name = f" {code(script.name, 60)}"
                messages += _script_messages(script, command, inventory)
            mark = json.dumps(command)[1:-1]
            yield Enforcer(f"the {event} hook{name}", path, repo, mark, tuple(messages))


def _script(command: str, repo: str) -> Path | None:
    found = _SCRIPT.search(command)
    if found is None:
        return None
    if not found[1]:
        return Path(repo, found[2])
    return Path(repo if "CLAUDE" in found[1] else Path.home(), found[2].lstrip("/"))


def _script_messages(script: Path, command: str, inventory: Inventory) -> list[str]:
    if script.parent.name == "sminer":  # a guard, perhaps a teammate's: its words are in its data
        name = re.search(r"\.py\W+([\w-]+)", command)
        guard = _json(inventory.disk.text(script.with_name(f"{name[1]}.json"))) if name else None
        return sentences(str(_get(guard, "reason") or ""))
    text = inventory.disk.text(script)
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
