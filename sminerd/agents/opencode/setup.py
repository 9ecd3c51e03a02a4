"""What the user has written for OpenCode, and the plugin that runs a guard. This is how 1.19.5 and 2.2.5 behave."""

import json
import os
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from msgspec.structs import replace

from sminerd.agents.hook_files import guard_messages
from sminerd.agents.plain_setup import PlainSetup, folders_down_to
from sminerd.agents.records import at, list_at
from sminerd.agents.user_files import json_of
from sminerd.instructions.defuse import code
from sminerd.instructions.disk import Disk
from sminerd.model.actions import ActionKind
from sminerd.model.guards import Hook
from sminerd.model.remedies import WriteFile
from sminerd.model.setup import Document, Enforcer, Loading, Registration
from sminerd.paths import opencode_config_dir

USUAL_FILE = "AGENTS.md"
_TOOLS = {ActionKind.SHELL: ("bash", "shell"), ActionKind.EDIT: ("edit", "multiedit", "write", "apply_patch", "patch")}
_GUARD = re.compile(r"^const GUARD = (.*)$", re.MULTILINE)


class OpenCodeSetup(PlainSetup):
    agent = "opencode"
    title = "OpenCode"
    project_folder = ".opencode"
    stances = ("deny",)

    def __init__(self, disk: Disk, is_version_2: bool = False) -> None:
        super().__init__(disk, opencode_config_dir())
        self._is_version_2 = is_version_2

    def find_documents(self, repo: str, start: str) -> Iterator[Document]:
        usual, fallbacks = self._files(repo, start)
        yield from (self.describe(path, repo) for path in usual)
        listed = [path for path in self._listed_in_settings(repo) if path not in usual]
        for path in dict.fromkeys([*fallbacks, *listed]):
            is_hidden = usual and path not in listed
            yield replace(self.describe(path, repo), loading=Loading.OVERRIDDEN if is_hidden else Loading.ALWAYS)

    def main_file(self, repo: str) -> Path:
        usual, fallbacks = self._files(repo, repo)
        return fallbacks[-1] if fallbacks and not usual else (Path(repo) if repo else self.own_folder) / USUAL_FILE

    def harm(self, repo: str, path: Path) -> str:
        main = self.main_file(repo)
        is_usual = path == (Path(repo) if repo else self.own_folder) / USUAL_FILE
        hides = is_usual and main != path and main not in self._listed_in_settings(repo)
        return f"creating it would switch {main.name} off for OpenCode" if hides else ""

    def skill_folders(self, repo: str) -> tuple[Path, ...]:
        return *super().skill_folders(repo), Path(repo or Path.home(), ".claude/skills")

    def command_folders(self, repo: str) -> tuple[Path, ...]:
        return self.folder(repo) / "commands", self.folder(repo) / "command"

    def enforcers(self, repo: str) -> list[Enforcer]:
        """Only guards, such as a teammate's: what another plugin enforces can't be told."""
        found = []
        for path in self.disk.entries(self.folder(repo) / "plugins"):
            line = _GUARD.search(self.disk.text(path)) if path.match("sminer-*.js") else None
            script, name = (at(json_of(line[1]), key) if line else None for key in ("script", "id"))
            if line and isinstance(script, str) and not Path(script).is_absolute():
                messages = guard_messages(path.parent / script, str(name), self.disk)
                what = f"the plugin {code(path.name, 60)}"
                found.append(Enforcer(what, path, repo, line[0], tuple(messages), agent=self.agent))
        return found

    def register_hook(self, hook: Hook) -> Registration:
        """A project has no folder for one person's plugins, so those go in the user's own, and are silent elsewhere."""
        folder = self.folder(hook.repo if hook.shared else "") / "plugins"
        script = os.path.relpath(hook.script, folder) if hook.shared or not hook.repo else str(hook.script)
        tools = [tool for kind, names in _TOOLS.items() if kind in hook.watched for tool in names]
        guard = json.dumps({"id": hook.guard, "script": script, "tools": tools})
        template = files("sminerd.agents.opencode").joinpath("plugin.js").read_text("utf-8")
        plugin = WriteFile(
            str(folder / f"sminer-{hook.guard}.js"), _GUARD.sub(lambda _: f"const GUARD = {guard}", template)
        )
        shared = ["OpenCode runs it in a worktree once it is committed there."] * hook.shared
        return Registration((plugin,), ("OpenCode loads the guard's plugin when you next start it.", *shared))

    def _files(self, repo: str, start: str) -> tuple[list[Path], list[Path]]:
        """Its own, and those of Claude Code that version 1 loads where it has none."""
        folders = folders_down_to(start) if repo else [self.own_folder]
        usual = [folder / USUAL_FILE for folder in folders]
        fallbacks = [folder / "CLAUDE.md" for folder in (folders if repo else [Path.home() / ".claude"])]
        if self._is_version_2:
            fallbacks = []
        return list(filter(self.disk.is_file, usual)), list(filter(self.disk.is_file, fallbacks))

    def _listed_in_settings(self, repo: str) -> list[Path]:
        """The files of the setting `instructions`. A `*` may stand in a file's name, and not in a folder's."""
        top = Path(repo) if repo else self.own_folder
        found = []
        for name in ("opencode.json", "opencode.jsonc"):
            for pattern in list_at(json_of(self.disk.text(top / name), comments=True), "instructions"):
                if isinstance(pattern, str) and (repo or pattern.startswith(("/", "~/"))):
                    path = Path(os.path.normpath(Path.home() / pattern[2:] if pattern[:2] == "~/" else top / pattern))
                    found += [one for one in self.disk.entries(path.parent) if path.name and one.match(path.name)]
        return list(filter(self.disk.is_file, found))
