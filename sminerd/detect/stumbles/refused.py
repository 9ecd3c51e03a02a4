"""A program or tool refuses a call in the same words each time, and takes it once it is put another way.

This is for the causes that have no file of their own. Only a reader can say what the other way is, so it is a draft.
"""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall, commands_of
from sminerd.instructions.defuse import code, short
from sminerd.model.actions import ActionKind
from sminerd.model.turns import Fault, Turn
from sminerd.shell import names
from sminerd.shell.scanner import SimpleCommand, is_rehearsal, only_looks

# Errors that can only be about the call.
_MISUSE = re.compile(
    r"(?i)^\W*usage:|arguments? (?:are|is) required|(?:unexpected|unrecognized|too many) arguments?"
    r"|\baccepts (?:at most )?\d|no upstream branch|externally.managed"
)
# Errors that are about the call, unless they come from a program that checks the code.
_OBJECTION = re.compile(
    r"(?i)\b(?:is|are) required|\brequires\b|invalid (?:request|argument|value|input)|HTTP 4(?:00|04|22)\b"
    r"|\bmust (?:be|have|specify)|\bcannot be\b|\bnot (?:allowed|supported|fully)|\brefus(?:es|ing)\b|\bblocked\b"
)
_CHECKS_THE_CODE = re.compile(r"test|lint|build|check|vet|clippy|tsc|mypy|ruff|compile|make|commit|push$|python|node")
_JSON_MESSAGE = re.compile(r'"(?:message|detail|error)": ?"((?:[^"\\]|\\.)+)')
_QUOTED = re.compile(r"\B'[^'-][^']*'")  # one call's own argument, unless it is a flag
_VARIES = re.compile(r"""\S*[/\\]\S+|\B'[^']*'|(?<!HTTP )\b\w*\d\w*""")


def spot(failed: FailedCall) -> Slip | None:
    action = failed.call.action
    if failed.fault == Fault.REFUSED or (failed.fault == Fault.BAD_INPUT and action.kind is ActionKind.OTHER):
        return _slip(action.tool, failed.errors[0], None) if not failed.errors[0].endswith("[") else None
    misuse = failed.error(_MISUSE)
    if not (error := misuse or failed.error(_OBJECTION)):
        return None
    if action.kind is ActionKind.OTHER:
        worked = next((call for call in failed.later if call.name == action.tool), None)
        return _slip(action.tool, error.string, worked) if worked else None
    main = _named_by_its_usage(failed) or names.main_command(action.command)
    if not main or only_looks(main) or (_CHECKS_THE_CODE.search(names.name_of(main)) and not misuse):
        return None
    worked = _put_another_way(failed, main)
    return _slip(names.name_of(main), error.string, worked) if worked else None


def _named_by_its_usage(failed: FailedCall) -> SimpleCommand | None:
    """Of a line's commands, it needn't be the first that failed."""
    usages = [line.partition(":")[2].strip() + " " for line in failed.errors if line.lower().startswith("usage:")]
    return next((one for one in failed.commands for use in usages if use.startswith(f"{names.name_of(one)} ")), None)


def _put_another_way(failed: FailedCall, main: SimpleCommand) -> Turn | None:
    tried = [command.argv for command in failed.commands if not command.piped]
    for call in failed.retries:
        commands = [command for command in commands_of(call) if not command.piped]
        if any(names.name_of(one) == names.name_of(main) and not is_rehearsal(one) for one in commands):
            return None if [command.argv for command in commands] == tried else call
    return None


def _slip(name: str, error: str, worked: Turn | None) -> Slip:
    if message := _JSON_MESSAGE.search(error):
        error = " ".join(message[1].replace("\\n", " ").split())
    return Slip(f"{name}: {short(_VARIES.sub('…', error), 60)}", error, worked)


def advise(subject: str, lessons: Lessons) -> Advice:
    name = subject.partition(": ")[0]
    error = short(_QUOTED.sub("…", re.sub(r"(?i)^(?:error|fatal): ", "", lessons.error)), 120)
    return Advice(
        f"{code(name)} keeps refusing the agent's first try: {error}",
        f"Call {code(name)} so that it doesn't fail with {code(error, 120)}",
        ready=False,
        holds=Holds.MACHINE,
        written_if=(re.escape(name), re.escape(error[:30])),
    )


CAUSE = Cause("refused", spot, advise)
