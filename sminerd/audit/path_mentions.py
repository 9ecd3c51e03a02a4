"""The paths that an instruction file names: in code spans, links and imports, and in its shell examples."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from sminerd.audit.file_lines import CODE_SPAN, FileLine
from sminerd.shell.scanner import scan

PATH = re.compile(r"(?:\./)?(\.?\w[\w.-]*(?:/[\w.\[\]()@+-]+)*)/?(?::\d+(?:-\d+)?)?")
LINK = re.compile(r"\]\(([^)\s#]+)[^)]*\)|(?<!\S)@([\w./-]+\.md)\b")
_IN_A_HOME = re.compile(r"(?<![^\s`(@])(?:~|/Users|/home)(?:/[\w-][\w.-]*)(?:/[\w.-]+)+(?<!\.)(?![\w/<{*$-])")


class PathMention(Struct, frozen=True):
    line: FileLine
    path: str  # as it is written, without `./`, a final slash or a line number
    is_followed: bool = False  # a link, an import or a `cd`: it fails unless the path exists
    checkout: str = ""  # what stands before `path` in an absolute path, as `/home/ann/shop/` does


def path_mentions(lines: Sequence[FileLine], top: Path) -> list[PathMention]:
    """`top` is the top of the repository."""
    relative = [one for line in lines for one in _mentions(line, lines)]
    return relative + [one for line in lines for one in _absolute_mentions(line, top)]


def _mentions(line: FileLine, lines: Sequence[FileLine]) -> Iterator[PathMention]:
    if line.is_shell:
        entered = [command.argv[1] for command in scan(line.text) if command.argv[:1] == ["cd"] and command.argv[1:]]
        words = [(word, True) for word in entered[:1]] or [(word, False) for word in _scripts_run(line.text)]
        words = [one for one in words if not _may_be_made_first(one[0], line, lines)]
    else:
        links = ("".join(groups) for groups in LINK.findall(CODE_SPAN.sub("", line.text)))
        words = [(word, True) for word in links if "." in word or "/" in word]
        words += [(word, False) for word in CODE_SPAN.findall(line.text) if "." in word or "/" in word]
    for word, is_followed in words:
        if path := PATH.fullmatch(word):
            is_address = re.match(r"[\w-]+(?:\.[\w-]+)*\.(?:com|org|io|dev|net|ai)(?:/|$)", word)
            yield from () if is_address else (PathMention(line, path[1], is_followed),)


def _absolute_mentions(line: FileLine, top: Path) -> Iterator[PathMention]:
    """Those inside a checkout of this repository, which may be a colleague's. `~/.config/shop/` is none."""
    for written in () if line.is_shell else _IN_A_HOME.findall(line.text):
        before, name, path = written.partition(f"/{top.name}/")
        if path and "/." not in before:
            yield PathMention(line, path, checkout=before + name)


def _scripts_run(command_line: str) -> list[str]:
    """As in `./scripts/seed.sh` and `python tools/seed.py`."""
    starts = (command.argv[:3] for command in scan(command_line))
    return [word for argv in starts for word in argv if "/" in word and word.endswith((".sh", ".py", ".mjs", ".js"))]


def _may_be_made_first(folder: str, line: FileLine, lines: Sequence[FileLine]) -> bool:
    """As after `git clone` or `mkdir`. After a `cd` to another place, the folder isn't in this repository."""
    earlier = " ".join(one.text for one in lines if one.group == line.group and one.number < line.number)
    before = f"{earlier} {line.text.partition(folder)[0].removesuffix('cd ')}"
    return folder in before or bool(re.search(r"\b(?:cd|clone|mkdir|ssh|init|new|create)\b", before))
