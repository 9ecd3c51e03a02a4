"""The agent runs a program that isn't on the PATH.

python build.py         (command not found)
python3 build.py
"""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.detect.stumbles.launchers import holds_for, is_reliable, launched_otherwise, written_if
from sminerd.instructions.defuse import code
from sminerd.shell.catalogue import RIVALS
from sminerd.shell.scanner import SimpleCommand, is_rehearsal

_NOT_FOUND = re.compile(
    r"command not found: (\S+)|(?<!\S)(\S+): (?:command )?not found$|'(\S+)' is not recognized|^(Python) was not found"
    r"|[Nn]o version is set for (?:shim:|command) (\S+)|env: ‘?([\w.-]+)’?: No such file"
)
_NO_SUCH_FILE = re.compile(r"no such file or directory: (\S+/\S+)$|(?<!\S)(\S+/\S+): No such file or directory$")
_LEFT_OUT = "(left out)"


def spot(failed: FailedCall) -> Slip | None:
    if not (error := failed.error(_NOT_FOUND) or failed.error(_NO_SUCH_FILE)):
        return None
    program = next(filter(None, error.groups())).replace("Python", "python")
    # One that a script calls in turn is that script's trouble.
    command = next((one for one in failed.commands if program in (one.argv[0], *one.wrappers)), None)
    if command is None or _is_a_probe(failed, command, program):
        return None
    program = program.removeprefix(f"{failed.top}/")
    if program in command.wrappers:
        return _without_wrapper(failed, command, Slip(program, error.string))
    if found := launched_otherwise(failed, command):
        return Slip(program, error.string, *found)
    rivals = {rival for family in RIVALS if program in family for rival in family} - {program}
    for call, retried in failed.retried_commands():
        if retried.program in rivals and retried.piped == command.piped and not is_rehearsal(retried):
            return Slip(program, error.string, call, retried.program)
    return Slip(program, error.string)


def _is_a_probe(failed: FailedCall, command: SimpleCommand, program: str) -> bool:
    looks_up = (one.program in ("which", "command", "type", "where") and program in one.argv for one in failed.commands)
    return is_rehearsal(command) or any(looks_up)


def _without_wrapper(failed: FailedCall, command: SimpleCommand, slip: Slip) -> Slip:
    """As `timeout 60 make`, on a Mac."""
    for call, retried in failed.retried_commands():
        if retried.argv[:2] == command.argv[:2] and slip.subject not in retried.wrappers:
            return Slip(slip.subject, slip.error, call, next(iter(retried.wrappers), _LEFT_OUT))
    return slip


def advise(program: str, lessons: Lessons) -> Advice:
    cure = "" if lessons.cure == _LEFT_OUT else lessons.cure
    rule = f"Don't use {code(program)}: it isn't installed"
    if cure:
        where = "there" if "/" in program else "on the PATH"
        rule = f"Run {code(cure, 200)} instead of {code(program)}, which isn't {where}"
    elif lessons.cure:
        rule = f"Run commands without {code(program)}: it isn't installed"
    is_in_the_project = "/" in program and program[0] not in "/~"
    return Advice(
        f"The agent keeps running {code(program)}, which isn't found",
        rule,
        ready=is_reliable(lessons),
        holds=Holds.PROJECT if is_in_the_project else holds_for(cure),
        written_if=written_if(program, cure),
        gone_if=rf"(?:^|&& ){re.escape(program)} " if "&&" not in cure else rf"^{re.escape(program)} ",
    )


CAUSE = Cause("program", spot, advise)
