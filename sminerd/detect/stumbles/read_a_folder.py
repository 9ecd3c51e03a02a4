"""The agent takes a folder of the project for a file."""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.detect.stumbles.missing_path import path_at_fault
from sminerd.instructions.defuse import code
from sminerd.model.turns import Fault

_IS_A_FOLDER = re.compile(r": Is a directory$")


def spot(failed: FailedCall) -> Slip | None:
    error = failed.errors[0] if failed.fault == Fault.IS_A_FOLDER else ""
    error = found.string if (found := failed.error(_IS_A_FOLDER)) else error
    folder = error and path_at_fault(failed, error)
    if not folder:
        return None
    looked_inside = next((call for call in failed.retries if folder in call.text.replace("\\", "/")), None)
    return Slip(folder, error, looked_inside, "look inside" if looked_inside else "")


def advise(folder: str, lessons: Lessons) -> Advice:
    return Advice(
        f"The agent keeps reading {code(folder, 200)} as a file, but it is a directory",
        f"{code(f'{folder}/', 200)} is a folder, not a file",
        ready=bool(lessons.cure),
        holds=Holds.PROJECT,
        written_if=(re.escape(folder), r"\b(?:folder|directory)\b"),
        present=folder,
    )


CAUSE = Cause("directory", spot, advise)
