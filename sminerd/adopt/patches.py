"""Unified diffs that both `git apply` and `patch -p1` take."""

import difflib
import io
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from sminerd.model.remedies import FileChange, Patch, Receipt


def patches(changes: Sequence[FileChange], receipts: Mapping[str, Receipt]) -> tuple[Patch, ...]:
    """One patch for each repository or other folder. The paths hold no symlinks, which neither tool would follow."""
    changed = [change for change in changes if change.before != change.after]
    folders = [_existing_folder(Path(change.path)) for change in changed]
    by_root: dict[Path, list[FileChange]] = {}
    for change, folder in zip(changed, folders, strict=True):
        by_root.setdefault(_root(folder, folders), []).append(change)
    return tuple(
        Patch(str(root), b"".join(line for change in group for line in _diff(change, root)), _owners(group, receipts))
        for root, group in by_root.items()
    )


def _owners(changes: Sequence[FileChange], receipts: Mapping[str, Receipt]) -> tuple[str, ...]:
    paths = {change.path for change in changes}
    return tuple(finding for finding, receipt in receipts.items() if any(c.path in paths for c in receipt.changes))


def _existing_folder(path: Path) -> Path:
    return next(folder for folder in path.parents if folder.is_dir())


def _root(folder: Path, others: Sequence[Path]) -> Path:
    """Below the top of a work tree, `git apply` skips the files and reports success."""
    upwards = [folder, *folder.parents]
    top = next((place for place in upwards if os.path.lexists(place / ".git")), None)
    return top or next(place for place in reversed(upwards) if place in others)


def _diff(change: FileChange, root: Path) -> Iterator[bytes]:
    name = os.fsencode(Path(change.path).relative_to(root))
    old, new = _quoted(b"a/" + name), _quoted(b"b/" + name)
    yield b"diff --git %s %s\n" % (old, new)
    if change.before is None:
        yield b"new file mode 100644\n"
    if change.after is None:
        yield b"deleted file mode 100644\n"
    tab = b"\t" if b" " in name else b""  # tells `patch` where a name with spaces ends
    yield b"--- %s\n" % (b"/dev/null" if change.before is None else old + tab)
    yield b"+++ %s\n" % (b"/dev/null" if change.after is None else new + tab)
    before, after = (io.BytesIO(data or b"").readlines() for data in (change.before, change.after))
    for line in list(difflib.diff_bytes(difflib.unified_diff, before, after))[2:]:
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: bytes) -> bytes:
    escaped = b"".join(b"\\%03o" % byte if byte < 0x20 or byte in b'"\\\x7f' else bytes([byte]) for byte in name)
    return name if escaped == name else b'"%s"' % escaped
