"""Finds the installed guards, and the entries in Claude Code's settings that run them or switch them off."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec import Struct

from sminerd.paths import claude_dir

_FOLDER = "hooks/sminer"
_MANAGED = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))


class InstalledGuard(Struct, frozen=True, order=True):
    data: Path  # its JSON file, which may be missing

    @property
    def name(self) -> str:
        return self.data.stem

    @property
    def script(self) -> Path:
        return self.data.with_name("guard.py")

    @property
    def project(self) -> Path | None:
        """None for a guard that runs in all projects."""
        folder = Path(str(self.data).rpartition(f"/{_FOLDER}/")[0])
        return folder.parent if folder.name == ".claude" and folder.resolve() != claude_dir().resolve() else None


class HookEntry(Struct, frozen=True):
    """One registration of a guard."""

    guard: InstalledGuard
    settings: Path
    event: str
    matcher: str
    command: str

    @property
    def is_shared(self) -> bool:
        """Only a session that starts at the top of the project reads it."""
        return self.settings.name == "settings.json" and self.settings.parent.parent == self.guard.project


def settings_files(project: Path | None) -> list[Path]:
    """Those that a session at the top of a project reads. The first that has a setting decides it."""
    managed = [
        path for top in _MANAGED for path in (*top.glob("managed-settings.d/*.json"), top / "managed-settings.json")
    ]
    local = [project / ".claude" / name for name in ("settings.local.json", "settings.json")] if project else []
    return [path for path in (*managed, *local, claude_dir() / "settings.json") if path.is_file()]


def switched_off(project: Path | None) -> tuple[Path, str] | None:
    """The file and the setting that keep the user's hooks from running there."""
    for setting in ("disableAllHooks", "allowManagedHooksOnly"):
        paths = [path for path in settings_files(project) if setting in (json_object(path) or {})]
        paths = paths if setting == "disableAllHooks" else [path for path in paths if "managed-settings" in str(path)]
        if paths and (json_object(paths[0]) or {})[setting] is True:
            return paths[0], setting
    return None


def guards_in(projects: Iterable[Path]) -> set[InstalledGuard]:
    """Those that have a file or an entry in these projects or in the user's own folder."""
    found = set()
    for project in (None, *projects):
        folder = (project / ".claude" if project else claude_dir()) / _FOLDER
        found |= {InstalledGuard(path) for path in folder.glob("**/*.json")}
        found |= {entry.guard for entry in entries(project)}
    return found


def entries(project: Path | None) -> Iterator[HookEntry]:
    for settings in settings_files(project):
        hooks = (json_object(settings) or {}).get("hooks")
        for event in hooks if isinstance(hooks, dict) else ():
            for group in _objects(hooks, event):
                for command in (str(hook.get("command")) for hook in _objects(group, "hooks")):
                    if guard := _guard_run_by(command, settings):
                        yield HookEntry(guard, settings, event, str(group.get("matcher") or ""), command)


def _guard_run_by(command: str, settings: Path) -> InstalledGuard | None:
    try:
        words = shlex.split(command)
    except ValueError:
        return None
    for script, name in pairwise(words):
        if (found := re.search(rf"{_FOLDER}/(?:local/)?guard\.py$", script)) and re.fullmatch(r"[\w-]+", name):
            path = Path(script) if script.startswith("/") else settings.parent / found[0]
            return InstalledGuard(path.with_name(f"{name}.json"))
    return None


def _objects(holder: Any, key: str) -> list[dict[str, Any]]:
    """A settings file can have any shape."""
    values = holder.get(key)
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []


def json_object(path: Path) -> dict[str, Any] | None:
    try:
        content = json.loads(path.read_bytes().strip() or b"{}")
    except (ValueError, RecursionError):
        return None
    return content if isinstance(content, dict) else None
