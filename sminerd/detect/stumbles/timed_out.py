"""A command runs past the time limit of a call: a loop that polls, or one program that is always slow."""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall, commands_of, names_of_work
from sminerd.detect.stumbles.long_wait import WAITS_FOR_SOMETHING
from sminerd.instructions.defuse import code
from sminerd.model.turns import Fault, Manner, Turn

_POLLING = "(polling)"
_TIMED_OUT = re.compile("timed out")


def spot(failed: FailedCall) -> Slip | None:
    if failed.fault != Fault.TIMED_OUT or not failed.call.action.is_shell:
        return None
    if not (subject := _subject(failed.call)):
        return None
    error = found.string if (found := failed.error(_TIMED_OUT)) else "timed out"
    for call in failed.later:
        if failed.ran(call, Manner.BACKGROUND) and _subject(call) == subject:
            return Slip(subject, error, call, "in the background")
    # A program that hangs now and then has no one cause.
    return Slip(subject, error) if subject == _POLLING else None


def _subject(call: Turn) -> str:
    """Empty if the line has no one command that can be the slow one."""
    if WAITS_FOR_SOMETHING.search(call.text):
        return _POLLING
    work = names_of_work(commands_of(call))
    return work.pop() if len(work) == 1 else ""


def advise(subject: str, lessons: Lessons) -> Advice:
    if subject == _POLLING:
        return Advice(
            "The agent keeps polling in the foreground until the call times out",
            "Run a polling loop or a `--watch` in the background: in the foreground it outlasts the call's time limit",
            ready=bool(lessons.cure),
            holds=Holds.MACHINE,
            written_if=(r"\bpoll|--watch", "background"),
        )
    return Advice(
        f"{code(subject)} keeps timing out",
        f"Run {code(subject)} in the background: it can outlast a call's time limit",
        ready=bool(lessons.cure),
        holds=Holds.PROJECT,
        written_if=(re.escape(subject), "background|time-?out"),
    )


CAUSE = Cause("timeout", spot, advise)
