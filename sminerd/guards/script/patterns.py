"""The patterns in a guard: `git push --force|-f` for commands, and `db/migrations` or `*.lock` for paths."""

from __future__ import annotations

from functools import lru_cache

from sminerd.shell.scanner import SimpleCommand, arguments, command_of, is_query, is_rehearsal, only_looks

TYPE_CHECKING = False  # importing typing would cost the script 4 ms
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_SOURCE = (
    " astro bash c cc clj cpp cs cxx dart erl ex exs go h hpp hs java jl js jsx kt lua m mjs ml php pl ps1 py r rb rs "
    "scala sh sql svelte swift ts tsx vue zig "
)


def is_any(command: SimpleCommand, patterns: Sequence[str]) -> bool:
    """Whether a command fits one of these patterns, with its wrappers or without."""
    for pattern in patterns:  # a backtest asks this for each command, and a loop is twice as fast as `any`
        if _fits(command, pattern):
            return True
    return bool(command.outer) and any(_fits(form, pattern) for pattern in patterns for form in command.outer)


def does_any(command: SimpleCommand, patterns: Iterable[str]) -> bool:
    """As `is_any`, less what only looks: `npm --version` and `npm ls` aren't what a rule about `npm` means.

    A pattern that itself names a query, such as `grep` or `git log`, does mean it.
    """
    return any(
        _fits(form, pattern) and not (is_rehearsal(form) if _names_a_query(pattern) else only_looks(form))
        for pattern in patterns
        for form in (command, *command.outer)
    )


def _names_a_query(pattern: str) -> bool:
    return is_query(command_of([word.partition("|")[0] for word in pattern.split()]))


def _fits(command: SimpleCommand, pattern: str) -> bool:
    programs, leading, needed = _spellings(pattern)
    if not command.argv or not (command.program in programs or command.argv[0].rpartition("/")[2] in programs):
        return False
    operands, flags = arguments(command)
    if len(operands) < len(leading):
        return False
    for n, globs in enumerate(leading):
        if operands[n] not in globs and not ("*" in pattern and any(is_like(operands[n], glob) for glob in globs)):
            return False
    if needed and any(operand[:1] == "+" for operand in operands):  # git's other way to force a push
        flags = [*flags, "+"]
    return all(any(flag in flags for flag in spellings) for spellings in needed)


def is_like(text: str, glob: str) -> bool:
    """Only `*` is special, so that `[id].tsx` is a plain name."""
    if "*" not in glob:
        return text == glob
    first, *middle, last = glob.split("*")
    if len(text) < len(first) + len(last) or not (text.startswith(first) and text.endswith(last)):
        return False
    rest = text[len(first) : len(text) - len(last)]
    for part in filter(None, middle):
        _, found, rest = rest.partition(part)
        if not found:
            return False
    return True


@lru_cache(maxsize=256)
def _spellings(pattern: str) -> tuple[list[str], list[list[str]], list[list[str]]]:
    """Those of a pattern's program, of each operand and of each flag."""
    programs, *words = (word.split("|") for word in pattern.split())
    return programs, [word for word in words if word[0][:1] != "-"], [word for word in words if word[0][:1] == "-"]


def is_under(path: str, patterns: Iterable[str]) -> bool:
    """Whether a relative path is, or lies in, one of these globs. A glob may start at any folder."""
    return bool(path) and _is_under(path, tuple(patterns))


@lru_cache(maxsize=1024)  # a reminder asks about the same files at every stop
def _is_under(path: str, patterns: tuple[str, ...]) -> bool:
    path = f"/{path}/".lower()
    globs = (f"/{pattern.strip('/').lower()}/" for pattern in patterns)
    return any(is_like(path, f"*{glob}*") if "*" in glob else glob in path for glob in globs)


def is_source(path: str) -> bool:
    return path.startswith("src/") or ("." in path and f" {path.rpartition('.')[2].lower()} " in _SOURCE)
