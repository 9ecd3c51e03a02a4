"""A classifier's guard is untrusted data. It becomes a candidate only if it is small, plain and whole."""

import re

from msgspec.structs import replace

from sminerd.model.guards import GUARD_KINDS, STANCES, Guard

_MAX_ITEMS = 12
_MAX_REASON = 280  # characters; the guard's mark must survive the cut that ingest makes
_COMMAND = re.compile(r"[A-Za-z][\w.+-]*(?:[| ][\w.*:/@+=-]+){0,20}", re.ASCII)
_FLAG = re.compile(r"--?\w[\w-]*", re.ASCII)
_PATH = re.compile(r"(?=.*\w)(?!.*\.\.)[\w.*@+/ -]+")
_NAME = re.compile(r"\w[\w./-]+")


def validated(guard: Guard) -> Guard | None:
    """The guard with a tidy reason, or None if it can't be trusted to mean what it says."""
    reason = " ".join("".join(char if char.isprintable() else " " for char in guard.reason).split())
    if guard.kind not in GUARD_KINDS or guard.stance not in STANCES or not reason or "[sminer" in reason:
        return None
    shapes = (
        (guard.commands + guard.needs, _COMMAND),
        (guard.flags, _FLAG),
        (guard.paths, _PATH),
        (guard.exceptions, re.compile(f"{_COMMAND.pattern}|{_PATH.pattern}")),
        (guard.branches + guard.except_words, _NAME),
    )
    for items, shape in shapes:
        if len(items) > _MAX_ITEMS or not all(
            len(item) <= 120 and item.strip() and shape.fullmatch(item) for item in items
        ):
            return None
    if len(reason) > _MAX_REASON or not _is_whole(guard):
        return None
    return replace(guard, reason=reason, stance="advise" if guard.kind == "reminder" else guard.stance)


def _is_whole(guard: Guard) -> bool:
    if guard.kind == "path":
        return bool(guard.paths and (guard.edits or guard.commands))
    if guard.kind == "branch":
        return bool(guard.branches and (guard.edits or guard.commands))
    if guard.kind == "reminder":
        return bool(guard.paths or guard.needs) and not guard.edits
    return bool(guard.commands and (guard.flags or guard.kind != "flag")) and not guard.edits
