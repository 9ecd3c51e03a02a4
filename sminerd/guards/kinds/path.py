"""A protected path, against edits or against `git add`.

"Leave the migrations alone", after an edit of `db/migrations/0007.sql`, denies edits under `db/migrations`.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import partial

from sminerd.guards.remarks import Candidate, Remark, agreed, mostly
from sminerd.guards.replay import root_of
from sminerd.guards.script.patterns import is_any, is_under
from sminerd.model.guards import Guard
from sminerd.model.lists import listed
from sminerd.shell.scanner import arguments, written_by

_EDITING = (
    r"\b(?:hand-?)?(?:edit|touch|modif|chang|overwrit|rewrit|writ\w+ (?:in)?to|alter|updat|mess\w* with|toqu|toca)\w*"
)
_COMMITTING = r"\b(?:commit|stag(?:e|ing)\b|git add|check\w* (?:\w+ )?in\b|track)\w*"
_FILLER = r"(?: (?:the|any|a|my|our|that|this|those|these|files?|anything|in|under|inside|to|existing|old))* [`@'\"]?"
_HANDS_OFF = r"(?<!not )(?<!n't )(?<!auto-)\b(?:alone|by hand|(?:auto-?)?generated|read-?only|off.limits|hands off)\b"
# The ban holds only for some edits: "don't change the tests to make them pass". No guard can tell which those are.
_SOME_EDITS = rf"{_EDITING}\b(?! to )(?:[^,.;\n]|\.\w){{1,40}} (?:to|when|if|unless|without) "
_WRITTEN = re.compile(r"(?:[\w*.-]+/)+[\w*.-]*|[\w*-]*\.[a-z][\w.]*\w", re.ASCII)
_SAFE = re.compile(r"[\w.*@+ /-]{2,120}")
_LOCK_FILES = ("*.lock", "package-lock.json", "pnpm-lock.yaml", "go.sum")
_MACHINE_MADE = (*_LOCK_FILES, "*generated*", "*.gen.*", "*.pb.*", "*_pb2.*", "vendor", "dist", "node_modules")
_HANDS_OFF_ABROAD = r"anfassen|von hand|a mano|à la main|(?:别|不要)(?:手动)?(?:修?改|动|碰)|触らな|編集しな|не трогай"
_TOO_WIDE = {"src", "lib", "app", "pkg", "cmd", "internal", "packages", "code", "main", "file", "files", "index"}


def derive(remarks: Sequence[Remark]) -> Iterator[Candidate]:
    return _protect(agreed(remarks, _kept_out_of_git), agreed(remarks, _kept_from_edits), remarks)


def guess(remarks: Sequence[Remark]) -> Iterator[Candidate]:
    """A file or folder that is named in prose, though the agent's last call didn't touch it."""
    for noun in agreed(remarks, partial(_nouns, _COMMITTING))[:1]:
        yield from (guard for glob in (noun, f"{noun}.*") for guard in _protect([glob], [], remarks))
    for noun in agreed(remarks, partial(_nouns, _EDITING))[:1]:
        yield from (guard for glob in (noun, f"{noun}.*") for guard in _protect([], [glob], remarks))


def _nouns(verb: str, remark: Remark) -> Iterator[str]:
    noun = r"([a-z][a-z_-]{3,30})(?: files?| folder| directory)?"
    objects = re.finditer(rf"{verb}{_FILLER}{noun}(?: by hand|[,.;!](?!\w)|$)", remark.words)
    found = [hit for hit in objects if remark.forbids(re.escape(hit[0]))]
    found += re.finditer(rf"\bleave{_FILLER}{noun} alone", remark.words) if verb == _EDITING else []
    return (hit[1] for hit in found if hit[1] not in _TOO_WIDE)


def _protect(from_git: Sequence[str], from_edits: Sequence[str], remarks: Sequence[Remark]) -> Iterator[Candidate]:
    if paths := _narrowest(from_git):
        rule = f"Don't commit {listed([f'`{path}`' for path in paths], 'or')}."
        reason = f"{rule} Stage the other files by name, and leave that out."
        yield Candidate(Guard("path", "deny", reason, ("git add",), paths=paths), rule)
    if paths := _narrowest(from_edits):
        rule = f"Don't edit {listed([f'`{path}`' for path in paths], 'or')}."
        generated = any(remark.says("generat|by hand|manually") for remark in remarks)
        instead = "Change the source and run the tool that writes it instead."
        if not generated and not all(is_under(path, _LOCK_FILES) for path in paths):
            instead = "Make the change elsewhere, or ask the user."
        # "Never edit an existing migration" still allows a new one, which is written and not edited.
        existing = mostly(remarks, lambda remark: remark.says(r"\b(?:existing|old|applied|new one|a new)\b"))
        if existing:
            rule, instead = rule.replace("edit", "edit existing files in", 1), "Add a new file instead."
        yield Candidate(Guard("path", "deny", f"{rule} {instead}", edits=True, paths=paths, new_files=existing), rule)


def _narrowest(patterns: Sequence[str]) -> tuple[str, ...]:
    """The best-supported pattern, and any that name something else."""
    kept: list[str] = []
    for pattern in patterns:
        if _SAFE.fullmatch(pattern) and pattern.strip("*./") and ".." not in pattern:
            overlaps = any(is_under(pattern, [other]) or is_under(other, [pattern]) for other in kept)
            kept += [] if overlaps else [pattern]
    return tuple(kept[:4])


def _kept_out_of_git(remark: Remark) -> Iterator[str]:
    added = [path for command in remark.before if is_any(command, ["git add"]) for path in arguments(command)[0][1:]]
    yield from _objects_of(_COMMITTING, remark, _relative(added, remark))
    if remark.opaque or remark.bans(_COMMITTING + r"(?: (?:this|that|it|these|those)\b| *[.!]?$)"):
        yield from (path for path in _relative(added, remark) if len(added) == 1 or _is_named(path, remark))


def _kept_from_edits(remark: Remark) -> Iterator[str]:
    if remark.bans(_SOME_EDITS):
        return
    touched = [remark.edited, *(path for command in remark.before for path in written_by(command))]
    touched = _relative(touched, remark)
    yield from _objects_of(_EDITING, remark, touched)
    moved_on = remark.edited_after != remark.edited
    vague = remark.bans(_EDITING + r" (?:this|that|it|these|those)(?: files?| folder| directory)?\s*(?:[,.;!]|$|by )")
    for path in touched if moved_on else ():
        named = [place for place in _places(path) if _is_named(place, remark)]
        if remark.says(_HANDS_OFF) or vague or not remark.words:
            yield from named or [path, *_folder_of(path)]
        elif remark.opaque and (remark.says(_HANDS_OFF_ABROAD) or is_under(path, _MACHINE_MADE)):
            yield from named or [path] * is_under(path, _MACHINE_MADE)


def _objects_of(verb: str, remark: Remark, touched: Sequence[str]) -> Iterator[str]:
    """The paths that a banned verb has as its object: written out, or named loosely and found among those touched."""
    if not remark.bans(verb):
        return
    for place in (place for path in touched for place in _places(path)):
        if _is_named(place, remark) and remark.bans(verb + _FILLER + rf"(?:\S*/)?{_name_pattern(place)}"):
            yield place
    for written in _WRITTEN.findall(remark.words):
        if remark.bans(verb + _FILLER + rf"(?:\S+ (?:or|and) `?)?{re.escape(written)}") and not written.startswith("/"):
            yield from [] if is_under(written, touched) else [written.removeprefix("./").rstrip("/")]
    if remark.bans(verb + _FILLER + r"lock ?files?"):
        yield from [posixpath.basename(path) for path in touched if is_under(path, _LOCK_FILES)] or _LOCK_FILES


def _relative(paths: Sequence[str], remark: Remark) -> list[str]:
    root = root_of(remark.scene) + "/"
    inside = (path.removeprefix(root).removeprefix("./").rstrip("/") for path in paths)
    return [path for path in inside if path.strip(".") and not posixpath.isabs(path) and path[1:2] != ":"]


def _places(path: str) -> list[str]:
    """A file and the folders above it, innermost first."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), 0, -1) if parts[end - 1].lower() not in _TOO_WIDE]


def _folder_of(path: str) -> list[str]:
    folder = posixpath.dirname(path)
    return [folder] if folder and posixpath.basename(folder).lower() not in _TOO_WIDE else []


def _name_pattern(place: str) -> str:
    """A file with or without its extension; a folder in the singular too."""
    name = posixpath.basename(place).lower()
    stem = name.rpartition(".")[0] or name
    return rf"(?:{re.escape(name)}|{re.escape(stem.removesuffix('s'))}s?)(?![a-z0-9_-]|\.[a-z]|/\w)"


def _is_named(place: str, remark: Remark) -> bool:
    name = posixpath.basename(place)
    hinted = len(name) > 3 and name[:3].lower() in remark.words
    return remark.names(name) or (hinted and remark.says(rf"(?<![a-z0-9]){_name_pattern(place)}"))
