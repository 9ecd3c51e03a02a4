"""The file that takes a new line, so that Claude Code loads it and still loads all that it did before."""

import os
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from sminerd.agents.claude_code.loading import AGENTS_FILES, CLAUDE_FILES, LOCAL_FILE, Loader
from sminerd.agents.user_files import has_worktrees, real, repository_name
from sminerd.instructions.managed import why_left_alone
from sminerd.instructions.markdown import blocks
from sminerd.model.remedies import AddLine, Audience, Edit, KeepOutOfGit
from sminerd.model.setup import WHY_NOT_LOADED, Destination, Document, Loading

# A file of rules loads beside CLAUDE.md and AGENTS.md alike, and switches neither off.
RULES_FILE = "rules/working-rules.md"
_IMPORT_CAVEAT = "A session that starts in a subfolder follows the import only once you allow it."
_ANY_SUBFOLDER = "…"
MAX_POINTER_BLOCKS = 4  # a CLAUDE.md that says more than this has rules of its own


class Destinations:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._disk = loader.disk
        self._chosen = cache(self._choose)
        self._starts = cache(self._find_starts)

    def choose(self, repo: str, audience: Audience | None, folders: Collection[str]) -> Destination:
        if not repo:
            return self._own()
        if not self._disk.is_dir(Path(repo)):
            is_own = audience is Audience.ME
            return self._own(repo) if is_own else Destination(Path(repo, "CLAUDE.md"), repo, Audience.TEAM)
        return self._chosen(repo, audience, has_worktrees(self._disk, repo, folders))

    def named(self, repo: str, path: Path) -> Destination:
        usual = self.choose(repo, None, ())
        if usual.path == path:
            return replace(usual, only_in="")
        known = next((one for one in self._loader.documents(repo) if one.path == path), None)
        warnings = (why_left_alone(self._disk, path, repo), WHY_NOT_LOADED.get(known.loading) if known else "")
        notes = [f"You chose {path}, but {warning}." for warning in warnings if warning]
        edits: list[Edit] = []
        for agents in self._switched_off_by(path, repo, str(path.parent).removesuffix("/.claude")) if repo else ():
            edits.append(AddLine(str(path), f"@{os.path.relpath(agents, path.parent)}", needed_by=str(path)))
            notes.append(f"{path.name} would switch {agents} off, so it imports it. {_IMPORT_CAVEAT}")
        if repo and path.name == LOCAL_FILE and not self._disk.is_tracked(path):
            return Destination(path, repo, Audience.ME, tuple(notes), preparations=(*edits, KeepOutOfGit(str(path))))
        audience = self._at(path, repo).audience if repo else Audience.ME
        return Destination(path, repo, audience, tuple(notes), preparations=tuple(edits))

    def way_to_load(self, repo: str, path: Path) -> Destination | None:
        """See `AgentSetup.way_to_load`."""
        loaded = [one for one in self._loader.documents(repo) if one.loading is Loading.ALWAYS]
        known = next((one for one in loaded if real(one.path) == real(path)), None)
        if not repo:
            return Destination(path, "", Audience.ME) if known else None
        if known and known.imported_by:
            return replace(self._at(path, repo), notes=(_IMPORT_CAVEAT,))
        is_agents_file = path == Path(repo, "AGENTS.md")
        if (known and not is_agents_file) or (is_agents_file and self._reads_agents_file(repo, known)):
            return self._at(path, repo)
        for importer in (self._at(Path(repo, name), repo) for name in CLAUDE_FILES):
            is_open = self._disk.is_file(importer.path) and not self._obstacle(importer)
            if is_open and importer.audience is Audience.TEAM and not self._loader.settings(repo).leaves_out(path):
                edit = AddLine(
                    str(importer.path), f"@{os.path.relpath(path, importer.path.parent)}", needed_by=str(path)
                )
                return replace(self._at(path, repo), notes=(_IMPORT_CAVEAT,), preparations=(edit,))
        return None

    def _reads_agents_file(self, repo: str, known: Document | None) -> bool:
        """Whether the AGENTS.md at the top loads wherever a session starts, or would once it exists."""
        if known and known.path.name != "AGENTS.md":
            return True  # through a link
        return all(self._loader.agents_files_load(start) for start in self._starts(repo)) and not (
            self._loader.settings(repo).leaves_out(Path(repo, "AGENTS.md"))
        )

    def _switched_off_by(self, path: Path, repo: str, start: str) -> list[Path]:
        """The AGENTS.md files that would stop loading for a session in `start`, once this file has a line."""
        if path.name not in ("CLAUDE.md", LOCAL_FILE) or self._disk.text(path).strip():
            return []
        if self._loader.settings(start).mode == "claude-md-and-agents-md":
            return []
        loaded = (one for one in self._loader.documents(repo, start) if one.loading is Loading.ALWAYS)
        return [one.path for one in loaded if one.path.name == "AGENTS.md" and not one.imported_by]

    def _choose(self, repo: str, audience: Audience | None, in_worktrees: bool) -> Destination:
        """A file that git ignores is missing from worktrees, so there the user's own folder takes its place."""
        passed_over: list[str] = []
        for candidate in self._candidates(repo):
            if audience not in (None, candidate.audience) or (candidate.path.name == LOCAL_FILE and not audience):
                continue
            obstacle = self._obstacle(candidate)
            if not obstacle and candidate.audience is Audience.ME and in_worktrees:
                obstacle = "git doesn't carry it into your worktrees"
            if not obstacle:
                return replace(candidate, notes=(*passed_over, *candidate.notes))
            if self._disk.exists(candidate.path):
                passed_over.append(f"{candidate.path} is left alone: {obstacle}.")
        if audience is Audience.TEAM:
            passed_over.append("The repository has no shared file that would load and can take the line.")
        own = self._own(repo)
        return replace(own, notes=(*passed_over, *own.notes))

    def _own(self, repo: str = "") -> Destination:
        usual, spare = self._loader.claude_dir / "CLAUDE.md", self._loader.claude_dir / RULES_FILE
        obstacle = why_left_alone(self._disk, usual, "")
        if not obstacle and self._loader.settings(repo).leaves_out(usual):
            obstacle = WHY_NOT_LOADED[Loading.EXCLUDED]
        notes = [f"{usual} is left alone: {obstacle}."] if obstacle else []
        if self._loader.settings(repo).leaves_out(spare if obstacle else usual):
            notes.append("Your settings keep Claude Code from loading your instruction files, and this one too.")
        return Destination(spare if obstacle else usual, "", Audience.ME, tuple(notes), only_in=repository_name(repo))

    def _candidates(self, repo: str) -> Iterator[Destination]:
        """The best first."""
        top = Path(repo)
        documents = self._loader.documents(repo)
        yield from self._deferred_to(repo, documents)
        existing = [top / name for name in (*CLAUDE_FILES, *AGENTS_FILES) if self._disk.is_file(top / name)]
        unread = [one.path for one in documents if one.loading is Loading.SHADOWED and one.path in existing]
        caveats = tuple(f"Agents that read only {path} won't see it." for path in unread)
        yield from (replace(self._at(path, repo), notes=caveats, for_other_agents=caveats) for path in existing)

        # A new CLAUDE.md would switch off any AGENTS.md above or below it, and clash with a `claude.md` on macOS.
        everywhere = [one for start in self._starts(repo) for one in self._loader.documents(repo, start)]
        agents = [one for one in everywhere if one.path.name == "AGENTS.md"]
        misnamed = [one for one in documents if one.loading is Loading.MISNAMED]
        rules = self._at(top / ".claude" / RULES_FILE, repo)
        if not (existing or agents or misnamed or self._disk.is_file(rules.path) or (top / "CLAUDE.md").is_symlink()):
            yield self._at(top / "CLAUDE.md", repo)
        notes = [f"{one.path} is left alone: {WHY_NOT_LOADED[one.loading]}." for one in misnamed]
        if agents and not existing:
            notes.append(f"A new CLAUDE.md would switch off {agents[0].path}.")
        yield replace(rules, notes=tuple(notes))

        local = top / LOCAL_FILE
        if not self._disk.is_tracked(local):
            yield Destination(local, repo, Audience.ME, preparations=(KeepOutOfGit(str(local)),))

    def _deferred_to(self, repo: str, documents: list[Document]) -> Iterator[Destination]:
        """The file that a CLAUDE.md hands over to: by importing it, or only by saying "see AGENTS.md"."""
        for path in (Path(repo, name) for name in CLAUDE_FILES):
            said = [block.text for block in blocks(self._disk.text(path).split("\n")) if block.is_prose]
            imported = [one for one in documents if one.imported_by == path and one.path.is_relative_to(repo)]
            for one in imported:
                is_agents_file = any(one.path == Path(repo, name) for name in AGENTS_FILES)
                if is_agents_file or (len(imported) == 1 and len(said) == 1 and said[0].startswith("@")):
                    yield replace(self._at(one.path, repo), notes=(_IMPORT_CAVEAT,))
            agents = next((one for one in documents if one.path == Path(repo, "AGENTS.md")), None)
            is_pointer = len(said) <= MAX_POINTER_BLOCKS and any("AGENTS.md" in text for text in said[:2])
            if agents and agents.loading is Loading.SHADOWED and is_pointer:
                importer = self._at(path, repo)
                if importer.audience is Audience.TEAM and not self._obstacle(importer):
                    edit = AddLine(
                        str(path), f"@{os.path.relpath(agents.path, path.parent)}", needed_by=str(agents.path)
                    )
                    note = f"{path.name} points to AGENTS.md, but only an import makes Claude Code load it."
                    yield replace(self._at(agents.path, repo), notes=(note, _IMPORT_CAVEAT), preparations=(edit,))

    def _at(self, path: Path, repo: str) -> Destination:
        is_ignored = self._disk.is_ignored(real(path) if path.is_symlink() else path)
        return Destination(path, repo, Audience.ME if is_ignored else Audience.TEAM)

    def _obstacle(self, candidate: Destination) -> str:
        """Why the line can't go there, as a clause; empty if it can."""
        path, repo = candidate.path, candidate.repo
        if reason := why_left_alone(self._disk, path, repo):
            return reason
        for start in self._starts(repo):
            documents = self._loader.documents(repo, start)
            if self._loader.settings(start).leaves_out(path):
                return WHY_NOT_LOADED[Loading.EXCLUDED]
            loading = next((one.loading for one in documents if one.path == path), Loading.ALWAYS)
            if loading not in (Loading.ALWAYS, Loading.IF_APPROVED) and not candidate.is_newly_loaded:
                return WHY_NOT_LOADED[loading] + ("" if start == repo else f" for a session that starts in {start}")
            if self._switched_off_by(path, repo, start):
                return "a first line in it would switch AGENTS.md off"
        return ""

    def _find_starts(self, repo: str) -> list[str]:
        """The top, a subfolder that stands for all plain ones, and each subfolder with files of its own."""
        names = ("CLAUDE.md", LOCAL_FILE, "AGENTS.md", ".claude")
        return [repo, str(Path(repo, _ANY_SUBFOLDER)), *map(str, self._disk.folders_holding(Path(repo), names))]
