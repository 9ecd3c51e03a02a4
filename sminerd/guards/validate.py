"""A model's guard is untrusted data. It becomes a candidate only if it is small, plain and whole."""

import re

from msgspec.structs import replace

from sminerd.model.guards import GUARD_KINDS, STANCES, Guard

_MAX_ITEMS = 12
_MAX_ITEM = 120  # characters
_MAX_REASON = 280  # characters; the guard's mark must survive the cut that ingest makes
_COMMAND = re.compile(r"[A-Za-z][\w.+-]*(?:[| ][\w.*:/@+=-]+){0,20}", re.ASCII)
_FLAG = re.compile(r"--?\w[\w-]*", re.ASCII)
_PATH = re.compile(r"(?=.*\w)(?!.*\.\.)[\w.*@+/ -]+")
_NAME = re.compile(r"\w[\w./-]+")
_SHAPES = {
    "commands": (_COMMAND, "git push --force|-f"),
    "needs": (_COMMAND, "make lint"),
    "flags": (_FLAG, "--draft"),
    "paths": (_PATH, "db/migrations"),
    "exceptions": (re.compile(f"{_COMMAND.pattern}|{_PATH.pattern}"), "npm publish"),
    "branches": (_NAME, "main"),
    "except_words": (_NAME, "release"),
}
_NEEDS = {
    "command": "`commands`, and no `edits`",
    "replacement": "`commands`, and no `edits`",
    "flag": "`commands` and `flags`, and no `edits`",
    "path": "`paths`, with `edits` or `commands`",
    "branch": "`branches`, with `edits` or `commands`",
    "reminder": "`paths` or `needs`, and no `edits`",
}


def fault(guard: Guard) -> str:
    """Why a guard can't be trusted to mean what it says; empty if it can. It never quotes the guard."""
    if guard.kind not in GUARD_KINDS:
        return f"`kind` must be one of {', '.join(GUARD_KINDS)}"
    if guard.stance not in STANCES:
        return f"`stance` must be one of {', '.join(STANCES)}"
    reason = tidied(guard).reason
    if not 0 < len(reason) <= _MAX_REASON or "[sminer" in reason:
        return f"`reason` must have 1 to {_MAX_REASON} characters, and no `[sminer` mark"
    for field, (shape, example) in _SHAPES.items():
        items = getattr(guard, field)
        if len(items) > _MAX_ITEMS:
            return f"`{field}` may have {_MAX_ITEMS} entries at most"
        if not all(len(item) <= _MAX_ITEM and item.strip() and shape.fullmatch(item) for item in items):
            return f"each entry of `{field}` must be short and plain, such as `{example}`"
    return "" if _is_whole(guard) else f"a {guard.kind} guard needs {_NEEDS[guard.kind]}"


def tidied(guard: Guard) -> Guard:
    reason = " ".join("".join(char if char.isprintable() else " " for char in guard.reason).split())
    return replace(guard, reason=reason, stance="advise" if guard.kind == "reminder" else guard.stance)


def _is_whole(guard: Guard) -> bool:
    if guard.kind == "path":
        return bool(guard.paths and (guard.edits or guard.commands))
    if guard.kind == "branch":
        return bool(guard.branches and (guard.edits or guard.commands))
    if guard.kind == "reminder":
        return bool(guard.paths or guard.needs) and not guard.edits
    return bool(guard.commands and (guard.flags or guard.kind != "flag")) and not guard.edits
