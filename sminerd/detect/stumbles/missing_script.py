"""The agent guesses the name of one of the project's scripts, tasks or targets.

npm run typecheck       (Missing script)
npm run check:types
"""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.instructions.defuse import code
from sminerd.shell.catalogue import do_one_job
from sminerd.shell.names import name_of
from sminerd.shell.scanner import is_rehearsal, only_looks

_NAME = r"""["'`‘]?([\w:.-]*\w)["'`’]?"""
_NO_SCRIPT = re.compile(
    rf"(?i)(?:missing script:|script not found|no rule to make target|not contain recipes?|no task"
    rf"|couldn't find a script named|don't know how to build task) {_NAME}"
    rf"|(?:command|task) {_NAME} (?:not found|does not)"
)
_TYPE_CHECKERS = {"tsc", "mypy", "pyright"}


def spot(failed: FailedCall) -> Slip | None:
    error = failed.error(_NO_SCRIPT)
    script = next(filter(None, error.groups())) if error else ""
    command = next((one for one in failed.commands if script in one.argv[1:]), None)
    if not error or not command:
        return None
    subject = " ".join(command.argv[: command.argv.index(script, 1) + 1])
    for call, retried in failed.retried_commands():
        words = " ".join(retried.argv)
        is_other = not (words.startswith(f"{subject} ") or words == subject or only_looks(retried))
        if is_other and not is_rehearsal(retried) and _is_same_job(script, name_of(retried)):
            return Slip(subject, error.string, call, words)
    return Slip(subject, error.string)


def _is_same_job(script: str, name: str) -> bool:
    """`lint` and `lint:all`, `typecheck` and `check-types`, `test` and `vitest`. Not `rm -r build`."""
    parts = {part for part in re.split(r"[\W_]+", name) if len(part) > 2} - {"run"}
    is_named_alike = any(part.rstrip("s") in script or script in part for part in parts)
    is_type_check = "type" in script and not parts.isdisjoint(_TYPE_CHECKERS)
    return is_named_alike or is_type_check or do_one_job(script, " ".join(sorted(parts)))


def advise(subject: str, lessons: Lessons) -> Advice:
    instead = f"use {code(lessons.cure, 200)} instead" if lessons.cure else "look up the project's scripts first"
    return Advice(
        f"The agent keeps running {code(subject)}, a script that doesn't exist",
        f"There is no {code(subject)}: {instead}",
        ready=bool(lessons.cure),
        holds=Holds.PROJECT,
        written_if=(re.escape(subject), r"\b(?:no|not|never)\b|n't"),
        misled_if=(rf"{re.escape(subject)}(?![\w:-])",),
        gone_if=rf"^{re.escape(subject)}(?: |$)",
    )


CAUSE = Cause("script", spot, advise)
