"""The agent runs one package of a workspace before the packages that it imports are built.

pnpm test           (cannot find module '@shop/core')
pnpm build
pnpm test
"""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.instructions.defuse import code
from sminerd.shell import names
from sminerd.shell.scanner import SimpleCommand

_NO_PACKAGE = re.compile(r"(?i)(?:cannot find|could not resolve) (?:module|package) ['\"](?![./])")
_RUNNERS = {"npm", "pnpm", "yarn", "bun", "turbo", "nx", "make", "just"}


def spot(failed: FailedCall) -> Slip | None:
    error, main = failed.error(_NO_PACKAGE), names.main_command(failed.call.action.command)
    if not error or not main or any(map(_builds, failed.commands)):
        return None
    cured = None
    for call, command in failed.retried_commands():
        if _builds(command):
            cured = cured or Slip("", error.string, call, " ".join(command.argv))
        elif cured and command.argv == main.argv:
            return cured
    return Slip("", error.string) if cured else None  # the agent built, but nothing shows that it helped


def _builds(command: SimpleCommand) -> bool:
    return command.program in _RUNNERS and "build" in command.argv


def advise(_: str, lessons: Lessons) -> Advice:
    build = f"run {code(lessons.cure, 200)}" if lessons.cure else "build the workspace"
    return Advice(
        "The agent keeps running a package before those that it imports are built (cannot find module …)",
        f"If one of this workspace's own packages can't be imported, {build} first",
        ready=bool(lessons.cure),
        holds=Holds.PROJECT,
        written_if=(r"\bbuild\b", r"\b(?:before|first)\b", r"workspace|packages?\b"),
    )


CAUSE = Cause("build", spot, advise)
