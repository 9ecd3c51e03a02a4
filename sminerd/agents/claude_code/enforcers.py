"""What the user already enforces in Claude Code: hooks, hookify rules and deny rules."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sminerd.agents.claude_code.tools import kind_of
from sminerd.agents.hook_files import MAX_MESSAGES, hooks_in
from sminerd.agents.records import list_at
from sminerd.agents.user_files import json_of
from sminerd.instructions.defuse import code
from sminerd.instructions.disk import Disk
from sminerd.instructions.markdown import front_matter, front_matter_end
from sminerd.language.sentences import sentences
from sminerd.model.setup import Enforcer

_PERMISSION = re.compile(r"(\w+)\((.+)\)")


def enforcers(disk: Disk, folder: Path, repo: str, agent: str) -> list[Enforcer]:
    """Those that a `.claude` folder sets up."""
    found: list[Enforcer] = []
    for path in (folder / "settings.json", folder / "settings.local.json"):
        settings = json_of(disk.text(path))
        found += _deny_rules(settings, path, repo)
        found += hooks_in(settings, path, repo, disk, agent)
    for path in disk.entries(folder):
        if path.match("hookify.*.local.md"):
            found += _hookify(disk.text(path).split("\n"), path, repo)
    return [replace(one, agent=agent) for one in found]


def _deny_rules(settings: Any, path: Path, repo: str) -> Iterator[Enforcer]:
    for stance in ("deny", "ask"):
        for rule in list_at(settings, "permissions", stance):
            if isinstance(rule, str) and (parts := _PERMISSION.fullmatch(rule)):
                yield Enforcer(f"the {stance} rule {code(rule, 60)}", path, repo, rule, (), kind_of(parts[1]), parts[2])


def _hookify(lines: list[str], path: Path, repo: str) -> Iterator[Enforcer]:
    fields = front_matter(lines)
    if fields.get("enabled", "true").lower() == "true":
        messages = tuple(sentences("\n".join(lines[front_matter_end(lines) :]).replace("**", "")))[:MAX_MESSAGES]
        what = f"the hookify rule {code(fields.get('name', path.name), 60)}"
        yield Enforcer(what, path, repo, "name:", messages, pattern=fields.get("pattern", ""))
