"""Finds the installed guards, and the entries in the agents' settings that run them or switch them off."""

import json
import os
import re
import shlex
import tomllib
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec import Struct

from sminerctl.doctor.guard_agents import AGENTS, CLAUDE_CODE, CODEX, GEMINI, OPENCODE, GuardedAgent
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
    def is_for_claude_code(self) -> bool:
        """A guard that is for several agents lies in the folder of the first, which is Claude Code."""
        return self.data.is_relative_to(CLAUDE_CODE.folder(self.project))

    @property
    def project(self) -> Path | None:
        """None for a guard that runs in all projects."""
        folder = Path(str(self.data).rpartition(f"/{_FOLDER}/")[0])
        is_in_project = any(
            folder.name == one.project_folder and folder.resolve() != one.own_folder().resolve() for one in AGENTS
        )
        return folder.parent if is_in_project else None


class HookEntry(Struct, frozen=True):
    """One registration of a guard."""

    guard: InstalledGuard
    settings: Path
    event: str
    matcher: str
    command: str
    agent: GuardedAgent = CLAUDE_CODE
    position: tuple[int, int] = (0, 0)  # of its group under the event, and its own in the group

    @property
    def is_shared(self) -> bool:
        """Only a session that starts at the top of the project reads it."""
        return self.settings.name == "settings.json" and self.settings.parent.parent == self.guard.project


def settings_files(project: Path | None) -> list[Path]:
    """Those that a session of Claude Code at the top of a project reads. The first that has a setting decides it."""
    managed = [
        path for top in _MANAGED for path in (*top.glob("managed-settings.d/*.json"), top / "managed-settings.json")
    ]
    local = [project / ".claude" / name for name in ("settings.local.json", "settings.json")] if project else []
    return [path for path in (*managed, *local, claude_dir() / "settings.json") if path.is_file()]


def switched_off(project: Path | None) -> tuple[Path, str] | None:
    """The file and the setting that keep Claude Code's hooks from running there."""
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
        folders = (agent.folder(project) / _FOLDER for agent in AGENTS)
        found |= {InstalledGuard(path) for folder in folders for path in folder.glob("**/*.json")}
        found |= {entry.guard for entry in entries(project)}
    return found


def entries(project: Path | None) -> Iterator[HookEntry]:
    for settings in settings_files(project):
        yield from _entries_in(settings, CLAUDE_CODE)
    for scope in dict.fromkeys((project, None)):
        for agent in (CODEX, GEMINI):
            if (settings := agent.folder(scope) / agent.hooks_file).is_file():
                yield from _entries_in(settings, agent)
        for plugin in sorted(OPENCODE.folder(scope).glob("plugins/sminer-*.js")):
            yield from _entry_of_plugin(plugin)


def _entries_in(settings: Path, agent: GuardedAgent) -> Iterator[HookEntry]:
    hooks = (json_object(settings) or {}).get("hooks")
    for event in hooks if isinstance(hooks, dict) else ():
        for place, group in enumerate(_objects(hooks, event)):
            for index, command in enumerate(str(hook.get("command")) for hook in _objects(group, "hooks")):
                if guard := _guard_run_by(command, settings):
                    matcher = str(group.get("matcher") or "")
                    yield HookEntry(guard, settings, event, matcher, command, agent, (place, index))


def _entry_of_plugin(plugin: Path) -> Iterator[HookEntry]:
    """With the command that the plugin runs. Only OpenCode itself can run the plugin."""
    try:
        data = json.loads(plugin.read_text("utf-8").partition("const GUARD = ")[2].partition("\n")[0])
        script = Path(os.path.normpath(plugin.parent / data["script"]))
        command = shlex.join(["python3", "-I", "-S", str(script), data["id"], "--agent=opencode"])
        matcher = "|".join(data["tools"])
    except (OSError, ValueError, LookupError, TypeError):
        return
    if guard := _guard_run_by(command, plugin):
        yield HookEntry(guard, plugin, "PreToolUse", matcher, command, OPENCODE)


def awaits_trust(entry: HookEntry) -> bool:
    """Whether Codex has no record that the user trusts the hook at this place. Only Codex can check the record."""
    if entry.agent is not CODEX:
        return False
    try:
        state = tomllib.loads((CODEX.own_folder() / "config.toml").read_text("utf-8"))["hooks"]["state"]
        keys = (
            f"{path}:pre_tool_use:{entry.position[0]}:{entry.position[1]}"
            for path in (entry.settings, entry.settings.resolve())
        )
        return not any("trusted_hash" in state[key] and state[key].get("enabled", True) for key in keys if key in state)
    except (OSError, ValueError, LookupError, TypeError):
        return True


def _guard_run_by(command: str, settings: Path) -> InstalledGuard | None:
    try:
        words = shlex.split(command)
    except ValueError:
        return None
    for script, name in pairwise(words):
        if (found := re.search(rf"([^/]*)/({_FOLDER}/(?:local/)?guard\.py)$", script)) and re.fullmatch(
            r"[\w-]+", name
        ):
            path = Path(script) if script.startswith("/") else settings.parent.parent / found[1] / found[2]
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
