"""Makes any text safe to show, and short enough."""

import os
import re
import unicodedata

# Control characters but tab and newline, line separators, and the marks that reorder text.
UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_ESCAPE = re.compile(rf"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|{UNSAFE}")


def printable(text: str) -> str:
    """The text without anything that a terminal would act on."""
    return _ESCAPE.sub("", text)


def width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_cells, text))


def _cells(character: str) -> int:
    return 0 if unicodedata.combining(character) else 2 if unicodedata.east_asian_width(character) in "WF" else 1


def one_line(text: str, columns: int = 0) -> str:
    """Printable text on one line, cut to fit `columns` if that is given.

    A backslash that continues a line, as in a shell or in Claude Code's prompt, goes with the line break.
    """
    line = " ".join(printable(text.replace("\r", " ").replace("\\\n", " ")).split())
    if not columns or width(line) <= columns:
        return line
    line = line[:columns]
    while width(line) >= columns:
        line = line[:-1]
    return line.rstrip() + "…"


def wrapped(text: str, columns: int) -> str:
    """Each line broken between words, and continued under its indent. A `command` stays whole, to be copied."""
    lines = []
    for given in text.split("\n"):
        indent = len(given) - len(given.lstrip(" ").removeprefix("- "))
        line, *words = re.findall(r"\s*(?:`[^`]*`|\S)+", given) or [""]
        for word in words:
            if width(line + word) > columns:
                lines.append(line)
                line = " " * indent + word.lstrip()
            else:
                line += word
        lines.append(line)
    return "\n".join(lines)


def short_path(path: str) -> str:
    home = os.environ.get("HOME", "").rstrip("/")
    return "~" + path[len(home) :] if home and f"{path}/".startswith(f"{home}/") else path


def short_paths(text: str) -> str:
    """A sentence of sminer's own, with `~` for the home folder in each path. A shell takes no `~` in quotes."""
    home = os.environ.get("HOME", "").rstrip("/")
    return re.sub(rf"(?<![\w/.~'\"-]){re.escape(home)}/", "~/", text) if home else text


def repo_name(repo: str) -> str:
    return re.split(r"[\\/]", repo.rstrip("\\/"))[-1] or repo or "(no folder)"


def path_in(repo: str, path: str) -> str:
    """`shop/docs/style.md` for a file in the repository, and the short path of any other."""
    return repo_name(repo) + path[len(repo) :] if repo and path.startswith(f"{repo}/") else short_path(path)


def day(timestamp: str | None) -> str:
    """The date of an ISO timestamp."""
    return one_line(timestamp or "")[:10] or "never"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
