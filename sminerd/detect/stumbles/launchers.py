"""Finds the retry that started the same program in another way: `uv run pytest`, `python3`, `nvm use && npm`."""

import re
import shlex
from collections.abc import Sequence

from sminerd.detect.stumbles.cause import Holds, Lessons
from sminerd.detect.stumbles.failed_call import FailedCall, as_typed, commands_of
from sminerd.model.turns import Turn
from sminerd.shell.scanner import SimpleCommand

_LAUNCHER = re.compile(
    r"(?:\S+ (?:run|exec|x|dlx|tool|develop)(?: .+)?|\S*python[\d.]* -m|py -m|npx|bunx|uvx|uv|pnpm|yarn|bun|xcrun)"
    r"(?: --?[\w-]+)*"
)
_PREPARES = re.compile(r"(?:source|\.) \S+|\w+ (?:use|activate)(?: \S+)?|export \w*(?:PATH|HOME)=\S+")
# Variables that say where things are, or how text is encoded. Others, such as `HUSKY=0`, may switch a check off.
_SETTING = re.compile(r"\b(?:\w*(?:PATH|HOME|CACHE|DIR|ENCODING|UTF8|TOOLCHAIN|VERSION)|LANG|LC_ALL)=\S+")
_AN_ORDER = r"\b(?:use|run|start|activate|source|always|must|prefix|through|via)\b"
_ABSOLUTE_PATH = re.compile(r"""(?:^|[\s="'])(?:[/~]|\$HOME|[A-Z]:)""")
# Another name for the program, or a place where tools are installed.
_OF_THE_MACHINE = re.compile(
    r"^[\w.-]+(?: -m \S+)?$|^xcrun |/(?:opt|usr|Library|Applications)/|(?:~|\$HOME|/(?:home|Users)/[^/]+)/\.(?!v)"
)


def launched_otherwise(failed: FailedCall, command: SimpleCommand) -> tuple[Turn, str] | None:
    """The retry, and its words up to the program's name."""
    for call in failed.retries:
        commands = commands_of(call)
        for at, retried in enumerate(commands):
            if start := _start(failed, command, call, retried, commands[:at]):
                return call, start.replace(f"{failed.top}/", "").replace(failed.top, ".")
    return None


def holds_for(start: str) -> Holds:
    """`python3` and `/opt/go/bin/go` are facts about the machine; `uv run pytest` is one about the project."""
    if not start or _OF_THE_MACHINE.search(start):
        return Holds.MACHINE
    return Holds.CHECKOUT if _ABSOLUTE_PATH.search(start) else Holds.PROJECT


def holds_in_one_project(start: str) -> Holds:
    """For a need that only this project is known to have, even if the cure lies elsewhere on the machine."""
    return Holds.PROJECT if not start or holds_for(start) is Holds.PROJECT else Holds.CHECKOUT


def is_reliable(lessons: Lessons) -> bool:
    """Whether the sessions agree on a way to start the program, and it didn't fail in that way too."""
    is_a_plain_name = re.fullmatch(r"[\w.-]+", lessons.cure)  # a line may well run both `python3` and `python`
    return bool(lessons.cure) and (bool(is_a_plain_name) or not any(lessons.cure in line for line in lessons.failed))


def written_if(program: str, start: str) -> tuple[str, ...]:
    """A line that says to use the virtual environment, or the runner, needn't name each program."""
    if re.search(r"env\w*/(?:bin|Scripts)/", start):
        return (rf"{re.escape(start)}|venv|virtual ?env", _AN_ORDER)
    runner = start.rpartition(" ")[0].removesuffix(" &&")
    if " " in runner and not runner.endswith(" -m"):
        return (re.escape(runner), _AN_ORDER)
    return (rf"(?<![\w/-]){re.escape(program)}(?![\w-])", re.escape(start), r"\b(?:not|never|always|instead|no)\b|n't")


def _start(
    failed: FailedCall, command: SimpleCommand, call: Turn, retried: SimpleCommand, before: Sequence[SimpleCommand]
) -> str:
    words = as_typed(retried)
    at = next((at for at in reversed(range(len(words))) if _is_same_call(words[at:], command.argv)), None)
    if at is None:
        return ""
    is_launched = _LAUNCHER.fullmatch(" ".join(words[:at]))
    if not is_launched and words[at:] != retried.argv:
        return ""  # it is only an argument, as in `which pytest`
    start = " ".join(map(shlex.quote, words[:at])) + f" {words[at]}" if is_launched else words[at]
    if start not in (command.argv[0], " ".join(as_typed(command)[: at + 1])):
        return start
    earlier = [one.argv for one in failed.commands]
    steps = [" ".join(one.argv) for one in before if one.argv not in earlier]
    if step := next(filter(_PREPARES.fullmatch, steps), ""):
        return f"{step} && {start}"
    added = set(retried.variables) - set(command.variables)
    settings = (one for one in _SETTING.findall(call.text) if one.partition("=")[0] in added)
    return f"{setting} {start}" if (setting := next(settings, "")) else ""


def _is_same_call(words: Sequence[str], argv: Sequence[str]) -> bool:
    """The same program, whatever its folder or version, with the same first argument."""
    return _bare(words[0]) == _bare(argv[0]) and list(words[1:2]) == list(argv[1:2])


def _bare(program: str) -> str:
    return re.sub(r"[\d.]*(?:\.exe)?$", "", re.split(r"[/\\]", program)[-1])
