"""The agent edits a symbolic link, which its client refuses to write through.

Edit README.md          (refused)
readlink README.md
Edit docs/index.md
"""

import posixpath
import re
from itertools import dropwhile

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall, commands_of, resolved
from sminerd.instructions.defuse import code
from sminerd.model.turns import Turn

_THROUGH_A_LINK = re.compile(r"(?i)(?:through|is) (?:a )?sym(?:bolic )?link")
_SHOWS_A_TARGET = {"readlink", "realpath", "ls", "stat", "file"}


def spot(failed: FailedCall) -> Slip | None:
    error = failed.error(_THROUGH_A_LINK)
    link = _file_of(failed, failed.call) if failed.call.action.is_edit else None
    if not error or not link or posixpath.basename(link) not in error.string:
        return None
    # Unless the agent asked where the link leads, its next edit may be of any file.
    for call in dropwhile(lambda one: not _asks_about(one, link), failed.later):
        if call.action.is_edit:
            target = _file_of(failed, call)
            return Slip(link, error.string, call, target) if target and target != link else Slip(link, error.string)
    return Slip(link, error.string)


def _file_of(failed: FailedCall, call: Turn) -> str | None:
    return failed.in_checkout(resolved(call.scene.cwd, call.text))


def _asks_about(call: Turn, link: str) -> bool:
    words = (word for one in commands_of(call) if one.program in _SHOWS_A_TARGET for word in one.argv)
    return posixpath.basename(link) in map(posixpath.basename, words)


def advise(link: str, lessons: Lessons) -> Advice:
    target = code(lessons.cure, 200) if lessons.cure else "the file that it points to"
    return Advice(
        f"The agent keeps trying to edit {code(link, 200)}, which is a symlink",
        f"{code(link, 200)} is a symlink: to change it, edit {target}",
        ready=bool(lessons.cure),
        holds=Holds.PROJECT,
        written_if=(re.escape(posixpath.basename(link)), r"sym(?:bolic )?link"),
        present=lessons.cure,
    )


CAUSE = Cause("symlink", spot, advise)
