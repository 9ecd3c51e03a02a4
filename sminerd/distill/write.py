"""The write step: a fix for each finding, with its repository's instruction files, commands and skills in view."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from sminerd.agents.setup import Setup
from sminerd.distill.files_shown import FilesShown
from sminerd.distill.findings_shown import Doings, describe
from sminerd.distill.fix_checks import ConflictEntry, FixChecker, FixEntry
from sminerd.distill.grounding import ShownText
from sminerd.distill.shapes import (
    FLAG,
    INTEGER,
    NUMBER,
    TEXT,
    UnusableError,
    as_object,
    list_of,
    one_of,
    optional,
    read_as,
    record,
)
from sminerd.distill.work import Terms, Work, json_line
from sminerd.model.cases import Case, History
from sminerd.model.distilled import Checked, FixForm, ModelConflict, Needless
from sminerd.model.guards import GUARD_KINDS, STANCES
from sminerd.model.tasks import MAX_PROMPT, Step
from sminerd.remedy.model_fixes import is_overtaken
from sminerd.remedy.targets import Targets

_MOST_FINDINGS = 40  # in one task
_LEAST_SHARE, _MOST_SHARE = 0.45, 0.7  # of a prompt is for the findings, as the files leave room
_GUARD = record(
    kind=one_of(*GUARD_KINDS),
    stance=one_of(*STANCES),
    reason=TEXT,
    edits=FLAG,
    **dict.fromkeys(("commands", "flags", "paths", "branches", "needs"), list_of(TEXT)),
)
_FIX = record(
    finding=TEXT,
    fix=one_of(*FixForm),
    because=optional(one_of(*Needless)),
    **dict.fromkeys(("of", "rule", "reason", "file", "heading"), TEXT),
    line=optional(INTEGER),
    old=TEXT,
    text=TEXT,
    skill=optional(record(name=TEXT, description=TEXT, arguments=TEXT)),
    guard=optional(_GUARD),
    confidence=NUMBER,
)
_CONFLICT = record(file=TEXT, line=INTEGER, old=TEXT, other_file=TEXT, other_line=INTEGER, reason=TEXT, text=TEXT)
_MOST_CONFLICTS = 3


class WriteWork(Work):
    step = Step.WRITE
    schema = record(fixes=list_of(_FIX), conflicts=list_of(_CONFLICT))

    def __init__(
        self, terms: Terms, cases: Mapping[str, Case], shown: Sequence[str], history: History, setup: Setup
    ) -> None:
        """`cases` are all findings that may get a fix. `shown` are those that a report would list, the best first."""
        super().__init__(terms)
        self._cases = cases
        self._shown = shown
        self._history = history
        self._setup = setup
        self._targets = cache(partial(Targets, setup))
        self._doings = cache(self._read_doings)
        self._room = terms.max_characters - len(self.instructions) - len("\n# Findings\n\n")

    @property
    def waiting(self) -> list[str]:
        return [name for name in self._shown if self._needs_fix(self._cases[name])]

    def _needs_fix(self, case: Case) -> bool:
        """It is written again once its evidence has changed by half, or the files have overtaken it."""
        if (fix := case.fix) is None:
            return True
        changed = len({evidence.turn for evidence in case.evidence}.symmetric_difference(fix.members))
        return changed >= max(len(fix.members) / 2, 2) or is_overtaken(fix, self._targets(fix.repo))

    def _repo(self, subject: str) -> str:
        """Where it has come up most. The home folder and a repository that is gone have only the user's own files."""
        times = Counter(evidence.scene.repo for evidence in self._cases[subject].evidence)
        real = (repo for repo, _ in times.most_common() if repo not in ("/", str(Path.home())))
        return next(filter(self._setup.exists, real), "")

    def batches(self, subjects: Sequence[str]) -> Iterator[Sequence[str]]:
        by_repo: dict[str, dict[str, int]] = {}
        for subject in subjects:
            by_repo.setdefault(self._repo(subject), {})[subject] = len(self._line(subject))
        for repo, sizes in by_repo.items():
            spare = 1 - self._files_shown(repo).least_room() / self._room
            yield from self.packed(sizes, int(self._room * min(max(spare, _LEAST_SHARE), _MOST_SHARE)), _MOST_FINDINGS)

    def prompt(self, subjects: Sequence[str]) -> str:
        cases = [self._cases[subject] for subject in subjects if subject in self._cases]
        findings = "".join(self._line(case.id) for case in cases)
        return f"{self.instructions}{self._files(cases, self._room - len(findings))}\n# Findings\n\n{findings}"

    def name_of(self, subject: str, subjects: Sequence[str]) -> str:
        return f"Finding {subject}"

    def _files(self, cases: Sequence[Case], room: int) -> str:
        repo = self._repo(cases[0].id)
        followed = {evidence.scene.command for case in cases for evidence in case.evidence}
        rules = [f"{case.title} {case.evidence[-1].sentence[:200]}" for case in cases]
        return self._files_shown(repo).text(rules, followed, room)

    def _files_shown(self, repo: str) -> FilesShown:
        return FilesShown(self._targets(repo), self._doings(repo).uses, self.terms.redact)

    def _line(self, subject: str) -> str:
        repo = self._repo(subject)
        for brevity in (1, 2, 4, 8):
            fields = describe(self._cases[subject], repo, self._doings(repo), partial(self._clean, repo), brevity)
            line = json_line(**fields, your_last_answer_failed=self.last_fault(subject))
            if len(line) <= self._room * _LEAST_SHARE / 4:
                break
        return line

    def _clean(self, repo: str, text: str) -> str:
        """With paths as they would stand in a shared file."""
        text = self.terms.redact(text)
        if not repo:
            return text
        text = re.sub(rf"{re.escape(repo)}/(?=[\w.*@-])", "", text)
        return re.sub(rf"{re.escape(repo)}(?:/|(?![\w-]|\.\w))", ".", text)  # not a neighbour, such as `shop-api`

    def _read_doings(self, repo: str) -> Doings:
        evidence = [one for name, case in self._cases.items() if self._repo(name) == repo for one in case.evidence]
        repos = frozenset([repo] if repo else (one.scene.repo for one in evidence))
        skills = {command.name for command in self._targets(repo).commands.values()}
        return Doings(self._history, repos, {one.turn for one in evidence}, skills)

    def check(self, subjects: Sequence[str], answer: Any) -> Checked:
        given = as_object(answer, "fixes")
        entries = given["fixes"]
        by_finding = {str(entry.get("finding")).strip().lower(): entry for entry in entries if isinstance(entry, dict)}
        cases = [self._cases[subject] for subject in subjects if subject in self._cases]
        if not cases:
            return Checked()
        targets = self._targets(self._repo(cases[0].id))
        lines = {case.id: self._line(case.id) for case in cases}
        # The files' share may have been cut in another place when the prompt was made, so here it isn't cut.
        shown = ShownText(_rows([self._files(cases, 20 * MAX_PROMPT), *lines.values()]), partial(_is_in, targets))
        checker = FixChecker(targets, shown, self.terms.redact)
        fixes, faults, twins = {}, {}, {}
        for case in cases:
            try:
                if case.id not in by_finding:
                    raise UnusableError("the answer had no entry for it")
                entry = read_as(by_finding[case.id], FixEntry)
                fixes[case.id] = checker.fix(entry, case, ShownText([lines[case.id]]))
                if fixes[case.id].needless is Needless.DUPLICATE:
                    twins[case.id] = entry.of.strip().lower()
            except UnusableError as error:
                faults[case.id] = str(error)
        for name, other in twins.items():
            if other not in fixes or other in twins:
                faults[name] = "`of` wasn't a finding with a fix in the same answer"
                del fixes[name]
        return Checked(
            fixes=fixes,
            duplicates={name: other for name, other in twins.items() if name in fixes},
            conflicts=tuple(_conflicts(checker, given.get("conflicts"))),
            faults=faults,
        )


def _conflicts(checker: FixChecker, entries: Any) -> Iterator[ModelConflict]:
    """They are an extra, so one that is unsound is dropped, and not asked about again."""
    for entry in entries[:_MOST_CONFLICTS] if isinstance(entries, list) else ():
        with suppress(UnusableError):
            yield checker.conflict(read_as(entry, ConflictEntry))


def _rows(texts: Iterable[str]) -> Iterator[str]:
    """Each string of a line of JSON on a row of its own, so that two of them can't add up to one command."""
    for text in texts:
        yield text.replace('", "', "\n").replace("\\n", " ").replace('\\"', '"')


def _is_in(targets: Targets, name: str) -> bool:
    path = Path(name)
    is_inner = not path.is_absolute() and ".." not in path.parts
    return bool(targets.repo) and is_inner and targets.disk.exists(targets.repo / path)
