"""The agent runs a Python that lacks the project's modules.

python3 -c "import yaml"            (No module named 'yaml')
uv run python3 -c "import yaml"
"""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.detect.stumbles.launchers import holds_in_one_project, is_reliable, launched_otherwise, written_if
from sminerd.instructions.defuse import code
from sminerd.model.turns import Turn
from sminerd.shell.scanner import command_of

_NO_MODULE = re.compile(r"No module named '?\w+'?$")  # a module inside a package may just not be written yet
_PYTHON = re.compile(r"python[\d.]*")


def spot(failed: FailedCall) -> Slip | None:
    error = failed.error(_NO_MODULE)
    command = next((one for one in failed.commands if any(map(_PYTHON.fullmatch, (one.program, *one.argv)))), None)
    if not error or not command:
        return None
    found = launched_otherwise(failed, command)
    if not found and command.argv[1:2] == ["-m"] and command.argv[2:]:
        found = _through_its_script(failed, command.argv[2:])
    call, start = found or (None, "")
    return Slip("", error.string, call, re.sub(r"(?<=[ /]python)3$", "", start))


def _through_its_script(failed: FailedCall, argv: list[str]) -> tuple[Turn, str] | None:
    """If `uv run pytest` mends `python -m pytest`, the Python to use is `uv run python`."""
    found = launched_otherwise(failed, command_of(argv))
    return (found[0], found[1].removesuffix(argv[0]) + "python") if found and " -m " not in found[1] else None


def advise(_: str, lessons: Lessons) -> Advice:
    start = code(lessons.cure, 200) if lessons.cure else "the project's own interpreter"
    return Advice(
        "The agent keeps running a Python that lacks the modules it needs (No module named …)",
        f"Run Python as {start}: otherwise it doesn't find the modules that this project needs",
        ready=is_reliable(lessons),
        holds=holds_in_one_project(lessons.cure),
        written_if=written_if("python", lessons.cure or "module"),
    )


CAUSE = Cause("module", spot, advise)
