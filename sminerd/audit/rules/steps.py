"""Required steps: "Run `cargo test` before committing".

A chance is a commit, a push or a pull request that follows edits to source; for "at the end of a task" it is a session.
The rule is broken if the step didn't run at all since the previous one. Where the step may have run unseen, there was
no chance: in a subagent whose transcript is missing, in the person's own shell, or in a line that was stored cut short.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from sminerd.audit.file_lines import CODE_SPAN, SECOND_NEGATION, FileLine, may_mean_its_opposite, without_code
from sminerd.audit.rules.tally import (
    ChanceCount,
    commands_of,
    is_limited,
    own_commands,
)
from sminerd.audit.subject import Session, Subject
from sminerd.guards.replay import refusals, root_of
from sminerd.guards.script.patterns import is_any, is_source
from sminerd.instructions.defuse import code, short
from sminerd.language.sentences import sentences
from sminerd.model.actions import ActionKind
from sminerd.model.guards import Guard
from sminerd.model.turns import SHELL_ESCAPE, TEXT_LIMIT, Turn, TurnKind
from sminerd.shell.catalogue import SCENERY, WITH_SUBCOMMANDS
from sminerd.shell.names import name_of
from sminerd.shell.scanner import SimpleCommand, arguments, command_of, only_looks


class Moment(Struct, frozen=True):
    words: str  # a pattern
    commands: tuple[str, ...]  # none for the end of a session
    chances: str  # what the note calls them
    git_hooks: tuple[str, ...] = ()  # those that run by then


_BEFORE = r"\b(?:before|prior to) (?:you |each |every |any |an? |the |making |creating |opening |submitting |git )*"
_MOMENTS = (
    Moment(rf"{_BEFORE}commit|\bpre-commit check|\bcommit without", ("git commit",), "commits", ("pre-commit",)),
    Moment(rf"{_BEFORE}push|\bpush without", ("git push",), "pushes", ("pre-commit", "pre-push")),
    Moment(rf"{_BEFORE}(?:prs?|pull requests?)\b", ("gh pr create",), "pull requests", ("pre-commit", "pre-push")),
    Moment(
        rf"{_BEFORE}(?:finish|complet|consider\w* .{{0,20}}(?:done|complete))|\bat the end of (?:any|each|every|a) task"
        r"|\bafter (?:each |every |any |all |making |you make )+(?:code )?"
        r"(?:change|modification|edit)s?\b(?! to| in| of)",
        (),
        "sessions",
    ),
)
# What the commands of one job have in their words. One of them that runs does some of the job, if not as written.
_JOBS = {
    "the tests": r"test|spec\b|jest|tox\b|nox\b",
    "the linter": r"lint|clippy|ruff|biome|flake8|rubocop|\bvet\b",
    "the formatter": r"fmt|format|prettier|black\b|biome|fumpt",
    "the type checker": r"tsc|type-?check|mypy|pyright",
    "the build": r"build|compile",
}
_NAMED_JOBS = {"tests?|test suite": "the tests", "lint(?:er|ers|ing)?": "the linter", "formatter": "the formatter"}
_ALL_CHECKS = re.compile(
    r"(?:^| |/)(?:checks?|ci|verify|validate|all|qa|pre-?commit|prek|preflight|lefthook)(?:$|[ .])"
)
_LAUNCHERS = frozenset({"run", "exec", "npx", "bunx", "uvx", "uv", "poetry", "pdm", "bundle", "bash", "sh"})
_RUNNERS = frozenset({"npm", "pnpm", "yarn", "bun", "python", "python3"})
_LANGUAGES = {
    "cargo": "rs",
    "go golangci-lint gofmt gofumpt": "go",
    "pytest ruff mypy pyright black uv poetry python python3": "py",
    "npm pnpm yarn bun npx bunx deno eslint prettier tsc": "js jsx mjs ts tsx vue svelte astro",
}
_ASIDE = re.compile(r"(?<=`) \([^()]*\)")  # after a command, as in "`make t` (alias: `make test`)"
_GIT_HOOK_FILES = (".husky/{}", ".git/hooks/{}", ".githooks/{}", ".pre-commit-config.yaml", "lefthook.yml", "hk.pkl")


class RequiredStep(Struct, frozen=True):
    line: FileLine
    moment: Moment
    name: str  # "`cargo test`", or "the tests"
    words: tuple[str, ...]  # those that tell its command from others; none if the line names only the job
    job: str  # a pattern; empty for a command of no known job
    command: str = ""  # its program and subcommands
    aliases: tuple[str, ...] = ()  # other commands that the line gives for it


def tallies(subject: Subject) -> Iterator[ChanceCount]:
    seen = set()
    for step in (step for lines in subject.binding_lines() for line in lines for step in _steps(line, lines)):
        if (step.name, step.moment) not in seen and not _is_run_by_a_hook(subject, step):
            seen.add((step.name, step.moment))
            yield _tally(subject, step)


def _steps(line: FileLine, lines: Sequence[FileLine]) -> Iterator[RequiredStep]:
    """The moment is in the command's own sentence, or else in what introduces a bare command."""
    if may_mean_its_opposite(line):
        return
    is_bare = line.is_shell or re.match(r"(?i)(?:[\w *]{1,25}: ?\**|run:?)? ?`", line.text)
    if is_bare and not _moment(line.text):
        # A lead-in such as "**Frontend:**" narrows its heading down.
        is_general = not line.lead_in or re.search(r"(?i)\b(?:run|must|always|these|following)\b", line.lead_in)
        moment = _moment(line.lead_in) or (_moment(line.heading) if is_general else None)
        is_elsewhere = line.is_shell and any(one.group == line.group and one.text[:3] == "cd " for one in lines)
        is_order = not is_limited(line.lead_in, line.heading, line.prose) and not _is_negated(line.prose)
        if moment and is_order and not is_elsewhere:
            written = [line.text] if line.is_shell else CODE_SPAN.findall(line.text)[:1]
            is_alone = line.is_shell and sum(one.group == line.group for one in lines) == 1
            # The sentence above a lone command is the rule.
            above = [one for one in lines if one.number < line.number and is_alone][-1:]
            yield from _commands(next((one for one in above if one.text == line.lead_in), line), moment, written)
        return
    if line.is_shell or is_limited(line.heading, line.lead_in):
        return
    for sentence in sentences(line.text.replace("**", "")):
        prose = without_code(sentence)
        is_partial = is_limited(sentence) or re.search(r"\b(?:for|in) ", prose)
        says_to_run = re.search(r"\brun(?:ning)?\b|\bmust pass", prose) and not _is_negated(prose)
        if (moment := _moment(sentence)) and says_to_run and not is_partial:
            yield from _commands(line, moment, CODE_SPAN.findall(_ASIDE.sub("", sentence)))
            for words, job in _NAMED_JOBS.items() if "`" not in sentence and sentence[-1] != ":" else ():
                if re.search(rf"\b(?:run|running|and)(?: the| all)* (?:{words})\b", prose):
                    yield RequiredStep(line, moment, job, (), _JOBS[job])


def _is_negated(prose: str) -> bool:
    """True for "don't run it" and "skip it", and false for "don't skip it"."""
    return bool(re.search(r"\b(?:never|not|avoid|no need)\b|n't\b", prose)) != bool(SECOND_NEGATION.search(prose))


def _moment(text: str) -> Moment | None:
    return next((moment for moment in _MOMENTS if re.search(moment.words, without_code(text))), None)


def _commands(line: FileLine, moment: Moment, written: Sequence[str]) -> Iterator[RequiredStep]:
    for text in written:
        found = [command for command in commands_of(text) if command.argv]
        if any(command.program in SCENERY for command in found) or re.search(r"[<{$]", text.partition("#")[0]):
            return  # for one folder only, or with a blank to fill in
        aside = (
            _ASIDE.match(line.text, line.text.find(f"`{text}`") + len(text) + 2) if f"`{text}`" in line.text else None
        )
        named = (one for span in CODE_SPAN.findall(aside[0] if aside else "") for one in commands_of(span) if one.argv)
        aliases = tuple(name_of(one) for one in named if one.program[:1].isalpha())
        for command in (one for one in found if one.program not in ("git", "gh") and not only_looks(one)):
            words = _telling_words(command)
            job = "|".join(pattern for pattern in _JOBS.values() if re.search(pattern, " ".join(words)))
            if words and (job or command.program in WITH_SUBCOMMANDS):
                yield RequiredStep(
                    line, moment, code(" ".join(command.argv), 60), words, job, name_of(command), aliases
                )


def _telling_words(command: SimpleCommand) -> tuple[str, ...]:
    """`bun run lint`, `bun lint` and `npm run lint` are all `lint`; `uv run pytest -q tests` is `pytest`."""
    words = [command.program, *arguments(command)[0]]
    while words[1:] and words[0] in _LAUNCHERS | _RUNNERS:
        words = words[1:]
    words = [posixpath.basename(word) for word in words if word != "run"]
    return tuple(words[: 2 if words and words[0] in WITH_SUBCOMMANDS else 1])


def _is_run_by_a_hook(subject: Subject, step: RequiredStep) -> bool:
    """By git's or the agent's. A hook that hands on to a task of all checks may run any step."""
    top = Path(subject.repo)
    files = {top / name.format(hook) for hook in step.moment.git_hooks or ("pre-commit",) for name in _GIT_HOOK_FILES}
    texts = [subject.disk.text(path) for path in sorted(files)] if subject.repo else []
    texts += [f"{one.mark} {one.what}" for repo in {subject.repo, ""} for one in subject.setup.enforcers(repo)]
    rows = [row for text in texts for row in text.lower().split("\n") if not row.lstrip().startswith("#")]
    wanted = step.job or re.escape(step.words[-1])
    is_tidying = any(_JOBS[job] in step.job for job in ("the linter", "the formatter"))
    pattern = rf"{wanted}|(?:run|make|just) (?:check|ci|verify|validate|pre-?commit)" + "|lint-staged" * is_tidying
    return any(re.search(pattern, row) for row in rows)


def _tally(subject: Subject, step: RequiredStep) -> ChanceCount:
    what = f"{step.moment.chances} that followed edits to source"
    breach, kept = f"{step.name} didn't run before {{}} {what}", f"{step.name} ran before all {{}} {what}"
    if not step.moment.commands:
        breach = f"{step.name} never ran in {{}} sessions that edited source"
        kept = f"{step.name} ran in all {{}} sessions that edited source"
    tally = ChanceCount(step.line, subject.written(step.line), breach, kept, _reminder(step))
    extensions, in_part = _extensions(subject, step), 0
    for session in subject.sessions_given(step.line):
        for chance, stretch in _stretches(session, step.moment):
            edited = [path for turn in stretch if (path := _edited_source(subject, turn, extensions))]
            if not edited or stretch[0].time < tally.since:
                continue
            ran = [one for turn in stretch if turn.action.is_shell for one in _before(turn, chance, step.moment)]
            if any(_does(command, step) for command in ran):
                tally.chances.append(chance)
            elif not _may_have_run_unseen(stretch, ran):
                tally.chances.append(chance)
                similar = next((name_of(one) for one in ran if _is_of_the_job(one, step)), "")
                in_part += bool(similar)
                instead = f"; {code(similar, 50)} ran" if similar else ""
                tally.breaches[chance] = f"edited {short(edited[-1], 70)}{instead}"
    if in_part:
        tally.remark = f"In {in_part:,} of those, another command did some of that job."
    return tally


def _stretches(session: Session, moment: Moment) -> Iterator[tuple[Turn, list[Turn]]]:
    """Each call that is the moment, with what the agent and the person ran since the one before, itself included."""
    stopped, failed = refusals(session), {turn.ref for turn in session if turn.kind is TurnKind.FAILURE}
    stretch: list[Turn] = []
    for turn in session:
        is_void = turn.ref in stopped or (turn.action.is_edit and turn.ref in failed)
        if (turn.kind is TurnKind.CALL and not is_void) or (
            turn.kind is TurnKind.COMMAND and turn.name == SHELL_ESCAPE
        ):
            stretch.append(turn)
            found = own_commands(turn, moment.commands[0].split()[1]) if moment.commands else ()
            if turn.ref not in failed and any(is_any(command, moment.commands) for command in found):
                yield turn, stretch
                stretch = []
    if stretch and not moment.commands:
        yield stretch[-1], stretch


def _before(turn: Turn, chance: Turn, moment: Moment) -> Iterator[SimpleCommand]:
    for command in commands_of(turn.text):
        if turn is chance and is_any(command, moment.commands):
            return
        yield from [command] if command.argv else []


def _does(command: SimpleCommand, step: RequiredStep) -> bool:
    if not step.words:
        return _is_of_the_job(command, step)
    if name_of(command) in step.aliases:
        return True
    words = _telling_words(command)
    return words[: len(step.words)] == step.words or (len(step.words) == 1 and step.words[0] in command.argv[1:6])


def _is_of_the_job(command: SimpleCommand, step: RequiredStep) -> bool:
    is_work = command.program not in ("git", "gh", "test") and not only_looks(command)
    return bool(step.job and is_work and re.search(step.job, " ".join(_telling_words(command))))


def _may_have_run_unseen(stretch: Sequence[Turn], ran: Sequence[SimpleCommand]) -> bool:
    if any(_ALL_CHECKS.search(" ".join(_telling_words(one))) for one in ran if one.program not in ("cargo", "gh")):
        return True
    after_edits = stretch[next(at for at, turn in enumerate(stretch) if turn.action.is_edit) :]
    has_subagents = any(turn.scene.subagent for turn in after_edits)
    return any(
        turn.kind is TurnKind.COMMAND
        or (turn.action.kind is ActionKind.OTHER and not has_subagents)
        or (turn.action.is_shell and len(turn.text) >= TEXT_LIMIT and turn is not stretch[-1])
        for turn in after_edits
    )


def _extensions(subject: Subject, step: RequiredStep) -> set[str]:
    """Of the source that a step is about: by its program, or else the kind that is edited most."""
    families = [set(kinds.split()) for kinds in _LANGUAGES.values()]
    for programs, family in zip(_LANGUAGES, families, strict=True):
        if step.command.partition(" ")[0] in programs.split():
            return family
    kinds = Counter(path.rpartition(".")[2] for path in subject.edits.elements() if is_source(path))
    commonest = max(kinds, key=kinds.__getitem__, default="")
    return next((family for family in families if commonest in family), {commonest})


def _edited_source(subject: Subject, turn: Turn, extensions: set[str]) -> str:
    path = turn.action.edited.replace("\\", "/")
    if path.rpartition(".")[2] not in extensions or not path.startswith(f"{(top := root_of(turn.scene))}/"):
        return ""
    inside = path.removeprefix(f"{top}/")
    return "" if inside[0] == "." or _is_in_a_subproject(subject, inside.rpartition("/")[0]) else inside


@lru_cache(maxsize=1024)
def _is_in_a_subproject(subject: Subject, folder: str) -> bool:
    """A folder with an instruction file of its own is a project with its own steps."""
    folders = [Path(subject.repo, one) for one in Path(folder, "file").parents[:-1]] if subject.repo else []
    return any(subject.disk.exists(one / document.path.name) for one in folders for document in subject.read)


def _reminder(step: RequiredStep) -> Guard | None:
    """None for the end of a task: no hook can tell that from the end of an answer."""
    if not (step.words and step.moment.commands) or _telling_words(command_of(step.command.split())) != step.words:
        return None
    needs = tuple(dict.fromkeys([step.command, step.command.replace(" run ", " "), *step.aliases]))
    reason = f"{step.line.path.name} asks for {step.name} here, and it hasn't run since source changed. Run it now."
    return Guard("reminder", "advise", reason, step.moment.commands, needs=needs)
