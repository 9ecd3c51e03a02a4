"""For one finding: where its fix belongs, and what the user already has on its subject."""

import os
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from sminerd.agents.setup import Setup
from sminerd.ingest.git import git_top
from sminerd.language.compare import Relation
from sminerd.model.cases import Case, Evidence, History
from sminerd.model.setup import Document, Loading, UserCommand
from sminerd.model.signals import SignalKind
from sminerd.model.turns import TurnKind
from sminerd.remedy.enforcers import enforces
from sminerd.remedy.wording import Rule
from sminerd.remedy.written import LineIndex, Match

MIN_MESSAGES_SINCE = 5  # before silence is taken for a cure
MAX_RIVALS = 3
_NEVER_READ = (Loading.SHADOWED, Loading.EXCLUDED, Loading.MISNAMED)


class ExistingRule(Struct, frozen=True):
    """Something of the user's that states or enforces the rule wherever it has come up."""

    place: str
    written: float
    since: tuple[Evidence, ...]  # the evidence that came later
    match: Match | None = None  # None for a hook or a deny rule
    loads: tuple[bool, ...] = ()  # for each of those later sessions whose transcript tells: it loaded the file

    @property
    def not_followed(self) -> bool:
        return len(self.since) >= 2

    @property
    def was_loaded(self) -> bool:
        if self.loads:
            return sum(self.loads) > len(self.loads) / 2
        return self.match is None or self.match.document.loading is Loading.ALWAYS


class Survey(Struct, frozen=True):
    case: Case
    rule: Rule
    repo: str  # where the fix belongs; empty for the user's own folder
    repos: tuple[str, ...]  # where it has come up
    matches: tuple[Match, ...] = ()
    cover: ExistingRule | None = None
    command: UserCommand | None = None  # the user's command that most of the evidence follows

    @property
    def rivals(self) -> list[Match]:
        """The lines that may conflict with the rule, the likeliest first."""
        read = (match for match in self.matches if match.document.loading not in _NEVER_READ)
        opposite = {match.place: match for match in reversed(list(read)) if match.relation is Relation.OPPOSITE}
        return sorted(opposite.values(), key=lambda match: -match.score)[:MAX_RIVALS]


class Surveyor:
    def __init__(self, history: History, setup: Setup) -> None:
        self.disk = setup.disk
        self.setup = setup
        self._history = history
        own = setup.folder("")
        self._homes = {"/", str(Path.home()), str(own).removesuffix(f"/{setup.folder('/').name}"), str(own)}
        self._written = LineIndex(self.disk)
        self._message_times = cache(self._read_message_times)

    def survey(self, case: Case, rule: Rule) -> Survey:
        repos = tuple(sorted(set(map(self._project, case.repos))))
        repo = repos[0] if len(repos) == 1 else ""
        if not rule.text:
            return Survey(case, rule, repo, repos)
        command = self._command_followed(case, repos)
        documents = self._documents(case, repos)
        if command:
            documents.append(Document(command.path, command.repo, Loading.ON_DEMAND))
        said = [evidence.sentence for evidence in case.evidence[-5:] if evidence.sentence and not case.rule]
        matches = self._written.matches(rule, said, dict.fromkeys(documents), repos)
        cover = self._enforced(case, rule, repos)
        if cover is None or cover.not_followed:
            cover = self._stated(case, matches, repos) or cover
        return Survey(case, rule, repo, repos, tuple(matches), cover, command)

    def commands(self, repos: Sequence[str]) -> dict[str, UserCommand]:
        """The commands and skills that can be used in all of these repositories."""
        shared = self.setup.commands(repos[0]) if len(repos) == 1 else {}
        return shared | self.setup.commands("")

    def has_stopped(self, survey: Survey, written: float) -> bool:
        """Whether there has been enough work since then for the rule to have come up twice, at its earlier pace."""
        said = [evidence.time for evidence in survey.case.evidence]
        if not said:
            return False
        times = self._message_times(frozenset(survey.case.repos))
        pace = (bisect_right(times, max(said)) - bisect_right(times, min(said))) / max(len(said) - 1, 1)
        return len(times) - bisect_right(times, written) >= max(MIN_MESSAGES_SINCE, 2 * pace)

    def _project(self, repo: str) -> str:
        """Sessions in the home folder belong to no repository: its `.claude` is the user's own."""
        return "" if repo in self._homes else repo

    def _documents(self, case: Case, repos: Sequence[str]) -> list[Document]:
        """The files of the user and of these repositories, and those of the subfolders that the evidence is from."""
        found = {(one.repo, one.path): one for repo in ("", *repos) for one in self.setup.documents(repo)}
        for repo, cwd in sorted({(self._project(one.scene.repo), one.scene.cwd) for one in case.evidence}):
            is_subfolder = repo and Path(repo) in Path(cwd).parents
            if is_subfolder and git_top(Path(cwd)) == git_top(Path(repo)):  # not in a worktree
                for one in self.setup.documents(repo, cwd):
                    loading = Loading.ON_PATHS if one.loading is Loading.ALWAYS else one.loading
                    found.setdefault((repo, one.path), replace(one, loading=loading))
        return list(found.values())

    def _command_followed(self, case: Case, repos: Sequence[str]) -> UserCommand | None:
        names = Counter(evidence.scene.command for evidence in case.evidence if evidence.sentence)
        for name, count in names.most_common(1):
            if name and count > max(len(case.evidence) / 2, 1):
                return self.commands(repos).get(name)
        return None

    def _stated(self, case: Case, matches: Sequence[Match], repos: Sequence[str]) -> ExistingRule | None:
        same = [one for one in matches if one.relation is Relation.SAME and one.document.loading not in _NEVER_READ]
        scopes = {match.document.repo for match in same}
        if "" not in scopes and not (same and scopes >= set(repos)):
            return None
        usable = (match for match in same if "" not in scopes or len(repos) == 1 or not match.document.repo)
        match = min(usable, key=lambda match: match.document.loading is not Loading.ALWAYS)
        cover = _cover(case, match.place, self.disk.written(match.document.path, match.line.source))
        return replace(cover, match=match, loads=self._loads(match.document, cover.since))

    def _loads(self, document: Document, evidence: Sequence[Evidence]) -> tuple[bool, ...]:
        sessions = {item.scene.session: item.scene.cwd for item in evidence}
        told = ((loaded, cwd) for session, cwd in sessions.items() if (loaded := self._history.instructions(session)))
        return tuple(
            any(_is_same(document.path, document.repo, Path(name), cwd) for name in loaded) for loaded, cwd in told
        )

    def _enforced(self, case: Case, rule: Rule, repos: Sequence[str]) -> ExistingRule | None:
        if case.kind is SignalKind.HOOK_BLOCK:
            return None  # that a hook enforces it is the very finding
        actions = [evidence.action for evidence in case.evidence[-10:] if evidence.action]
        candidates = (enforcer for scope in dict.fromkeys(("", *repos)) for enforcer in self.setup.enforcers(scope))
        found = {enforcer.repo: enforcer for enforcer in candidates if enforces(enforcer, rule.text, actions)}
        if "" not in found and not (found and found.keys() >= set(repos)):
            return None
        enforcer = next(iter(found.values()))
        return _cover(case, f"{enforcer.what} in {enforcer.path}", self.disk.written(enforcer.path, enforcer.mark))

    def _read_message_times(self, repos: frozenset[str]) -> list[float]:
        turns = (turn for stream in self._history.streams(repos) for turn in stream)
        return sorted(turn.time for turn in turns if turn.kind is TurnKind.MESSAGE and turn.scene.repo in repos)


def _cover(case: Case, place: str, written: float) -> ExistingRule:
    return ExistingRule(place, written, tuple(evidence for evidence in case.evidence if evidence.time > written))


def _is_same(path: Path, repo: str, loaded: Path, cwd: str) -> bool:
    """A worktree loads its own copy of the repository's file."""
    if os.path.realpath(loaded) == os.path.realpath(path):
        return True
    if not repo or not path.is_relative_to(repo):
        return False
    tops = (top for top in (Path(cwd), *Path(cwd).parents) if top not in Path(repo).parents)
    is_worktree = not Path(cwd).is_relative_to(repo) or re.search("worktrees?/", cwd)
    return bool(is_worktree) and any(loaded == top / path.relative_to(repo) for top in tops)
