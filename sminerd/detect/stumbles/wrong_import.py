"""A throwaway Python script looks for a name in the wrong module of a package.

python -c "from shop import Cart"           (cannot import name)
python -c "from shop.carts import Cart"
"""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.instructions.defuse import code

_NOT_IN_THE_MODULE = (
    re.compile(r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'"),
    re.compile(r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'"),
)
_INLINE_SCRIPT = re.compile(r"\bpython[\d.]* +(?:-c\b|- |<<)")  # in a file, the mistake is work in progress


def spot(failed: FailedCall) -> Slip | None:
    error = next(filter(None, map(failed.error, _NOT_IN_THE_MODULE)), None)
    if not error or not _INLINE_SCRIPT.search(failed.call.text):
        return None
    module, name = error["module"], error["name"]
    package = module.partition(".")[0]
    imports_it = re.compile(rf"\bfrom ({package}(?:\.\w+)*) import (?:\w+, *)*{name}\b")
    for call in failed.retries:
        found = imports_it.search(call.text) if _INLINE_SCRIPT.search(call.text) else None
        if found and found[1] != module:
            return Slip(f"{module}.{name}", error.string, call, f"from {found[1]} import {name}")
    return None


def advise(subject: str, lessons: Lessons) -> Advice:
    module, _, name = subject.rpartition(".")
    instead = f"use {code(lessons.cure, 200)}" if lessons.cure else "look up where it is defined"
    return Advice(
        f"The agent keeps looking for {code(name)} in the module {code(module)}, which doesn't have it",
        f"There is no {code(subject, 200)}: {instead}",
        ready=bool(lessons.cure),
        holds=Holds.PROJECT,
        written_if=(re.escape(lessons.cure or subject),),
    )


CAUSE = Cause("import", spot, advise)
