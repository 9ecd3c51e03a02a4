"""A command fails, and works unchanged through the project's runner, or once its environment is set up.

npm test                (this Node is too old)
nvm use && npm test
"""

from sminerd.detect.stumbles.cause import Advice, Cause, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall, commands_of
from sminerd.detect.stumbles.launchers import holds_in_one_project, is_reliable, launched_otherwise, written_if
from sminerd.instructions.defuse import code
from sminerd.shell import names
from sminerd.shell.scanner import only_looks


def spot(failed: FailedCall) -> Slip | None:
    main = names.main_command(failed.call.action.command)
    found = launched_otherwise(failed, main) if main and failed.errors[0] and not only_looks(main) else None
    if not main or not found:
        return None
    call, start = found
    # With other arguments, it may be those that made the difference.
    arguments = main.argv[1:]
    is_unchanged = any(one.argv[len(one.argv) - len(arguments) :] == arguments for one in commands_of(call))
    return Slip(main.program, failed.errors[0], call, start) if is_unchanged else None


def advise(program: str, lessons: Lessons) -> Advice:
    start = code(lessons.cure, 200) if lessons.cure else "the project does"
    return Advice(
        f"{code(program)} keeps failing until the agent starts it in another way",
        f"Start {code(program)} as {start}, not on its own, which fails",
        ready=is_reliable(lessons),
        holds=holds_in_one_project(lessons.cure),
        written_if=written_if(program, lessons.cure or "on its own"),
    )


CAUSE = Cause("environment", spot, advise)
