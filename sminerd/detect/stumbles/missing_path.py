"""The agent looks for a file or folder of the project under a name that it doesn't have.

    Read .golangci.yml      (no such file)
    Read .golangci.yaml

If it doesn't go on to read a file like it, it only wanted to know whether the file was there.
"""

import posixpath
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall, commands_of, folder_of, resolved
from sminerd.instructions.defuse import code
from sminerd.model.actions import ActionKind
from sminerd.model.turns import Fault, Turn
from sminerd.paths import is_within
from sminerd.shell.catalogue import FILTERS
from sminerd.shell.scanner import arguments

_NO_SUCH_FILE = re.compile(r"(?i)no such file or directory")
_LOOKS_LIKE_A_FILE = re.compile(r"[^\s*?|^$]*[\w\])]\.\w+|[^\s*?|^$]*[/\\][\w.-]+")
_READERS = FILTERS | {"source", "."}
_ALIKE = 0.5  # of the letters of two names in one folder


def spot(failed: FailedCall) -> Slip | None:
    error = failed.errors[0] if failed.fault == Fault.NO_SUCH_PATH else ""
    error = found.string if (found := failed.error(_NO_SUCH_FILE)) and failed.commands else error
    missing = error and path_at_fault(failed, error)
    if not missing:
        return None
    for call in failed.retries:
        for path in paths_read(failed, call):
            if is_within(path, missing):
                return None  # it is there after all
            if pair := _mistaken_for(missing, path):
                return Slip(pair[0], error.partition(" Note:")[0], call, pair[1])
    return None


def path_at_fault(failed: FailedCall, error: str) -> str | None:
    """As from the top of the checkout. A search's target is its pattern, so then only the error has the path."""
    if failed.commands:
        given = ((one, operand) for one in failed.commands for operand in arguments(one)[0])
        named = (
            (one, operand)
            for one, operand in given
            if re.search(rf"(?:^|[\s'‘]){re.escape(operand)}(?:['’:]|$)", error)
        )
        paths = (resolved(folder_of(failed.call, failed.commands, one), operand) for one, operand in named)
        return next(map(failed.in_checkout, paths), None)
    told = re.search(r"exist: (\S+?)\.?(?: Note:|$)", error)
    return failed.in_checkout(resolved(failed.call.scene.cwd, told[1] if told else failed.call.text))


def paths_read(failed: FailedCall, call: Turn) -> Iterator[str]:
    """The files of the checkout that a call reads."""
    paths = (
        [resolved(call.scene.cwd, call.text)] if call.action.kind is ActionKind.READ and _is_absolute(call.text) else []
    )
    commands = commands_of(call)
    for command in commands:
        files = filter(_LOOKS_LIKE_A_FILE.fullmatch, arguments(command)[0][-1:] if command.program in _READERS else ())
        paths += (resolved(folder_of(call, commands, command), file) for file in files)
    return filter(None, map(failed.in_checkout, paths))


def _is_absolute(path: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:[/\\]", path)) and "*" not in path


def _mistaken_for(missing: str, found: str) -> tuple[str, str] | None:
    """The part of the missing path that was wrong, and what is right. Folders end in a slash."""
    (folder, name), (found_folder, found_name) = posixpath.split(missing), posixpath.split(found)
    if name == found_name:
        return (f"{folder}/", f"{found_folder}/") if folder and found_folder else (missing, found)
    if folder != found_folder:
        return None
    if "." not in name and "." in found_name and folder and not found_name.startswith(name):
        return f"{missing}/", f"{folder}/"
    stem, found_stem = posixpath.splitext(name)[0], posixpath.splitext(found_name)[0]
    return (missing, found) if SequenceMatcher(None, stem, found_stem).ratio() >= _ALIKE else None


def _mention_of(path: str) -> str:
    """A pattern for how a line may name it: `app/lib/` as `lib/` or `app/lib`, and a file by its name."""
    parts = path.rstrip("/").split("/")
    names = (
        (f"{parts[-1]}/", "/".join(parts[-2:]))
        if path.endswith("/") and parts[1:]
        else (posixpath.basename(path) or path,)
    )
    return rf"(?<![\w.-])(?:{'|'.join(map(re.escape, names))})(?![\w-])"


def advise(missing: str, lessons: Lessons) -> Advice:
    found = lessons.cure
    rule = f"There is no {code(missing, 200)}: list the folder before you read from it"
    if found and missing.endswith("/"):
        rule = f"There is no {code(missing, 200)}: what you would look for there is in {code(found, 200)}"
    elif found:
        rule = f"There is no {code(missing, 200)}: the file that you want is {code(found, 200)}"
    return Advice(
        f"The agent keeps looking in vain for {'files in ' * missing.endswith('/')}{code(missing, 200)}",
        rule,
        ready=bool(found),
        holds=Holds.PROJECT,
        written_if=(
            re.escape(posixpath.basename(missing.rstrip("/"))) + r"(?![\w-])",
            re.escape(found),
            r"\b(?:no|not)\b|n't",
        ),
        misled_if=(_mention_of(missing),),
        absent=missing,
        present=found,
    )


CAUSE = Cause("path", spot, advise)
