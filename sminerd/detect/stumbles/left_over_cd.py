"""The shell is still where an earlier call's `cd` left it, and the agent gives paths as from the top.

    cd cli && pnpm test
    git add cli/package.json                (no such path, as the shell is in cli/)
    cd /shop && git add cli/package.json

Every program words this in its own way, so it is told from the folders, not from the error.
"""

import re

from sminerd.detect.stumbles.cause import SESSIONS_OF_A_CURE, Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall, slashed
from sminerd.detect.stumbles.wrong_folder import NOT_FROM_HERE, worked_elsewhere
from sminerd.instructions.defuse import code

_FAILED_CD = re.compile(r"(?i)\bcd:.*no such file")
_PATH = re.compile(r"[\w@.-][\w@./-]*")


def spot(failed: FailedCall) -> Slip | None:
    error = failed.error(_FAILED_CD) or failed.error(NOT_FROM_HERE)
    below = failed.in_checkout(slashed(failed.call.scene.cwd))
    if not error or not below or not failed.commands or _goes_somewhere_first(failed):
        return None
    folder = below.partition("/")[0]
    if found := worked_elsewhere(failed):
        return Slip("", error.string, found[0], folder)
    # It looked for cli/… while in cli/.
    doubled = {path for path in _PATH.findall(error.string) if path.partition("/")[0] == folder}
    is_doubled = any(path in command.argv[1:] for path in doubled for command in failed.commands)
    return Slip("", error.string) if is_doubled else None


def _goes_somewhere_first(failed: FailedCall) -> bool:
    return any(one.program == "cd" and slashed(one.argv[-1])[:1] in "/~$" for one in failed.commands)


def advise(_: str, lessons: Lessons) -> Advice:
    often = " or ".join(code(f"{folder}/") for folder in lessons.cures[:2])
    return Advice(
        "The agent keeps giving paths from the repository root while an earlier `cd` has left the shell elsewhere",
        f"The shell stays wherever the last `cd` left it{f' (often in {often})' if often else ''}, "
        "so `cd` by absolute path before a command that takes relative paths",
        ready=lessons.cured_in >= SESSIONS_OF_A_CURE,
        holds=Holds.PROJECT,
        written_if=(
            r"\bcd\b|\bcwd\b|working directory",
            r"absolute|persist|\bstays\b|between (?:\w+ )?(?:calls|commands)",
        ),
    )


CAUSE = Cause("cd", spot, advise)
