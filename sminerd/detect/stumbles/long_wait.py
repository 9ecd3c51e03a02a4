"""The client refuses to sit through a long `sleep`.

sleep 90; gh pr checks 12                       (refused)
until gh pr checks 12; do sleep 15; done        (in the background)
"""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.model.turns import Fault, Manner

_SESSIONS_WORTH_A_LINE = 5  # the refusal itself says what to do, so a line saves only that one call
WAITS_FOR_SOMETHING = re.compile(r"(?s)\b(?:until|while|for)\b.*\bsleep\b|\s--watch\b|\brun watch\b")


def spot(failed: FailedCall) -> Slip | None:
    if failed.fault != Fault.LONG_WAIT:
        return None
    for call in failed.later:
        if failed.ran(call, Manner.BACKGROUND) or WAITS_FOR_SOMETHING.search(call.text):
            return Slip("", failed.errors[0], call, "wait for the condition")
    return Slip("", failed.errors[0])


def advise(_: str, lessons: Lessons) -> Advice:
    return Advice(
        "The agent keeps trying a long `sleep`, which its client refuses",
        "A long `sleep` before a command is refused. Start a slow command in the background and wait for the notice "
        "that it has ended; to wait for anything else, monitor it with a loop: `until <check>; do sleep 5; done`",
        ready=lessons.cured_in >= _SESSIONS_WORTH_A_LINE,
        holds=Holds.MACHINE,
        written_if=(r"\bsleep\b", r"background|until|refuse|block|never|don.t|do not|avoid"),
    )


CAUSE = Cause("sleep", spot, advise)
