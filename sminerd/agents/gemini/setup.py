"""What the user has written for Gemini CLI, and how a guard is registered with it. This is how 0.72.0 behaves."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from sminerd.agents.guard_entries import UNLESS_SHARED, guard_command, guard_entry, quoted
from sminerd.agents.hook_files import hooks_in
from sminerd.agents.plain_setup import PlainSetup, folders_down_to
from sminerd.agents.records import at
from sminerd.agents.user_files import json_of, real
from sminerd.instructions.disk import Disk
from sminerd.instructions.managed import why_left_alone
from sminerd.instructions.markdown import blocks, prose_pieces
from sminerd.model.actions import ActionKind
from sminerd.model.guards import Guard, Hook
from sminerd.model.remedies import AddLine, RegisterHook
from sminerd.model.setup import Destination, Document, Enforcer, Registration
from sminerd.paths import gemini_dir

USUAL_FILE = "GEMINI.md"
MAX_IMPORT_HOPS = 5
_IMPORT = re.compile(r"(?<!\S)@([./A-Za-z]\S*)")
_TOOLS = {ActionKind.SHELL: "run_shell_command", ActionKind.EDIT: "replace|write_file"}


class GeminiSetup(PlainSetup):
    agent = "gemini"
    title = "Gemini CLI"
    project_folder = ".gemini"
    stances = ("deny", "ask", "advise")

    def __init__(self, disk: Disk) -> None:
        super().__init__(disk, gemini_dir())

    def find_documents(self, repo: str, start: str) -> Iterator[Document]:
        folders = folders_down_to(start) if repo else [self.own_folder]
        waiting: list[tuple[Path, Path | None, int]]
        waiting = [(folder / name, None, 0) for folder in folders for name in self._names(repo)]
        seen = set()
        for path, importer, hops in waiting:
            if self.disk.is_file(path) and real(path) not in seen:
                seen.add(real(path))
                yield replace(self.describe(path, repo), imported_by=importer)
                allowed = (one for one in self._imports(path) if one.is_relative_to(folders[0]))
                waiting += [(one, path, hops + 1) for one in allowed if hops < MAX_IMPORT_HOPS]

    def main_file(self, repo: str) -> Path:
        paths = [(Path(repo) if repo else self.own_folder) / name for name in self._names(repo)]
        return next(filter(self.disk.is_file, paths), paths[0])

    def way_to_load(self, repo: str, path: Path) -> Destination | None:
        if self.loads(repo, path) or (repo and path in (Path(repo, name) for name in self._names(repo))):
            return self._at(path, repo)
        importer = self.main_file(repo)
        if not repo or why_left_alone(self.disk, importer, repo) or self.disk.is_ignored(importer):
            return None
        name = os.path.relpath(path, importer.parent)
        if not _IMPORT.fullmatch(f"@{name}") or not path.is_relative_to(repo):
            return None
        return replace(self._at(path, repo), preparations=(AddLine(str(importer), f"@{name}", needed_by=str(path)),))

    def enforcers(self, repo: str) -> list[Enforcer]:
        path = self.folder(repo) / "settings.json"
        events = ("BeforeTool", "AfterTool", "AfterAgent")
        return list(hooks_in(json_of(self.disk.text(path)), path, repo, self.disk, self.agent, events))

    def cannot_run(self, guard: Guard) -> dict[str, str]:
        path = self.own_folder / "settings.json"
        if self.disk.text(path).strip() and json_of(self.disk.text(path)) is None:
            return {self.agent: f"{path} has comments or isn't valid JSON, and sminer edits only plain JSON"}
        return super().cannot_run(guard)

    def register_hook(self, hook: Hook) -> Registration:
        """A project's settings count only where a session starts, so the user's own always get an entry."""
        entries = [self._entry(hook, "", quoted(hook.script), f" {UNLESS_SHARED}" * hook.shared)]
        if hook.shared:  # the client puts the folder's quoted path in the place of the variable
            script = f"$GEMINI_PROJECT_DIR/{hook.script.relative_to(hook.repo).as_posix()}"
            entries.insert(0, self._entry(hook, hook.repo, script, ""))
        asks = ["Where Gemini CLI has nobody to ask, as with `-p`, it ends the run."] * (hook.stance == "ask")
        return Registration(tuple(entries), tuple(asks))

    def _entry(self, hook: Hook, repo: str, script: str, options: str) -> RegisterHook:
        """Only a hook that runs after a call can add to what the model is told."""
        entry = guard_entry(guard_command(hook, script, self.agent, options), hook, _TOOLS, timeout=5000)
        event = "AfterTool" if hook.stance == "advise" else "BeforeTool"
        return RegisterHook(str(self.folder(repo) / "settings.json"), event, entry)

    def _names(self, repo: str) -> list[str]:
        """A project's setting beats the user's."""
        for scope in (repo, ""):
            settings = json_of(self.disk.text(self.folder(scope) / "settings.json"), comments=True)
            given = at(settings, "context", "fileName")
            if names := [
                one for one in (given if isinstance(given, list) else [given]) if isinstance(one, str) and one
            ]:
                return names
        return [USUAL_FILE]

    def _imports(self, path: Path) -> list[Path]:
        prose = (
            block.text for block in blocks(self.disk.text(path).split("\n")) if block.is_prose and "@" in block.text
        )
        names = (name for text in prose for piece in prose_pieces(text) for name in _IMPORT.findall(piece))
        return [Path(os.path.normpath(path.parent / name)) for name in names]
