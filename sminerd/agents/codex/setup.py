"""What the user has written for Codex, and how a guard is registered with it. This is how version 0.177.3 behaves."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sminerd.agents.guard_entries import guard_command, guard_entry, quoted
from sminerd.agents.hook_files import hooks_in
from sminerd.agents.plain_setup import PlainSetup, folders_down_to
from sminerd.agents.records import list_at
from sminerd.agents.user_files import json_of
from sminerd.instructions.disk import Disk
from sminerd.model.actions import ActionKind
from sminerd.model.guards import Hook
from sminerd.model.remedies import RegisterHook
from sminerd.model.setup import Document, Enforcer, Loading, Miss, Registration
from sminerd.paths import codex_dir

USUAL_FILE, OVERRIDE_FILE = "AGENTS.md", "AGENTS.override.md"
MAX_BYTES = 32 << 10  # of a project's files together, unless a setting says otherwise. The rest is dropped silently
ROOM_FOR_LINES = 1 << 10  # bytes; several lines may be accepted at once
_TOOLS = {ActionKind.SHELL: "Bash", ActionKind.EDIT: "apply_patch"}  # as hooks know them
_TOP = "$(git rev-parse --show-toplevel 2>/dev/null || pwd)"
_TRUST = (
    "Codex will ask you to trust the hook when you next start it. Until you do, it doesn't run, "
    "and `codex exec` skips it without a word."
)
_IF_MOVED = "Codex trusts a hook by its place in the file, so it will ask again about those that came after this one."


class CodexSetup(PlainSetup):
    agent = "codex"
    title = "Codex"
    project_folder = ".codex"
    skill_prefix = "$"
    stances = ("deny", "advise")

    def __init__(self, disk: Disk) -> None:
        super().__init__(disk, codex_dir())
        self._settings = cache(self._read_settings)
        self._subfolders = cache(lambda repo: disk.folders_holding(Path(repo), self._names(repo)))

    def find_documents(self, repo: str, start: str) -> Iterator[Document]:
        room = self._limit(repo)
        for folder in folders_down_to(start) if repo else [self.own_folder]:
            for rank, path in enumerate(self._files_in(folder, repo)):
                document = self.describe(path, repo)
                if rank:
                    yield replace(document, loading=Loading.OVERRIDDEN)
                    continue
                data = self.disk.text(path).encode()
                if repo and len(data.rstrip()) > room:
                    cut = Miss(self.agent, self.title, self._stops(repo), data[: max(room, 0)].count(b"\n") + 1)
                    document = replace(document, misses=(cut,))
                room -= len(data)
                yield document

    def main_file(self, repo: str) -> Path:
        folder = Path(repo) if repo else self.own_folder
        return next(iter(self._files_in(folder, repo)), folder / USUAL_FILE)

    def harm(self, repo: str, path: Path) -> str:
        if not repo:
            return ""
        if self.loads(repo, path):
            return f"{self._stops(repo)}, and it has no room for more" if self._is_full(repo, repo) else ""
        main = self.main_file(repo)
        is_earlier = path.parent == main.parent and path.name in (OVERRIDE_FILE, USUAL_FILE)
        hides = is_earlier and self.disk.is_file(main) and not self.disk.is_file(path) and main.name != OVERRIDE_FILE
        return f"it would switch {main.name} off for Codex" if hides else ""

    def caveats(self, repo: str, path: Path) -> tuple[str, ...]:
        full = [folder for folder in (self._subfolders(repo) if repo else ()) if self._is_full(repo, str(folder))]
        return tuple(f"{self._stops(repo)}, so a session that starts in {one} may lose the end." for one in full[:1])

    def enforcers(self, repo: str) -> list[Enforcer]:
        path = self.folder(repo) / "hooks.json"
        return list(hooks_in(json_of(self.disk.text(path)), path, repo, self.disk, self.agent))

    def register_hook(self, hook: Hook) -> Registration:
        """A project has no file for one person's hooks, so those go in the user's own, and are silent elsewhere."""
        script = f'"{_TOP}/{hook.script.relative_to(hook.repo).as_posix()}"' if hook.shared else quoted(hook.script)
        entry = guard_entry(guard_command(hook, script, self.agent), hook, _TOOLS, timeout=5)
        path = self.folder(hook.repo if hook.shared else "") / "hooks.json"
        shared = ["Codex runs it in a trusted project, and in a worktree once it is committed there."] * hook.shared
        return Registration(
            (RegisterHook(str(path), "PreToolUse", entry, once_added=_TRUST, if_moved=_IF_MOVED),), (_TRUST, *shared)
        )

    def _files_in(self, folder: Path, repo: str) -> list[Path]:
        """Only the first of them loads. In the user's own folder, an empty one is passed over."""
        paths = [folder / name for name in self._names(repo) if self.disk.is_file(folder / name)]
        return paths if repo else [path for path in paths if self.disk.text(path).strip()]

    def _names(self, repo: str) -> tuple[str, ...]:
        given = list_at(self._settings(repo), "project_doc_fallback_filenames") if repo else []
        fallbacks = [name for name in given if isinstance(name, str) and name]
        return tuple(dict.fromkeys((OVERRIDE_FILE, USUAL_FILE, *fallbacks)))

    def _limit(self, repo: str) -> int:
        given = self._settings(repo).get("project_doc_max_bytes")
        return given if isinstance(given, int) else MAX_BYTES

    def _stops(self, repo: str) -> str:
        return f"Codex reads only the first {self._limit(repo) / 1024:.0f} KiB of a project's instructions"

    def _is_full(self, repo: str, start: str) -> bool:
        loaded = (one.path for one in self.documents(repo, start) if one.loading is Loading.ALWAYS)
        return sum(len(self.disk.text(path).encode()) for path in loaded) + ROOM_FOR_LINES > self._limit(repo)

    def _read_settings(self, repo: str) -> dict[str, Any]:
        """A project's settings beat the user's. A file that isn't valid has none."""
        settings: dict[str, Any] = {}
        for scope in dict.fromkeys(("", repo)):
            try:
                settings |= tomllib.loads(self.disk.text(self.folder(scope) / "config.toml"))
            except (ValueError, RecursionError):
                continue
        return settings
