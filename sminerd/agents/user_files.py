"""What all agents' instruction files, settings and skills have in common."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from sminerd.instructions.defuse import plain
from sminerd.instructions.disk import Disk
from sminerd.instructions.managed import managed_spans, why_left_alone
from sminerd.instructions.markdown import blocks, front_matter
from sminerd.model.remedies import Audience
from sminerd.model.setup import Document, UserCommand

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def describe(disk: Disk, path: Path, repo: str) -> Document:
    rows = disk.text(path).split("\n")
    is_markdown = path.suffix.lower() == ".md"
    spans = managed_spans(blocks(rows)) if is_markdown else []
    is_private = not repo or path.name.endswith(".local.md") or not path.is_relative_to(repo)
    return Document(
        path,
        repo,
        audience=Audience.ME if is_private or disk.is_ignored(path) else Audience.TEAM,
        left_alone=why_left_alone(disk, path, repo) if is_markdown else "it isn't Markdown",
        managed=tuple((span.start + 1, min(span.stop, len(rows))) for span in spans),
    )


def json_of(text: str, *, comments: bool = False) -> Any:
    """None if it isn't valid."""
    try:
        return json.loads(_STRING_OR_COMMENT.sub(lambda found: found[1] or "", text) if comments else text)
    except (ValueError, RecursionError):
        return None


def real(path: Path) -> Path:
    """Two names for one file count once. The file need not exist."""
    return Path(os.path.realpath(path))


def repository_name(repo: str) -> str:
    """As a line in the user's own file names the repository that it is for."""
    return plain(re.split(r"[/\\]", repo)[-1]).replace("`", "'").replace(" @", " ")


def main_checkout(disk: Disk, top: Path) -> Path | None:
    """The checkout that `top` is a linked worktree of, if it is one."""
    link = re.match(r"gitdir: (.*)/[^/]+/worktrees/[^/]+$", disk.text(top / ".git").strip())
    return Path(os.path.normpath(top / link[1])) if link else None


def has_worktrees(disk: Disk, repo: str, folders: Collection[str]) -> bool:
    """By git's own list, or by the folders that sessions have run in."""
    top = Path(repo)
    if disk.entries(top / ".git/worktrees") or main_checkout(disk, top):
        return True
    return any(not Path(one).is_relative_to(top) or "worktrees/" in one.removeprefix(repo) for one in folders if one)


def user_commands(disk: Disk, repo: str, commands: Iterable[Path], skills: Iterable[Path]) -> Iterator[UserCommand]:
    """Those in some folders of Markdown commands, and in some folders of skills."""
    files = [
        (":".join(path.relative_to(folder).with_suffix("").parts), path)
        for folder in commands
        for path in disk.markdown_under(folder)
    ]
    files += [(skill.name, skill / "SKILL.md") for folder in skills for skill in disk.entries(folder)]
    for name, path in files:
        if disk.is_file(path):
            fields = front_matter(disk.text(path).split("\n"))
            is_manual = fields.get("disable-model-invocation") == "true"
            yield UserCommand(name, path, repo, fields.get("description", ""), is_manual)
