"""A program fails inside the agent's sandbox, and the same command works outside it."""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.instructions.defuse import code
from sminerd.model.turns import Manner
from sminerd.shell import names
from sminerd.shell.catalogue import LOOKING_PROGRAMS, SHELLS

# What a sandbox keeps a program from: files, the network, the keychain.
_KEPT_OUT = re.compile(
    r"(?i)sandbox|not permitted|permission denied|read-only file|\bE(?:PERM|ACCES|ROFS|NOTFOUND|AI_AGAIN)\b"
    r"|x509|certificate|resolve host|name resolution|connect|network|proxy|keychain|\bgpg\b|\bdns\b"
)
# What these do depends wholly on their arguments, so no line should send all of it out of the sandbox.
_DOES_ANYTHING = re.compile(r"(?:python[\d.]*|node|ruby|perl|rm|mv|cp|mkdir|curl|wget|ssh|sed|find|npx|\w+ run)$")


def spot(failed: FailedCall) -> Slip | None:
    error, main = failed.error(_KEPT_OUT), names.main_command(failed.call.action.command)
    if not error or not main or failed.ran(failed.call, Manner.UNSANDBOXED):
        return None
    name = names.name_of(main)
    for call in failed.retries:
        if failed.ran(call, Manner.UNSANDBOXED) and names.head(call.text) == name:
            return Slip(main.program, error.string, call, name)
    return None


def advise(program: str, lessons: Lessons) -> Advice:
    """The line names only what needed it: one subcommand, or a program of which several did. Most of git never does."""
    subcommands = tuple(sorted(set(map(names.head, lessons.failed))))
    needed = subcommands[:4] if len(subcommands) == 1 or program == "git" else (program,)
    is_too_wide = program in SHELLS | LOOKING_PROGRAMS or any(map(_DOES_ANYTHING.match, subcommands))
    return Advice(
        f"{code(program)} keeps failing inside the sandbox",
        f"When the sandbox is on, ask to run {' and '.join(map(code, needed))} commands outside it: inside, they fail",
        ready=not is_too_wide,
        holds=Holds.MACHINE,
        written_if=(rf"\b{re.escape(program)}\b", "sandbox"),
    )


CAUSE = Cause("sandbox", spot, advise)
