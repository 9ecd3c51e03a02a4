"""From edits to bytes: what adopting proposals would change. Nothing here writes."""

import os
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sminerd.adopt import git_exclude, settings_edits
from sminerd.adopt.overlay import Overlay, resolve
from sminerd.adopt.patches import patches
from sminerd.guards.bundle import is_newer_script, script
from sminerd.instructions import line_edits
from sminerd.instructions.markdown import MAX_LINES
from sminerd.model.errors import PreconditionError
from sminerd.model.remedies import (
    AddLine,
    Edit,
    ExcludeFromGit,
    FileChange,
    InstallGuardScript,
    KeepOutOfGit,
    Plan,
    Proposal,
    Receipt,
    RegisterHook,
    RemedyKind,
    ReplaceLine,
    WriteFile,
)

# Files are written in this order and restored in its reverse, so that a kill between any two does no harm:
# a hook is registered only while its script exists, and a line leaves one file only once it is in the other.
_ORDER = (ExcludeFromGit, WriteFile, AddLine, ReplaceLine, RegisterHook)


def plan(proposals: Mapping[str, Proposal], earlier: Mapping[str, Receipt] | None = None) -> Plan:
    """Render proposals against the files as they are now.

    `earlier` holds the receipts stored so far, of any finding. With them, the receipt of an interrupted or repeated
    accept still covers what the first one wrote, and a created file goes with the last fix in it.
    """
    earlier = earlier or {}
    made = {path for receipt in earlier.values() for path in receipt.created}
    proposals = {name: replace(one, edits=tuple(_spelled_out(one.edits))) for name, one in proposals.items()}
    overlay = Overlay()
    receipts = {}
    for finding, proposal in proposals.items():
        _check(finding, proposal)
        receipts[finding] = _adopt(overlay, proposal.edits, earlier.get(finding), made)
    edits = [edit for proposal in proposals.values() for edit in proposal.edits]
    changes = [FileChange(path, overlay.original[path], overlay.current[path]) for path in in_order(edits)]
    changes = [change for change in changes if change.before != change.after]
    warnings = tuple(dict.fromkeys(_warnings(edits, overlay)))
    return Plan(tuple(changes), patches(patchable(changes, edits), receipts), receipts, warnings)


def patchable(changes: Sequence[FileChange], edits: Iterable[Edit]) -> list[FileChange]:
    """`git apply` refuses a patch that touches git's own folder."""
    inside_git = {resolve(edit.path) for edit in edits if isinstance(edit, ExcludeFromGit)}
    return [change for change in changes if change.path not in inside_git]


def _spelled_out(edits: Iterable[Edit]) -> Iterator[Edit]:
    for edit in edits:
        if isinstance(edit, KeepOutOfGit):
            yield from git_exclude.spelled_out(edit)
        else:
            yield WriteFile(edit.path, script(), needed_by="*.json") if isinstance(edit, InstallGuardScript) else edit


def _check(finding: str, proposal: Proposal) -> None:
    if proposal.repo and not (Path(proposal.repo).is_absolute() and os.path.isdir(proposal.repo)):  # noqa: PTH112
        own = shlex.quote(proposal.other_targets[0]) if proposal.other_targets else "FILE"
        flag = "--scope me" if proposal.kind is RemedyKind.SKILL else f"--target {own}"
        raise PreconditionError(
            f"The fix for {finding} belongs in {proposal.repo}, which no longer exists.",
            f"Restore it, or use your own file: `sminerctl finding accept {finding} {flag}`.",
        )
    if not proposal.edits:
        why = proposal.ignored or " ".join(proposal.notes)
        raise PreconditionError(
            f"There is nothing to change for {finding}. {why}".strip(),
            f"Word a rule of your own with --rule, or run `sminerctl finding dismiss {finding}`.",
        )


def _adopt(overlay: Overlay, edits: tuple[Edit, ...], earlier: Receipt | None, made: set[str]) -> Receipt:
    before = {path: overlay.read(path) for path in in_order(edits)}
    # A file that this very fix wrote before, such as a guard's JSON, is the user's to edit from then on.
    written = {edit.path for edit in earlier.edits if isinstance(edit, WriteFile)} if earlier else set()
    for edit in edits:
        if not (isinstance(edit, WriteFile) and edit.path in written and _was_edited(overlay, edit, earlier)):
            _make(overlay, edit, may_overwrite=edit.path in written)
    changes = {change.path: change for change in earlier.changes} if earlier and earlier.edits == edits else {}
    changes |= {path: FileChange(path, old, new) for path, old in before.items() if (new := overlay.read(path)) != old}
    places = (str(place) for path in before for place in (path, *Path(path).parents))
    created = {place for place in places if place in made or not os.path.lexists(place)}
    return Receipt(edits, tuple(patchable(list(changes.values()), edits)), tuple(sorted(created)))


def _was_edited(overlay: Overlay, edit: WriteFile, earlier: Receipt | None) -> bool:
    as_written = [one.content for one in earlier.edits if isinstance(one, WriteFile)] if earlier else []
    text = overlay.text(resolve(edit.path)).replace("\r\n", "\n")
    return bool(text) and text not in as_written and not edit.needed_by


def _make(overlay: Overlay, edit: Edit, *, may_overwrite: bool) -> None:
    path = resolve(edit.path)
    text = overlay.text(path)
    match edit:
        case AddLine():
            overlay.write_text(path, line_edits.add_line(text, edit.line, edit.heading, edit.after))
        case ReplaceLine():
            replaced = line_edits.replace_item(text, edit.old, edit.new)
            if replaced is None:
                raise PreconditionError(
                    f"The line to replace in {path} has changed, or another fix of this batch changes it too.",
                    "Run `sminerctl report` for a fresh proposal, and accept it on its own.",
                )
            overlay.write_text(path, replaced)
        case WriteFile():
            if overlay.read(path) is not None and text != edit.content and not (edit.needed_by or may_overwrite):
                raise PreconditionError(f"{path} exists already, with other content.", "Move it away, and try again.")
            if not (edit.needed_by and is_newer_script(text)):
                overlay.write(path, edit.content.encode())
        case ExcludeFromGit():
            git_exclude.add(overlay, edit)
        case RegisterHook():
            edit_settings(overlay, edit, settings_edits.register)


def edit_settings(overlay: Overlay, edit: RegisterHook, change: Callable[[str, str, dict[str, Any]], str]) -> None:
    path = resolve(edit.path)
    try:
        overlay.write_text(path, change(overlay.text(path), edit.event, edit.entry))
    except ValueError as error:
        raise PreconditionError(f"Can't parse {path}: {error}.", "Mend the file, and try again.") from None


def in_order(edits: Iterable[Edit]) -> list[str]:
    def rank(edit: Edit) -> tuple[int, bool]:
        return _ORDER.index(type(edit)), not (isinstance(edit, WriteFile) and edit.needed_by)

    return list(dict.fromkeys(resolve(edit.path) for edit in sorted(edits, key=rank)))


def _warnings(edits: Iterable[Edit], overlay: Overlay) -> Iterator[str]:
    for edit in edits:
        path = resolve(edit.path)
        if overlay.current[path] == overlay.original[path]:
            continue
        if isinstance(edit, RegisterHook) and edit.once_added:
            yield edit.once_added
        if isinstance(edit, ExcludeFromGit):
            yield f"To keep it out of commits, {path} gains `{edit.pattern}`. With a patch, add that line yourself."
        if Path(edit.path).is_symlink():
            yield f"{edit.path} is a link: the change goes to {path}."
        length = len(overlay.text(path).splitlines())
        if isinstance(edit, AddLine | ReplaceLine) and length > MAX_LINES:
            yield f"{path} will have {length} lines. Past {MAX_LINES}, an agent follows a file less well: prune it."
