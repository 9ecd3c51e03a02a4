"""Keeping a personal file out of commits through git's `info/exclude`, which unlike `.gitignore` is not shared."""

import re
from pathlib import Path

from sminerd.adopt.overlay import Overlay, resolve
from sminerd.ingest.git import git_lines, git_top
from sminerd.instructions.disk import Disk
from sminerd.model.remedies import ExcludeFromGit, KeepOutOfGit

_COMMENT = "# Added by sminer"


def spelled_out(edit: KeepOutOfGit) -> list[ExcludeFromGit]:
    """Nothing if there is no git, or if a pattern of the user's own ignores the path."""
    disk, path = Disk(), Path(edit.path)
    top = git_top(path.parent)
    found = git_lines(top, "rev-parse", "--git-path", "info/exclude") if top else []
    if not (top and found):
        return []
    pattern = "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path.relative_to(top).as_posix())
    exclusion = ExcludeFromGit(str(top / found[0]), pattern, edit.path)
    is_ours = _entry(exclusion) in disk.text(Path(exclusion.path))
    return [exclusion] if is_ours or not disk.is_ignored(path) else []


def add(overlay: Overlay, edit: ExcludeFromGit) -> None:
    path = resolve(edit.path)
    text = overlay.text(path)
    if _entry(edit) not in text:
        overlay.write_text(path, text + "\n" * (text[-1:] not in ("", "\n")) + _entry(edit))


def release(overlay: Overlay, edit: ExcludeFromGit) -> None:
    """The pattern goes once it hides nothing: several fixes may share the file or folder that it covers."""
    covered = Path(resolve(edit.covers))
    files = [covered, *covered.rglob("*")]
    left = (overlay.current.get(str(file), b"unchanged") for file in files if file.is_file())
    if all((content or b"").strip() in (b"", b"{}") for content in left):
        path = resolve(edit.path)
        overlay.write_text(path, overlay.text(path).replace(_entry(edit), ""))


def _entry(edit: ExcludeFromGit) -> str:
    return f"{_COMMENT}\n{edit.pattern}\n"
