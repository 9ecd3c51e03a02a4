"""Finds the copies of a fix that an undo can't take out: on other branches, in a renamed folder, moved or reworded."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sminerd.adopt import git
from sminerd.adopt.overlay import MAX_BYTES, resolve
from sminerd.adopt.undo import is_import, moved, registrations
from sminerd.guards.install import FOLDER as GUARDS_FOLDER
from sminerd.ingest.checkouts import project_of
from sminerd.instructions import line_edits
from sminerd.model.remedies import AddLine, Edit, FileChange, Receipt, RegisterHook, ReplaceLine, WriteFile
from sminerd.paths import claude_dir, codex_dir, gemini_dir, opencode_config_dir

_NAMED_PLACES = 5  # a fix that was merged long ago is on every branch
_SHARED_WORDS = 0.5  # a new line that has this share of a vanished line's words is taken for its rewording


class Leftover(NamedTuple):
    """A place where a fix still is, or may be."""

    where: str  # completes "The fix ..."
    cure: str
    is_in_use: bool = True  # false for a copy that only awaits a commit, and for a folder that can't be found


class AppliedEdit(NamedTuple):
    """An edit that makes a fix take effect, with the change that it made."""

    receipt: Receipt
    edit: Edit
    change: FileChange

    @property
    def path(self) -> Path:
        return Path(resolve(self.change.path))

    @property
    def lines(self) -> tuple[str, ...]:
        match self.edit:
            case AddLine():
                return (self.edit.line,)
            case ReplaceLine():
                return tuple(item.partition("\n")[0] for item in self.edit.new if item != self.edit.old)
        return ()

    def is_in(self, text: str) -> bool:
        match self.edit:
            case RegisterHook():
                return bool(registrations(self.receipt, self.edit, text))
            case WriteFile():
                return text.replace("\r\n", "\n") == self.edit.content
        return any(line.lstrip("-*+ ") in text and line_edits.remove_line(text, line) != text for line in self.lines)


def applied_edits(receipts: Iterable[Receipt]) -> Iterator[AppliedEdit]:
    """A guard's own files do nothing without its registration, and an import line states no rule."""
    for receipt in receipts:
        changes = {resolve(change.path): change for change in receipt.changes}
        for edit in receipt.edits:
            if resolve(edit.path) in changes and f"/{GUARDS_FOLDER}/" not in edit.path and not is_import(edit):
                yield AppliedEdit(receipt, edit, changes[resolve(edit.path)])


def is_in_place(receipts: Iterable[Receipt]) -> bool:
    return any(one.is_in(_text(one.path)) for one in applied_edits(receipts))


def is_all_in_place(receipts: Iterable[Receipt]) -> bool:
    return all(one.is_in(_text(one.path)) for one in applied_edits(receipts))


def followed_to(receipt: Receipt, folder: Path) -> Receipt | None:
    """The receipt for the fix's copy in another checkout, if that has one."""
    tops = {top for one in applied_edits([receipt]) for top in one.path.parents}
    for top in sorted(tops, key=lambda top: -len(top.parts)):
        there = moved(receipt, top, folder)
        if any(one.path.is_relative_to(folder) and one.is_in(_text(one.path)) for one in applied_edits([there])):
            return there
    return None


def is_out_of_reach(receipt: Receipt) -> bool:
    return any(_missing_folder(one) for one in applied_edits([receipt]))


def is_out_for_good(receipts: Sequence[Receipt]) -> bool:
    """Under jj or Mercurial sminer can't see what is committed, so there it never is."""
    folders = {one.path.parent for one in applied_edits(receipts) if git.top_of(one.path) is None}
    is_unseen = any((project := project_of(str(folder))) and project.is_versioned for folder in folders)
    return not (is_unseen or is_in_place(receipts) or any(map(is_out_of_reach, receipts)) or any(in_git(receipts)))


def in_git(receipts: Iterable[Receipt]) -> Iterator[Leftover]:
    """The copies in the repository's commits, branches, stashes and other worktrees."""
    for one in applied_edits(receipts):
        if (top := git.top_of(one.path)) is None:
            continue
        for tree in git.other_worktrees(top):
            if one.is_in(_text(tree / one.path.relative_to(top))):
                yield Leftover(f"is still in the worktree {tree}", _undo_there(tree))
        copies = [copy for copy in git.stored_copies(top, one.path) if one.is_in(copy.text)]
        if places := [copy.place for copy in copies if copy.is_separate]:
            yield Leftover(f"is still {_listed(places)} of {top}", "Check that out, and undo it again there.")
        if places := [copy.place for copy in copies if not copy.is_separate]:
            cure = f"Commit {one.path.relative_to(top)} without it, and push."
            yield Leftover(f"is still {_listed(places)}", cure, is_in_use=False)


def on_disk(receipts: Iterable[Receipt], undoing: Sequence[FileChange], repos: Iterable[str]) -> Iterator[Leftover]:
    """The copies that the changes of `undoing` leave. `repos` are folders that a repository may have moved to."""
    undone = {Path(change.path): (change.after or b"").decode("utf-8-sig", "replace") for change in undoing}
    for one in applied_edits(receipts):
        if missing := _missing_folder(one):
            yield _in_moved_folder(one, missing, repos)
        elif one.is_in(undone.get(one.path, _text(one.path))):
            yield Leftover(f"is in {one.path} more than once", "Undo it again.")
        elif not one.is_in(_text(one.path)) and not isinstance(one.edit, RegisterHook):
            yield from _edited(one, undone)
            yield from _in_other_files(one, undone)


def _missing_folder(one: AppliedEdit) -> Path | None:
    """The outermost folder that is gone, unless it was only a part of a checkout that is still there."""
    folders = (folder for folder in reversed(one.path.parents) if str(folder) not in one.receipt.created)
    missing = next((folder for folder in folders if not os.path.isdir(folder)), None)  # noqa: PTH112
    return missing if git.top_of(one.path) in (None, Path.home().resolve()) else None


def _in_moved_folder(one: AppliedEdit, missing: Path, repos: Iterable[str]) -> Leftover:
    folders = [Path(repo) for repo in sorted(repos) if Path(repo).is_absolute()]
    with suppress(OSError):
        folders = sorted(missing.parent.iterdir()) + folders
    for folder in folders:
        if followed_to(one.receipt, folder):
            return Leftover(f"was in {missing}, which is gone, and seems to be in {folder} now", _undo_there(folder))
    cure = "If it has moved, undo it again with --repo and the new path."
    return Leftover(f"was in {missing}, which is gone", cure, is_in_use=False)


def _edited(one: AppliedEdit, undone: Mapping[Path, str]) -> Iterator[Leftover]:
    text = undone.get(one.path, _text(one.path))
    if isinstance(one.edit, WriteFile) and text:
        yield Leftover(f"is still in {one.path}, which has been edited", "Delete that file yourself.")
    earlier = {line.strip() for line in (one.change.before or b"").decode(errors="replace").split("\n")}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() not in earlier and any(_is_like(line, own) for own in one.lines):
            yield Leftover(f"seems to have been reworded, in line {number} of {one.path}", "Delete that line yourself.")


def _is_like(line: str, own: str) -> bool:
    words, own_words = (set(re.findall(r"[a-z0-9]+|\w", text.lower())) for text in (line, own))
    return len(words & own_words) >= max(_SHARED_WORDS * len(own_words), 1)


def _in_other_files(one: AppliedEdit, undone: Mapping[Path, str]) -> Iterator[Leftover]:
    top = git.top_of(one.path)
    files = git.markdown_files(top) if top and top != Path.home().resolve() else []
    own_folders = (claude_dir(), codex_dir(), gemini_dir(), opencode_config_dir())
    for folder in {one.path.parent, top or one.path.parent, (top or one.path.parent) / ".claude", *own_folders}:
        files += [path for pattern in ("*.md", "rules/**/*.md", "skills/*/*.md") for path in folder.glob(pattern)]
    for path in sorted({Path(os.path.realpath(path)) for path in files}):
        if one.is_in(undone.get(path, _text(path))):
            yield Leftover(f"has moved to {path}", "Take it out of that file yourself.")


def _undo_there(folder: Path) -> str:
    return f"Undo it again with --repo {shlex.quote(str(folder))}."


def _listed(places: Sequence[str]) -> str:
    places = list(dict.fromkeys(places))
    more = len(places) - _NAMED_PLACES
    return ", ".join(places[:_NAMED_PLACES]) + (f" and in {more} more places" if more > 0 else "")


def _text(path: Path) -> str:
    """Empty for what can't be an instruction file."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            return path.read_bytes().decode("utf-8-sig", "replace")
    return ""
