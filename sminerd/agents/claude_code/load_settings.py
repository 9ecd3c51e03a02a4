"""The settings of Claude Code that change which instruction files load."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from sminerd.agents.records import list_at
from sminerd.agents.user_files import json_of
from sminerd.instructions.disk import Disk

_AGENTS_PLUGIN = ("agents-md@builtin", "cc-plugin-agents-md@builtin")  # the client answers to both names
_GLOB_PARTS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}


class LoadSettings(Struct, frozen=True):
    excludes: tuple[str, ...]  # `claudeMdExcludes`: patterns for absolute paths
    mode: str  # the option `instructionFiles` of the plugin that reads AGENTS.md
    memory: str  # `autoMemoryDirectory`
    has_memory: bool

    def leaves_out(self, path: Path) -> bool:
        names = {str(path), os.path.realpath(path)}
        return self.mode == "managed-only" or any(_matches(one, name) for one in self.excludes for name in names)


def load_settings(disk: Disk, own: Path, others: Sequence[Path]) -> LoadSettings:
    """`own` is the user's settings file, which alone can set a plugin's options. Later files override earlier ones."""
    levels = [json_of(disk.text(path)) for path in (own, *others)]
    excludes = tuple(one for level in levels for one in list_at(level, "claudeMdExcludes") if isinstance(one, str))
    modes = (_last(levels[:1], "pluginConfigs", name, "options", "instructionFiles") for name in _AGENTS_PLUGIN)
    is_off = any(_last(levels, "enabledPlugins", name) is False for name in _AGENTS_PLUGIN)
    mode = "claude-md" if is_off else str(next(filter(None, modes), ""))
    memory = _last(levels, "autoMemoryDirectory")
    has_memory = _last(levels, "autoMemoryEnabled") is not False
    return LoadSettings(excludes, mode, memory if isinstance(memory, str) else "", has_memory)


def _last(levels: Sequence[Any], *keys: str) -> object:
    values: list[Any] = list(levels)
    for key in keys:
        values = [value[key] for value in values if isinstance(value, dict) and key in value]
    return values[-1] if values else None


def _matches(pattern: str, path: str) -> bool:
    parts = re.findall(r"\*\*/?|\[[^\]]+\]|.", pattern)
    known = _GLOB_PARTS | ({",": "|"} if "{" in pattern else {})
    regex = "".join(known.get(part) or (part.replace("[!", "[^") if part[1:] else re.escape(part)) for part in parts)
    try:
        return bool(re.fullmatch(regex, path))
    except re.error:
        return False
