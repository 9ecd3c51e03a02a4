"""A command is run at the top of the repository, and works only in a subfolder.

go test ./...               (no main module)
cd src && go test ./...
"""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall, commands_of, folder_of
from sminerd.instructions.defuse import code
from sminerd.model.turns import Turn
from sminerd.shell import names
from sminerd.shell.scanner import SimpleCommand, only_looks

NOT_FROM_HERE = re.compile(
    r"(?i)no such file|pathspec|ambiguous argument|(?:can ?not|can't|could not|couldn't) (?:find|open|read|access)"
    r"|not found|does(?: not|n't) (?:exist|contain)|ENOENT|no module named|missing script|no rule to make"
    r"|no [\w. ]{1,30} found|no configuration|not a git repository"
)


def spot(failed: FailedCall) -> Slip | None:
    error = failed.error(NOT_FROM_HERE)
    found = error and worked_elsewhere(failed)
    if not error or not found:
        return None
    call, command, there = found
    folder = failed.in_checkout(there)
    was_at_top = folder_of(failed.call, failed.commands, command) == failed.top
    if not folder or not was_at_top or only_looks(command) or command.program == "git" or "worktrees" in folder:
        return None
    return Slip(names.name_of(command), error.string, call, folder)


def worked_elsewhere(failed: FailedCall) -> tuple[Turn, SimpleCommand, str] | None:
    """A retry that ran one of the same commands in another folder: that call, the command that failed, the folder."""
    for call in failed.retries:
        commands = commands_of(call)
        for command in commands:
            same = next((one for one in failed.steps if _without_folder(one) == _without_folder(command)), None)
            there = folder_of(call, commands, command)
            if same and there != folder_of(failed.call, failed.commands, same):
                return call, same, there
    return None


def _without_folder(command: SimpleCommand) -> list[str]:
    """Its first few words: a long command may have been stored cut short."""
    return (["git", *command.argv[3:]] if command.argv[:2] == ["git", "-C"] else command.argv)[:4]


def advise(name: str, lessons: Lessons) -> Advice:
    folder = code(f"{lessons.cure}/") if lessons.cure else "the subfolder that it is for"
    return Advice(
        f"The agent keeps running {code(name)} in the wrong working directory",
        f"Run {code(name)} in {folder}, not at the repository root",
        ready=bool(lessons.cure),
        holds=Holds.PROJECT,
        written_if=(
            rf"\b{re.escape(name.partition(' ')[0])}\b",
            rf"\b(?:cd|in|from|inside)\W+(?:the\W+)?{re.escape(lessons.cure)}\b",
        ),
        present=lessons.cure,
    )


CAUSE = Cause("folder", spot, advise)
