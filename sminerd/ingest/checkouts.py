"""Finds the project that a folder on this machine belongs to. This touches the disk, and can block."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sminerd.paths import is_utf8

SCRATCH = ("/tmp", "/private/tmp", "/var/folders", "/private/var/folders")
_OTHER_VERSION_CONTROL = (".jj", ".hg", ".sl", ".svn", ".bzr", ".pijul", ".fslckout")
# What marks the top of a project that has no version control. The first kind wins, since an agent loads it.
_INSTRUCTION_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md")
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "Gemfile", "composer.json")


class Project(NamedTuple):
    root: str  # the user's checkout, which stands for all of its worktrees
    is_versioned: bool = True
    aliases: tuple[str, ...] = ()  # other folders that it may have been stored or excluded as, such as `shop.git`


def project_of(folder: str, remembered: str | None = None) -> Project | None:
    """None for a path of another system, and for a folder that is gone and lay in no checkout.

    `remembered` is what was found for the folder earlier. It holds once the disk no longer tells.
    """
    found = _on_disk(Path(folder))
    if found and not all(map(is_utf8, (found.root, *found.aliases))):  # reached by a link; the name can't be stored
        found = found._replace(aliases=tuple(filter(is_utf8, found.aliases))) if is_utf8(found.root) else None
    if not remembered or (found and found.is_versioned and os.path.lexists(folder)):
        return found
    is_dotfiles = Path.home().resolve().is_relative_to(remembered)  # as sminer 1.0 took them for a project
    return found if is_dotfiles else Project(remembered)


def _on_disk(start: Path) -> Project | None:
    if not start.is_absolute():
        return None
    try:
        start, home = start.resolve(), Path.home().resolve()
        # Dotfiles under git don't make one project of all that is in the home folder.
        upwards = [start, *(parent for parent in start.parents if not home.is_relative_to(parent))]
        for top in upwards:
            if checkout := _checkout_at(top):
                return checkout
        return Project(str(_marked_top(upwards)), is_versioned=False) if start.is_dir() else None
    except (OSError, ValueError, RuntimeError):
        return None


def _marked_top(upwards: Sequence[Path]) -> Path:
    tops = [top for top in upwards if str(top) not in SCRATCH]
    marked = (top for names in (_INSTRUCTION_FILES, _MANIFESTS) for top in tops if _has_any(top, names))
    return next(marked, upwards[0])


def _has_any(folder: Path, names: Sequence[str]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def _checkout_at(top: Path) -> Project | None:
    # A second workspace of jj or Mercurial points to `.jj/repo` or `.hg` in the first.
    for pointer, depth in ((".jj/repo", 1), (".hg/sharedpath", 0)):
        if (store := _pointed_to(top / pointer)) and len(store.parents) > depth:
            return Project(str(store.parents[depth]), aliases=(str(top),))
    if (top / ".git").exists():
        return _git_checkout(top)
    return Project(str(top)) if any((top / name).exists() for name in _OTHER_VERSION_CONTROL) else None


def _git_checkout(top: Path) -> Project:
    own = _pointed_to(top / ".git") or top / ".git"
    is_linked = own.parent.name == "worktrees" and not (own / "config").exists()
    common = own.parent.parent if is_linked else own
    # Each worktree of a repository has its own copy of a submodule, under `.git/worktrees/NAME/modules`.
    first_copy = Path(re.sub(r"/worktrees/[^/]+/modules/", "/modules/", str(common)))
    config = _text(first_copy / "config")
    aliases = [common] if common != top / ".git" else []
    if checkout := re.search(r'(?im)^\s*worktree\s*=\s*"?(.*?)"?\s*$', config):
        root = (first_copy / checkout[1]).resolve()
        aliases.append(top)
    elif not is_linked and not _is_bare(config):
        root = top
    elif common.name == ".git" and not _is_bare(config):
        root = common.parent
    else:
        root = _main_worktree(common) or top
        if common.name in (".git", ".bare") or _pointed_to(common.parent / ".git") == common:
            aliases.append(common.parent)
    return Project(str(root), aliases=tuple(str(alias) for alias in aliases if alias not in (root, root / ".git")))


def _is_bare(config: str) -> bool:
    return re.search(r"(?im)^\s*bare\s*=\s*true", config) is not None


def _main_worktree(bare: Path) -> Path | None:
    """The checkout of the default branch, or else the oldest."""
    trees = [
        (_text(record / "HEAD") != _text(bare / "HEAD"), (record / "gitdir").stat().st_mtime, link.parent)
        for record in bare.glob("worktrees/*")
        if (link := _pointed_to(record / "gitdir")) and link.exists()
    ]
    return min(trees)[2] if trees else None


def _pointed_to(file: Path) -> Path | None:
    """The path that a file holds, which may be relative to the file's folder."""
    path = _text(file).removeprefix("gitdir:").strip()
    return (file.parent / path).resolve() if path else None


def _text(file: Path) -> str:
    return os.fsdecode(file.read_bytes()) if file.is_file() else ""
