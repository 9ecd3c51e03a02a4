"""A program fails inside the agent's sandbox, and the same command works outside it."""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall, commands_of
from sminerd.instructions.defuse import code
from sminerd.model.turns import Manner
from sminerd.shell import names
from sminerd.shell.catalogue import LOOKING_PROGRAMS, SHELLS

# What a sandbox keeps a program from: files, the network, the keychain.
_KEPT_OUT = re.compile(
    r"(?i)sandbox|not permitted|permission ?denied|read-only file|\bE(?:PERM|ACCES|ROFS|NOTFOUND|AI_AGAIN)\b"
    r"|x509|certificate|resolve host|name resolution|connect|network|proxy|keychain|\bgpg\b|\bdns\b"
)
# What these do depends wholly on their arguments, so no line should send all of it out of the sandbox.
_DOES_ANYTHING = re.compile(
    r"python[\d.]*|node|ruby|perl|osascript|rm|mv|cp|ln|mkdir|chmod|tee|curl|wget|ssh|sed|awk|find|(?:xdg-)?open"
    r"|npx|bunx|pnpx|uvx|\w+ (?:run|exec|dlx|x)"
)
# Only some of their subcommands need the network, and the others run the project's code or anyone's.
_NEVER_AS_A_WHOLE = re.compile(r"git|npm|pnpm|yarn|bun|deno|uv|poetry|pdm|pipx|bundle|cargo|go|make|just|task|mise")


def spot(failed: FailedCall) -> Slip | None:
    if not failed.commands or not failed.was_sandboxed:
        return None
    error = failed.error(_KEPT_OUT)
    for call in failed.retries:
        retried = names.main_command(call.action.command)
        if not retried or not failed.ran(call, Manner.UNSANDBOXED):
            continue
        # Every program words its failure in its own way. If only the sandbox has changed, the words don't matter.
        is_unchanged = [one.argv for one in commands_of(call)] == [one.argv for one in failed.commands]
        is_next = call is failed.retries[0]
        name = names.name_of(retried)
        if (error or (is_unchanged and is_next)) and name == names.head(failed.call.action.command):
            return Slip(retried.program, error.string if error else failed.errors[0], call, name)
    return None


def advise(program: str, lessons: Lessons) -> Advice:
    """The line names only what needed it: one subcommand, or a program of which several did."""
    subcommands = tuple(sorted(set(map(names.head, lessons.failed))))
    is_whole = len(subcommands) > 1 and not (_NEVER_AS_A_WHOLE.fullmatch(program) or _DOES_ANYTHING.fullmatch(program))
    needed = (program,) if is_whole else subcommands[:4]
    is_bare_runner = _NEVER_AS_A_WHOLE.fullmatch(program) and program in subcommands
    is_too_wide = (
        program in SHELLS | LOOKING_PROGRAMS or is_bare_runner or any(map(_DOES_ANYTHING.fullmatch, subcommands))
    )
    return Advice(
        f"{code(program)} keeps failing inside the sandbox",
        f"When the sandbox is on, ask to run {' and '.join(map(code, needed))} commands outside it: inside, they fail",
        ready=not is_too_wide,
        holds=Holds.MACHINE,
        written_if=(rf"\b{re.escape(program)}\b", "sandbox"),
    )


CAUSE = Cause("sandbox", spot, advise)
