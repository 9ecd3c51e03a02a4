"""The sandbox keeps the shell from changing a hidden folder, whichever program tries: `rm`, `mkdir`, a redirection.

This is always a draft. The folder is protected on purpose, and only the user can say whether to go round that.
"""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall, folder_of, resolved
from sminerd.instructions.defuse import code

_REFUSAL = r"(?i:operation not permitted|read-only file system)"
_BY_A_PROGRAM = re.compile(
    r"^(?P<program>chmod|cp|ln|mkdir|mv|rm|rmdir|sed|tee|touch|\S*sh): (?:.* )?"
    rf"['‘]?(?P<path>[^\s'‘’]+)['’]?: {_REFUSAL}"
)
_BY_ZSH = re.compile(rf"^(?P<program>\(eval\)|zsh):\d+: {_REFUSAL}: (?P<path>.+)")


def spot(failed: FailedCall) -> Slip | None:
    error = failed.error(_BY_A_PROGRAM) or failed.error(_BY_ZSH)
    if not error or not failed.commands or not failed.was_sandboxed:
        return None
    command = next((one for one in failed.commands if one.program == error["program"]), failed.commands[-1])
    path = resolved(folder_of(failed.call, failed.commands, command), error["path"])
    folders = (failed.in_checkout(path) or path).split("/")[:-1]  # the checkout itself may lie in a hidden folder
    hidden = next((folder for folder in folders if folder.startswith(".")), "")
    return Slip(f"{hidden}/", error.string) if hidden else None


def advise(folder: str, _: Lessons) -> Advice:
    return Advice(
        f"The agent keeps trying to change files under {code(folder)} from the shell, which the sandbox refuses",
        f"The sandbox doesn't let shell commands change files under {code(folder)}: ask before you change them",
        ready=False,
        holds=Holds.MACHINE,
        written_if=(re.escape(folder.rstrip("/")), "sandbox"),
    )


CAUSE = Cause("protected", spot, advise)
