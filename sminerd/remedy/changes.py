"""From edits to bytes: what adopting proposals, or taking them out again, would change. Nothing here writes."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sminerd.model.errors import PreconditionError
from sminerd.model.remedies import (
    AddLine,
    Edit,
    FileChange,
    Plan,
    Proposal,
    Receipt,
    RegisterHook,
    ReplaceLine,
    WriteFile,
)
from sminerd.remedy import line_edits, settings_edits
from sminerd.remedy.draft import Draft, decode, resolve
from sminerd.remedy.patches import patches

MAX_LINES = 200
# Files are written in this order and restored in its reverse, so that a kill between any two does no harm:
# a hook is registered only while its script exists, and a line leaves one file only once it is in the other.
_ORDER = (WriteFile, AddLine, ReplaceLine, RegisterHook)


def plan(proposals: Mapping[str, Proposal], earlier: Mapping[str, Receipt] | None = None) -> Plan:
    """Render proposals against the files as they are now.

    `earlier` holds the receipts stored so far, of any finding. With them, the receipt of an interrupted or repeated
    accept still covers what the first one wrote, and a created file goes with the last fix in it.
    """
    earlier = earlier or {}
    made = {path for receipt in earlier.values() for path in receipt.created}
    draft = Draft()
    receipts = {}
    for finding, proposal in proposals.items():
        _check(finding, proposal)
        receipts[finding] = _adopt(draft, proposal.edits, earlier.get(finding), made)
    edits = [edit for proposal in proposals.values() for edit in proposal.edits]
    changes = [FileChange(path, draft.original[path], draft.current[path]) for path in _in_order(edits)]
    changes = [change for change in changes if change.before != change.after]
    return Plan(tuple(changes), patches(changes, receipts), receipts, tuple(dict.fromkeys(_warnings(edits, draft))))


def revert(receipts: Sequence[Receipt]) -> Plan:
    """Take fixes out: a file that is as a fix left it gets its earlier bytes, and any other loses only that change."""
    draft = Draft()
    warnings = [warning for receipt in reversed(receipts) for warning in _take_out(draft, receipt)]
    edits = [edit for receipt in receipts for edit in receipt.edits]
    for edit in edits:
        if isinstance(edit, WriteFile) and edit.needed_by:
            _release(draft, edit)
    created = {path for receipt in receipts for path in receipt.created}
    changes = [change for path in reversed(_in_order(edits)) if (change := _reverted(draft, path, created))]
    return Plan(tuple(changes), patches(changes, {}), warnings=tuple(warnings))


def _check(finding: str, proposal: Proposal) -> None:
    if proposal.repo and not (Path(proposal.repo).is_absolute() and os.path.isdir(proposal.repo)):  # noqa: PTH112
        raise PreconditionError(
            f"The fix for {finding} belongs in {proposal.repo}, which no longer exists.",
            f"Restore it, or use your own file: `sminerctl finding accept {finding} --target ~/.claude/CLAUDE.md`.",
        )
    if not proposal.edits:
        why = proposal.ignored or " ".join(proposal.notes)
        raise PreconditionError(
            f"There is nothing to change for {finding}. {why}".strip(),
            f"Word a rule of your own with --rule, or run `sminerctl finding dismiss {finding}`.",
        )


def _adopt(draft: Draft, edits: tuple[Edit, ...], earlier: Receipt | None, made: set[str]) -> Receipt:
    before = {path: draft.read(path) for path in _in_order(edits)}
    for edit in edits:
        _make(draft, edit)
    changes = {change.path: change for change in earlier.changes} if earlier and earlier.edits == edits else {}
    changes |= {path: FileChange(path, old, new) for path, old in before.items() if (new := draft.read(path)) != old}
    places = (str(place) for path in before for place in (path, *Path(path).parents))
    created = {place for place in places if place in made or not os.path.lexists(place)}
    return Receipt(edits, tuple(changes.values()), tuple(sorted(created)))


def _make(draft: Draft, edit: Edit) -> None:
    path = resolve(edit.path)
    text = draft.text(path)
    match edit:
        case AddLine():
            draft.write_text(path, line_edits.add_line(text, edit.line, edit.heading))
        case ReplaceLine():
            replaced = line_edits.replace_item(text, edit.old, edit.new)
            if replaced is None:
                raise PreconditionError(
                    f"The line to replace in {path} has changed, or another fix of this batch changes it too.",
                    "Run `sminerctl report` for a fresh proposal, and accept it on its own.",
                )
            draft.write_text(path, replaced)
        case WriteFile():
            if draft.read(path) is not None and text != edit.content and not edit.needed_by:
                raise PreconditionError(f"{path} exists already, with other content.", "Move it away, and try again.")
            draft.write(path, edit.content.encode())
        case RegisterHook():
            _edit_settings(draft, edit, settings_edits.register)


def _edit_settings(draft: Draft, edit: RegisterHook, change: Callable[[str, str, dict[str, Any]], str]) -> None:
    path = resolve(edit.path)
    try:
        draft.write_text(path, change(draft.text(path), edit.event, edit.entry))
    except ValueError as error:
        raise PreconditionError(f"Can't parse {path}: {error}.", "Mend the file, and try again.") from None


def _take_out(draft: Draft, receipt: Receipt) -> Iterator[str]:
    """Yields warnings. A file without a change in the receipt had the fix before, by the user's own hand."""
    for change in receipt.changes:
        path = resolve(change.path)
        edits = [edit for edit in receipt.edits if resolve(edit.path) == path]
        if draft.read(path) in (None, change.before) or any(isinstance(e, WriteFile) and e.needed_by for e in edits):
            continue
        if draft.read(path) == change.after:
            draft.write(path, change.before)
            continue
        found = draft.read(path)
        for edit in reversed(edits):
            _unmake(draft, edit, decode(path, change.before))
        if draft.read(path) == found:
            yield f"{path} is left as it is: the fix isn't there as it was written."


def _unmake(draft: Draft, edit: Edit, earlier: str) -> None:
    path = resolve(edit.path)
    match edit:
        case AddLine():
            draft.write_text(path, line_edits.remove_line(draft.text(path), edit.line, edit.heading))
        case ReplaceLine():
            draft.write_text(path, line_edits.restore_item(draft.text(path), edit.old, edit.new, earlier))
        case WriteFile():
            if draft.text(path).replace("\r\n", "\n") == edit.content:  # git may have changed the line ends
                draft.write(path, None)
        case RegisterHook():
            _edit_settings(draft, edit, settings_edits.unregister)


def _release(draft: Draft, shared: WriteFile) -> None:
    path = resolve(shared.path)
    if not draft.matches(Path(path).parent, shared.needed_by) - {path}:
        draft.write(path, None)


def _reverted(draft: Draft, path: str, created: set[str]) -> FileChange | None:
    after = draft.read(path)
    before = draft.original[path]
    if after != before and path in created and (after or b"").strip() in (b"", b"{}"):
        after = None
    folders = [folder for folder in Path(path).parents if str(folder) in created and after is None]
    # An undo that was killed may have removed the file and not yet its folders.
    if after == before and not any(folder.is_dir() and not any(folder.iterdir()) for folder in folders):
        return None
    return FileChange(path, before, after, prune=tuple(map(str, folders)))


def _in_order(edits: Iterable[Edit]) -> list[str]:
    def rank(edit: Edit) -> tuple[int, bool]:
        return _ORDER.index(type(edit)), not (isinstance(edit, WriteFile) and edit.needed_by)

    return list(dict.fromkeys(resolve(edit.path) for edit in sorted(edits, key=rank)))


def _warnings(edits: Iterable[Edit], draft: Draft) -> Iterator[str]:
    for edit in edits:
        path = resolve(edit.path)
        if draft.current[path] == draft.original[path]:
            continue
        if Path(edit.path).is_symlink():
            yield f"{edit.path} is a link: the change goes to {path}."
        is_new_claude_md = draft.original[path] is None and Path(path).name == "CLAUDE.md"
        if is_new_claude_md and Path(path).with_name("AGENTS.md").exists():
            yield f"Creating {path} stops Claude Code from loading the AGENTS.md beside it."
        length = len(draft.text(path).splitlines())
        if isinstance(edit, AddLine | ReplaceLine) and length > MAX_LINES:
            yield f"{path} will have {length} lines. Past {MAX_LINES}, Claude follows a file less well: prune it."
