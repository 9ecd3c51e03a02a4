"""The agent tries a command that a deny rule forbids, or a hook that gives no reason, so it never learns.

This is always a draft. What worked instead may be a way round the ban, and only its author can say what is wanted.
"""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall, names_of_work
from sminerd.instructions.defuse import code
from sminerd.model.turns import Fault
from sminerd.shell import names


def spot(failed: FailedCall) -> Slip | None:
    if not failed.is_blocked and failed.fault != Fault.FORBIDDEN:
        return None
    suspects = names_of_work(failed.commands) or set(map(names.name_of, failed.commands[:1]))
    # The denial doesn't say which command of a line it is about, but one that ran afterwards is in the clear.
    if len(suspects) > 1:
        suspects -= {names.name_of(command) for _, command in failed.retried_commands()}
    if len(suspects) != 1:
        return None
    return Slip(suspects.pop(), "a hook denied it, and gave no reason" if failed.is_blocked else "a rule denies it")


def advise(name: str, lessons: Lessons) -> Advice:
    return Advice(
        f"The agent keeps trying {code(name)}: {lessons.error}",
        f"Don't run {code(name)}: it is denied here",
        ready=False,
        holds=Holds.PROJECT,
        written_if=(rf"`{re.escape(name)}\b", r"\b(?:not|never|denied|blocked)\b|n't"),
    )


CAUSE = Cause("forbidden", spot, advise)
