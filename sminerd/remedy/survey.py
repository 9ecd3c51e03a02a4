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
from sminerd.model.lists import most
from sminerd.model.setup import NEVER_READ, Document, Loading, UserCommand
from sminerd.model.signals import SignalKind
from sminerd.remedy.enforcers import enforces
from sminerd.remedy.wording import Rule
from sminerd.remedy.written import LineIndex, Match

MIN_MESSAGES_SINCE = 5  # before silence is taken for a cure
MAX_RIVALS = 3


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
            return most(self.loads)
        return self.match is None or self.match.document.loading is Loading.ALWAYS


class Survey(Struct, frozen=True):
    case: Case
    rule: Rule
    repo: str  # where the fix belongs; empty for the user's own folder
    repos: tuple[str, ...]  # where it has come up
    setup: Setup  # of the agents that are used there, and of those that it was said to
    matches: tuple[Match, ...] = ()
    cover: ExistingRule | None = None
    command: UserCommand | None = None  # the user's command that most of the evidence follows

    @property
    def statements(self) -> list[Match]:
        """The lines that state the rule, in files that some agent reads."""
        return [one for one in self.matches if one.relation is Relation.SAME and one.document.loading not in NEVER_READ]

    @property
    def said_to(self) -> list[str]:
        """The agents' names. A rule from `finding add` is for all."""
        return agents_told(self.case, self.setup)

    def is_written_for(self, agent: str, repo: str) -> bool:
        lines = (one for one in self.statements if one.document.repo in ("", repo))
        return any(one.document.reaches(agent, one.line.number) for one in lines)

    @property
    def rivals(self) -> list[Match]:
        """The lines that may conflict with the rule, the likeliest first."""
        read = (match for match in self.matches if match.document.loading not in NEVER_READ)
        opposite = {match.place: match for match in reversed(list(read)) if match.relation is Relation.OPPOSITE}
        return sorted(opposite.values(), key=lambda match: -match.score)[:MAX_RIVALS]


def agents_told(case: Case, setup: Setup) -> list[str]:
    """Those of a setup's agents that a rule was said to, by name; all, if it was said to none."""
    names = {one.scene.agent for one in case.evidence}
    return [name for name in setup.agents if name in names] or list(setup.agents)


def setup_for_case(case: Case, setup: Setup) -> Setup:
    return setup.used_in(case.repos, {one.scene.agent for one in case.evidence})


class Surveyor:
    def __init__(self, history: History, setup: Setup) -> None:
        self.disk = setup.disk
        self.setup = setup
        self._history = history
        own = setup.folder("")
        self._homes = {"/", str(Path.home()), str(own).removesuffix(f"/{setup.folder('/').name}"), str(own)}
        self._written = LineIndex(self.disk)
        self._message_times = cache(history.message_times)

    def survey(self, case: Case, rule: Rule) -> Survey:
        repos = tuple(sorted(set(map(self._project, case.repos))))
        repo = repos[0] if len(repos) == 1 else ""
        survey = Survey(case, rule, repo, repos, setup_for_case(case, self.setup))
        if not rule.text:
            return survey
        command = self._command_followed(survey)
        documents = self._documents(case, repos, survey.setup)
        if command:
            documents.append(Document(command.path, command.repo, Loading.ON_DEMAND, misses=command.misses))
        survey = replace(survey, matches=tuple(self._written.matches(rule, dict.fromkeys(documents), repos)))
        cover = self._enforced(survey)
        if cover is None or cover.not_followed:
            cover = self._stated(survey) or cover
        return replace(survey, cover=cover, command=command)

    def commands(self, survey: Survey) -> dict[str, UserCommand]:
        """The commands and skills that can be used in all the repositories where a rule has come up."""
        shared = survey.setup.commands(survey.repos[0]) if len(survey.repos) == 1 else {}
        return shared | survey.setup.commands("")

    def has_stopped(self, survey: Survey, written: float) -> bool:
        """Whether there has been enough work since then for the rule to have come up twice, at its earlier pace."""
        said = [evidence.time for evidence in survey.case.evidence]
        if not said:
            return False
        times = self._message_times(frozenset(survey.case.repos))
        pace = (bisect_right(times, max(said)) - bisect_right(times, min(said))) / max(len(said) - 1, 1)
        return len(times) - bisect_right(times, written) >= max(MIN_MESSAGES_SINCE, 2 * pace)

    def _project(self, repo: str) -> str:
        """Sessions in the home folder belong to no repository: an agent's folder there is the user's own."""
        return "" if repo in self._homes else repo

    def _documents(self, case: Case, repos: Sequence[str], setup: Setup) -> list[Document]:
        """The files of the user and of these repositories, and those of the subfolders that the evidence is from."""
        found = {(one.repo, one.path): one for repo in ("", *repos) for one in setup.documents(repo)}
        for repo, cwd in sorted({(self._project(one.scene.repo), one.scene.cwd) for one in case.evidence}):
            is_subfolder = repo and Path(repo) in Path(cwd).parents
            if is_subfolder and git_top(Path(cwd)) == git_top(Path(repo)):  # not in a worktree
                for one in setup.documents(repo, cwd):
                    loading = Loading.ON_PATHS if one.loading is Loading.ALWAYS else one.loading
                    found.setdefault((repo, one.path), replace(one, loading=loading))
        return list(found.values())

    def _command_followed(self, survey: Survey) -> UserCommand | None:
        case = survey.case
        names = Counter(evidence.scene.command for evidence in case.evidence if evidence.sentence)
        for name, count in names.most_common(1):
            if name and count > max(len(case.evidence) / 2, 1):
                return self.commands(survey).get(name)
        return None

    def _stated(self, survey: Survey) -> ExistingRule | None:
        case, repos = survey.case, survey.repos
        told = self._told(survey)
        if not all(survey.is_written_for(agent, repo) for agent, repo in told):
            return None
        same = [
            one for one in survey.statements if any(one.document.reaches(name, one.line.number) for name, _ in told)
        ]
        scopes = {match.document.repo for match in same}
        usable = (match for match in same if "" not in scopes or len(repos) == 1 or not match.document.repo)
        match = min(usable, key=lambda match: match.document.loading is not Loading.ALWAYS)
        cover = _cover(case, match.place, self.disk.written(match.document.path, match.line.source))
        return replace(cover, match=match, loads=self._loads(match.document, cover.since))

    def _told(self, survey: Survey) -> set[tuple[str, str]]:
        """Each agent that the rule was said to, with the repository."""
        scenes = {one.scene for one in survey.case.evidence if one.scene.agent in survey.setup.agents}
        told = {(scene.agent, self._project(scene.repo)) for scene in scenes}
        return told or {(agent, repo) for agent in survey.setup.agents for repo in survey.repos}

    def _loads(self, document: Document, evidence: Sequence[Evidence]) -> tuple[bool, ...]:
        sessions = {item.scene.session: item.scene.cwd for item in evidence if document.reaches(item.scene.agent)}
        told = ((loaded, cwd) for session, cwd in sessions.items() if (loaded := self._history.instructions(session)))
        return tuple(
            any(_is_same(document.path, document.repo, Path(name), cwd) for name in loaded) for loaded, cwd in told
        )

    def _enforced(self, survey: Survey) -> ExistingRule | None:
        case, rule, repos = survey.case, survey.rule, survey.repos
        if case.kind is SignalKind.HOOK_BLOCK:
            return None  # that a hook enforces it is the very finding
        actions = [evidence.action for evidence in case.evidence[-10:] if evidence.action]
        candidates = (enforcer for scope in dict.fromkeys(("", *repos)) for enforcer in survey.setup.enforcers(scope))
        found = {(one.agent, one.repo): one for one in candidates if enforces(one, rule.text, actions)}
        if not all((agent, "") in found or (agent, repo) in found for agent, repo in self._told(survey)):
            return None
        enforcer = next(one for one in found.values() if one.agent in survey.said_to)
        return _cover(case, f"{enforcer.what} in {enforcer.path}", self.disk.written(enforcer.path, enforcer.mark))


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
