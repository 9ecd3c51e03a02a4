"""Looks for what a guard's false alarms have in common that the calls which the user objected to lack."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from sminerd.guards.backtest import Hit
from sminerd.guards.kinds.command import is_plain
from sminerd.guards.replay import scanned
from sminerd.guards.script.patterns import is_any, is_under
from sminerd.model.guards import Guard
from sminerd.shell.names import name_of
from sminerd.shell.scanner import arguments

_MAX_EXCEPTIONS = 2
_OCCASIONS = ("release", "bump", "hotfix", "revert")  # commits that commonly go straight to the trunk
_PLAIN_PATH = re.compile(r"[\w.*-]{2,40}")


def with_exceptions(guard: Guard, hits: Sequence[Hit]) -> tuple[Guard, list[Hit], list[str]]:
    """The guard with the exceptions that it has earned, the hits that are left, and the exceptions in words."""
    left, told = list(hits), []
    for _ in range(_MAX_EXCEPTIONS):
        alarms = [hit for hit in left if not hit.objected]
        counts = Counter(idea for hit in alarms for idea in dict.fromkeys(_ideas(guard, hit)))
        enough = max(2, len(alarms) / 4)
        for idea in (idea for idea, count in counts.most_common(8) if count >= enough):
            if not any(_excuses(guard, idea, hit) for hit in left if hit.objected):
                left = [hit for hit in left if not _excuses(guard, idea, hit)]
                if idea in _OCCASIONS:
                    guard = replace(guard, except_words=(*guard.except_words, idea))
                else:
                    guard = replace(guard, exceptions=(*guard.exceptions, idea))
                told.append(f'commands that say "{idea}"' if idea in _OCCASIONS else f"`{idea}`")
                break
    return guard, left, told


def _ideas(guard: Guard, hit: Hit) -> Iterator[str]:
    """Exceptions that would let this hit pass."""
    target = hit.targets[0]
    if hit.action.is_edit:
        kinds = ["*.md"] if guard.kind == "branch" else []
        for glob in (*kinds, posixpath.basename(target), *posixpath.dirname(target).split("/")[:1]):
            about_prose = guard.kind != "branch" or glob.startswith((".", "doc")) or glob.endswith(".md")
            yield from [glob] if about_prose and _PLAIN_PATH.fullmatch(glob) and _excuses(guard, glob, hit) else []
    elif guard.kind == "branch":
        yield from (word for word in _OCCASIONS if word in target.lower())
    elif guard.kind != "path":
        for command in (command for command in scanned(target) if is_any(command, guard.commands)):
            name, operands = name_of(command), arguments(command)[0]
            # `rm -rf node_modules` is a special case. `git push origin` is just a push.
            longer = name if " " in name else " ".join([name, *operands[:1]])
            yield from (
                idea for idea in (name, longer) if " " in idea and is_plain(idea) and _excuses(guard, idea, hit)
            )


def _excuses(guard: Guard, idea: str, hit: Hit) -> bool:
    if idea in _OCCASIONS:
        return not hit.action.is_edit and idea in hit.targets[0].lower()
    if hit.action.is_edit:
        return all(is_under(path, [idea]) for path in hit.targets)
    matching = [command for command in scanned(hit.targets[0]) if is_any(command, guard.commands)]
    return bool(matching) and all(is_any(command, [idea]) for command in matching)
