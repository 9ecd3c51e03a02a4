"""The agent works in a checkout whose dependencies aren't installed, which is usual in a new worktree.

pnpm build          (tsc: command not found)
pnpm install
pnpm build
"""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.instructions.defuse import code
from sminerd.shell import names
from sminerd.shell.scanner import arguments

_MISSING = re.compile(
    r"(?i)command not found|: not found$|node_modules missing|no module named|could not find gem"
    r"|(?:cannot find|could not resolve) (?:module|package|dependency) ['\"](?![./])"
)
_COULD_NOT_START = ("126", "127")  # exit codes, which are the same however a shell or a version manager words it
_INSTALLS_ALL = re.compile(r"(?:npm|pnpm|yarn|bun|bundle|poetry|pdm|pipenv|composer|mise) (?:install|i|ci)|uv sync")


def spot(failed: FailedCall) -> Slip | None:
    error, name = failed.error(_MISSING), names.head(failed.call.action.command)
    if not (error or failed.exit_code in _COULD_NOT_START) or _INSTALLS_ALL.fullmatch(name):
        return None
    told = error.string if error else failed.errors[0]
    install = None
    for call, command in failed.retried_commands():
        if _INSTALLS_ALL.fullmatch(words := " ".join([command.program, *arguments(command)[0]])):
            install = install or Slip("", told, call, re.sub(" i$", " install", words))
        elif install and names.name_of(command) == name:
            return install
    return None


def advise(_: str, lessons: Lessons) -> Advice:
    install = f"run {code(lessons.cure)}" if lessons.cure else "install the dependencies"
    return Advice(
        "The agent keeps running the project's tools before its dependencies are installed",
        f"In a new checkout or worktree, {install} before you build, test or lint",
        ready=bool(lessons.cure),
        holds=Holds.PROJECT,
        written_if=(re.escape(lessons.cure or "install"), r"worktree|checkout|\bbefore\b|\bfirst\b"),
    )


CAUSE = Cause("install", spot, advise)
