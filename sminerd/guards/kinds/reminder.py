"""A reminder at the right moment.

"Does this need tests?", asked time and again, becomes a word to the agent when source has changed and no test has: at a
commit, at a pull request or when it stops. The backtest picks the moment, unless the user named one.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from sminerd.guards.kinds.command import is_plain
from sminerd.guards.remarks import Candidate, Remark, agreed
from sminerd.guards.script.patterns import is_any, is_source, is_under
from sminerd.model.guards import Guard
from sminerd.model.lists import listed
from sminerd.shell.names import name_of


class _Companion(Struct, frozen=True):
    """Files that should change along with the source."""

    name: str
    words: str
    paths: tuple[str, ...]


class _Chore(Struct, frozen=True):
    """A command that should run after the source has changed."""

    name: str
    words: str
    tasks: str  # what task runners call it
    programs: tuple[str, ...]


def _kept_up(noun: str) -> str:
    return (
        rf"\b(?:updat\w*|add\w*|forg[eo]t\w*|miss\w*|refresh\w*|sync\w*|what about|where'?s)\b[^.?!\n]{{0,40}}?{noun}"
        rf"|{noun}[^?!\n]{{0,40}}?\b(?:updat|stale|outdated|up.to.date|out of date|in sync|entry|too\b|as well)"
    )


_SOME = r"(?: (?:a|an|any|some|more|the|new|few|simple|unit|integration|regression|e2e|missing|proper))*"
_TESTS = _Companion(
    "tests",
    rf"\b(?:add\w*|writ\w+|creat\w+|includ\w+|needs?|missing|forgot|(?:are|is) there|we have|where are|what about)"
    rf"{_SOME} (?:tests?|specs?|test coverage)\b(?! (?:first|plan|file|helper|repo))",
    ("test", "tests", "spec", "__tests__", "e2e", "test_*", "*_test.*", "*.test.*", "*.spec.*", "*_spec.*", "*Tests.*"),
)
_COMPANIONS = (
    _TESTS,
    _Companion("the changelog", _kept_up(r"\bchange ?log"), ("CHANGELOG*", "CHANGES*", ".changeset", "changelog.d")),
    _Companion(
        "the version",
        r"\bbump\w* (?:\w+ )?version|\bversion bump",
        ("package.json", "pyproject.toml", "Cargo.toml", "VERSION", "version.*", "_version.py", "*.gemspec"),
    ),
    _Companion("the README", _kept_up(r"\breadme"), ("README*",)),
    _Companion("the docs", _kept_up(r"\b(?:docs|documentation)\b"), ("docs", "doc", "README*", "*.mdx", "*.rst")),
)
_CHORES = (
    _Chore(
        "the tests",
        r"tests?\b(?! (?:in|with|on|using|via|through|as|from)\b)",
        "test*|check",
        (
            "pytest|jest|vitest|rspec|tox|nox|phpunit|ctest",
            "python|python3 -m pytest|unittest",
            "make|just|task|mise|rake ci",  # but `npm ci` only installs
            "npm|pnpm|yarn|bun|mise run ci",
        ),
    ),
    _Chore("the linter", r"lint(?:er|ing)?\b", "lint*|check|clippy|vet", ("eslint|ruff|golangci-lint|flake8|rubocop",)),
    _Chore("the formatter", r"(?:format(?:ter|ting)?|fmt)\b", "fmt*|format*", ("prettier|black|gofmt", "ruff format")),
    _Chore("the type checker", r"type[- ]?check\w*", "type*|tsc*|check", ("mypy|pyright|tsc",)),
)
_RUNNERS = "npm|pnpm|yarn|bun|deno|make|just|task|mise|go|cargo|dotnet|mvn|gradle|gradlew|mix|rake|swift"
_LAUNCHERS = "npm|pnpm|yarn|bun|mise|uv|poetry|pdm|bundle"
_RUN = r"\b(?:re-?)?r[au]n(?:ning)? (?:(?:the|all|our|full|unit|\w+ and) )*`?"
_MOMENTS = (
    (r"\bcommit", ("git commit",), "before you commit"),
    (r"\bpush", ("git push",), "before you push"),
    (r"\b(?:prs?|pull requests?)\b", ("gh pr create",), "before you open a pull request"),
    (r"\b(?:done|finish\w*)\b", (), "before you finish"),
)


def derive(remarks: Sequence[Remark]) -> Iterator[Candidate]:
    companions, chores = agreed(remarks, _companions), agreed(remarks, _chores)
    for _, commands, when in _moments(remarks) if companions or chores else ():
        if companions:
            yield _to_update(companions, commands, when)
        else:
            yield _to_run(chores[0], remarks, commands, when)


def _moments(remarks: Sequence[Remark]) -> list[tuple[str, tuple[str, ...], str]]:
    """The one that the user named; or else a stop, and any command around which they tend to ask."""
    if named := agreed(remarks, _named_moments):
        return named[:1]
    around = [[*remark.before, *remark.after] for remark in remarks]
    return [
        moment
        for moment in _MOMENTS
        if not moment[1] or 4 * sum(any(is_any(one, moment[1]) for one in near) for near in around) >= len(remarks)
    ]


def _named_moments(remark: Remark) -> Iterator[tuple[str, tuple[str, ...], str]]:
    """Anywhere in the message: "commit this, and update the changelog" names one outside the rule's own words."""
    return (moment for moment in _MOMENTS if re.search(moment[0], f"{remark.words}\n{remark.message}"))


def _to_update(companions: Sequence[_Companion], commands: tuple[str, ...], when: str) -> Candidate:
    names = listed(companion.name for companion in companions)
    task = "add or update tests" if names == _TESTS.name else f"update {names}"
    rule = f"When you change source, {task} {when}."
    reason = (
        f"Source changed and {names} did not. The user keeps asking for this: {task} now, or say why there is no need."
    )
    paths = tuple(dict.fromkeys(path for companion in companions for path in companion.paths))
    exceptions = () if _TESTS in companions else _TESTS.paths  # a change to tests alone needs no docs
    guard = Guard("reminder", "advise", reason, commands, paths=paths, exceptions=exceptions)
    return Candidate(guard, rule, request="|".join(companion.words for companion in companions))


def _to_run(chore: _Chore, remarks: Sequence[Remark], commands: tuple[str, ...], when: str) -> Candidate:
    needs = chore.programs
    if chore.tasks:
        tools = "|".join([chore.tasks, chore.programs[0]])
        needs += (f"{_RUNNERS}|npx|bunx|uvx {tools}", f"{_LAUNCHERS} run|exec {tools}")
    usual = agreed(remarks, lambda remark: (name_of(command) for command in remark.after if is_any(command, needs)))
    name = f"`{usual[0]}`" if usual and is_plain(usual[0]) else chore.name
    reason = f"Source changed since you last ran {name}. The user keeps asking for this: run it now."
    return Candidate(Guard("reminder", "advise", reason, commands, needs=needs), f"Run {name} {when}.")


def _companions(remark: Remark) -> Iterator[_Companion]:
    name = posixpath.basename(remark.edited_after)
    is_known = any(is_under(remark.edited_after, companion.paths) for companion in _COMPANIONS)
    if is_plain(name) and remark.names(name) and not (is_known or is_source(name)):
        own = _Companion(f"`{name}`", _kept_up(re.escape(name.lower())), (name,))
        yield from [own] if remark.wants(own.words) else []
    for companion in _COMPANIONS:
        forgotten = remark.says(rf"\b(?:no|without|not|n'?t) (?:\w+ ){{0,2}}{companion.name.split()[-1].lower()}")
        followed = is_under(posixpath.join(*remark.edited_after.split("/")[-3:]), companion.paths)
        if remark.wants(companion.words) or (followed and (forgotten or remark.foreign)):
            yield companion


def _chores(remark: Remark) -> Iterator[_Chore]:
    for chore in _CHORES:
        if remark.wants(_RUN + chore.words) or remark.says(rf"(?:^|[,:] |always ){chore.words} (?:first|before)\b"):
            yield chore
    for command in remark.after:
        name = name_of(command)
        if is_plain(name) and command.program not in ("git", "gh") and remark.wants_name(name, _RUN):
            yield _Chore(f"`{name}`", "", "", (name,))
