"""The agent gives `git add` a path that git ignores."""

import posixpath
import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.instructions.defuse import code
from sminerd.shell import names
from sminerd.shell.scanner import arguments

_IGNORED = re.compile(r"paths are ignored by one of your \.gitignore files:\n(.+)")
_LEFT_OUT, _FORCED = "left out", "forced"


def spot(failed: FailedCall) -> Slip | None:
    if not (error := _IGNORED.search("\n".join(failed.errors))):
        return None
    path = error[1]
    # Files with a date in their name, such as plans, differ each time. It is their folder that recurs.
    folder, name = posixpath.split(path)
    subject = f"{folder}/" if folder and re.search(r"\d{4}", name) else path
    told = f"{path} is ignored by a .gitignore file"
    for call, command in failed.retried_commands():
        operands, flags = arguments(command)
        is_named = any(path in operand for operand in operands)
        if names.name_of(command) == "git add" and is_named and {"-f", "--force"} & set(flags):
            return Slip(subject, told, call, _FORCED)
        if names.name_of(command) in ("git add", "git commit") and not is_named:
            return Slip(subject, told, call, _LEFT_OUT)
    return Slip(subject, told)


def advise(path: str, lessons: Lessons) -> Advice:
    what, them = (f"the dated files in {code(path)}", "them") if path.endswith("/") else (code(path), "it")
    return Advice(
        f"The agent keeps trying to stage {what}, which git ignores",
        f"Leave {what} out of `git add`: git ignores {them}",
        ready=lessons.cures == (_LEFT_OUT,),  # whether to force it in is for the user to say
        holds=Holds.PROJECT,
        written_if=(
            re.escape(path.rstrip("/")),
            r"ignore|untracked|\b(?:never|not|don.t) (?:be )?(?:commit|stage|add)",
        ),
    )


CAUSE = Cause("ignored", spot, advise)
