"""From receipts to bytes: what taking fixes out again would change. Nothing here writes."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sminerd.adopt import git_exclude, settings_edits
from sminerd.adopt.overlay import Overlay, decode, resolve
from sminerd.adopt.patches import patches
from sminerd.adopt.plan import edit_settings, in_order, patchable
from sminerd.instructions import line_edits
from sminerd.model.remedies import (
    AddLine,
    Edit,
    ExcludeFromGit,
    FileChange,
    Plan,
    Receipt,
    RegisterHook,
    ReplaceLine,
    WriteFile,
)


def revert(receipts: Sequence[Receipt]) -> Plan:
    """A file that is as a fix left it gets its earlier bytes, and any other loses only that change."""
    overlay = Overlay()
    kept = [path for receipt in reversed(receipts) for path in _take_out(overlay, receipt)]
    for receipt in receipts:
        _unregister_copies(overlay, receipt)
        _remove_imports(overlay, receipt)
    untouched = (path for path in dict.fromkeys(kept) if overlay.current[path] == overlay.original[path])
    warnings = tuple(f"{path} is left as it is: the fix isn't there as it was written." for path in untouched)
    edits = [edit for receipt in receipts for edit in receipt.edits]
    moving = (edit for edit in edits if isinstance(edit, RegisterHook) and _moves_others(overlay, edit))
    warnings += tuple(dict.fromkeys(f"{edit.path}: {edit.if_moved}" for edit in moving))
    for edit in edits:
        if isinstance(edit, WriteFile) and edit.needed_by:
            _remove_if_unneeded(overlay, edit)
    for edit in edits:
        if isinstance(edit, ExcludeFromGit):
            git_exclude.release(overlay, edit)
    created = {path for receipt in receipts for path in receipt.created}
    paths = dict.fromkeys([*in_order(edits), *overlay.current])
    changes = [change for path in reversed(paths) if (change := _reverted(overlay, path, created))]
    return Plan(tuple(changes), patches(patchable(changes, edits), {}), warnings=warnings)


def moved(receipt: Receipt, old: Path, new: Path) -> Receipt:
    """The receipt as it would be had the fix been applied in the folder `new` instead of `old`."""

    def there(path: str) -> str:
        real = Path(resolve(path))
        return str(new / real.relative_to(old)) if real.is_relative_to(old) else path

    edits: list[Edit] = [
        replace(one, path=there(one.path)) for one in receipt.edits if not isinstance(one, ExcludeFromGit)
    ]
    if (new / ".git").is_dir():  # a worktree has no list of its own of what git ignores
        exclusions = (edit for edit in receipt.edits if isinstance(edit, ExcludeFromGit))
        edits += [replace(edit, path=there(edit.path), covers=there(edit.covers)) for edit in exclusions]
    return Receipt(
        tuple(edits),
        tuple(replace(change, path=there(change.path)) for change in receipt.changes),
        tuple(map(there, receipt.created)),
    )


def is_import(edit: Edit) -> bool:
    return isinstance(edit, AddLine) and re.fullmatch(r"@\S+", edit.line) is not None


def registrations(receipt: Receipt, hook: RegisterHook, settings: str) -> list[Any]:
    """The entries of a settings file that run the receipt's guard and nothing else, also if they have been edited."""
    own_files = (edit for edit in receipt.edits if isinstance(edit, WriteFile) and edit.path.endswith(".json"))
    ids = {Path(edit.path).stem for edit in own_files}

    def runs_the_guard(entry: Any) -> bool:
        commands = entry.get("hooks") if isinstance(entry, dict) else None
        words = [set(re.findall(r"[\w-]+", json.dumps(one))) for one in commands] if isinstance(commands, list) else []
        return bool(words) and all("sminer" in one and ids & one for one in words)

    try:
        return [
            one for one in settings_edits.registered(settings, hook.event) if one == hook.entry or runs_the_guard(one)
        ]
    except ValueError:
        return []


def _take_out(overlay: Overlay, receipt: Receipt) -> Iterator[str]:
    """Yields the files that have changed since. One with no change in the receipt had the fix before."""
    for change in receipt.changes:
        path = resolve(change.path)
        edits = [edit for edit in receipt.edits if resolve(edit.path) == path]
        found = overlay.read(path)
        if all(is_import(edit) or (isinstance(edit, WriteFile) and edit.needed_by) for edit in edits):
            continue  # other fixes may need these
        if found == change.after:
            overlay.write(path, change.before)
        elif found not in (None, change.before):
            for edit in reversed(edits):
                _unmake(overlay, edit, decode(path, change.before))
            yield path


def _unmake(overlay: Overlay, edit: Edit, earlier: str) -> None:
    path = resolve(edit.path)
    match edit:
        case AddLine() if not is_import(edit):
            overlay.write_text(path, line_edits.remove_line(overlay.text(path), edit.line, edit.heading))
        case ReplaceLine():
            overlay.write_text(path, line_edits.restore_item(overlay.text(path), edit.old, edit.new, earlier))
        case WriteFile():
            if overlay.text(path).replace("\r\n", "\n") == edit.content:  # git may have changed the line ends
                overlay.write(path, None)
        case RegisterHook():
            edit_settings(overlay, edit, settings_edits.unregister)


def _unregister_copies(overlay: Overlay, receipt: Receipt) -> None:
    """The user may have changed an entry's timeout, or moved it between settings.json and settings.local.json."""
    changed = {resolve(change.path) for change in receipt.changes}
    for hook in (edit for edit in receipt.edits if isinstance(edit, RegisterHook) and resolve(edit.path) in changed):
        own = Path(hook.path)
        for path in sorted(map(resolve, overlay.matches(own.parent, f"{own.name.partition('.')[0]}*{own.suffix}"))):
            for entry in registrations(receipt, hook, (overlay.read(path) or b"").decode("utf-8-sig", "replace")):
                edit_settings(overlay, replace(hook, path=path, entry=entry), settings_edits.unregister)


def _moves_others(overlay: Overlay, hook: RegisterHook) -> bool:
    """Whether an entry that stays in the file is no longer at its place, for an agent to which that matters."""
    path = resolve(hook.path)
    if not hook.if_moved or overlay.read(path) == overlay.original[path]:
        return False
    before = settings_edits.registered(decode(path, overlay.original[path]), hook.event)
    after = settings_edits.registered(overlay.text(path), hook.event)
    return after != before[: len(after)]


def _remove_imports(overlay: Overlay, receipt: Receipt) -> None:
    """An import stays while rules that were added later would stop loading, or stop others from loading, without it."""
    before = {resolve(change.path): change.before for change in receipt.changes}
    for edit in receipt.edits:
        path = resolve(edit.path)
        if not (isinstance(edit, AddLine) and is_import(edit) and path in before):
            continue
        loaded = resolve(edit.needed_by or path)
        if loaded != path and loaded in before and overlay.read(loaded) != before[loaded]:
            continue
        without = line_edits.remove_line(overlay.text(path), edit.line, edit.heading)
        if without.split() == decode(path, before[path]).split():
            overlay.write(path, before[path])
        elif before[path] is not None:  # a file that sminer created switches AGENTS.md off, unless it imports it
            overlay.write_text(path, without)


def _remove_if_unneeded(overlay: Overlay, shared: WriteFile) -> None:
    path = resolve(shared.path)
    if not overlay.matches(Path(path).parent, shared.needed_by) - {path}:
        overlay.write(path, None)


def _reverted(overlay: Overlay, path: str, created: set[str]) -> FileChange | None:
    after = overlay.read(path)
    before = overlay.original[path]
    if after != before and path in created and (after or b"").strip() in (b"", b"{}"):
        after = None
    folders = [folder for folder in Path(path).parents if str(folder) in created and after is None]
    # An undo that was killed may have removed the file and not yet its folders.
    if after == before and not any(folder.is_dir() and not any(folder.iterdir()) for folder in folders):
        return None
    return FileChange(path, before, after, prune=tuple(map(str, folders)))
