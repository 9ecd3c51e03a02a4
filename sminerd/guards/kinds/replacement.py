"""One tool in place of another.

"No, use uv", between `pip install x` and `uv add x`, denies pip and names uv. Tools' names are the same in every
language, so this reads little else of the words.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from sminerd.guards.kinds.command import is_plain
from sminerd.guards.remarks import Candidate, Remark, agreed
from sminerd.model.guards import Guard
from sminerd.model.lists import listed
from sminerd.shell.catalogue import RIVALS
from sminerd.shell.names import name_of
from sminerd.shell.scanner import SimpleCommand, arguments, is_rehearsal

_SPELLINGS = {"pip": ("pip|pip3", "python|python3 -m pip"), "rg": ("rg|ripgrep",)}
_ALIASES = {"pip3": "pip", "python -m pip": "pip", "python3 -m pip": "pip"}
_USE = r"\b(?:uses?|using|with|via|through|run|prefer) `?(?:\./)?"
_BUILT_IN = re.compile(r"\b(read|grep|glob|edit|write) tools?\b")
_FILE_TOOLS = ("cat", "sed", "awk", "head", "tail", "grep", "find")


def derive(remarks: Sequence[Remark]) -> Iterator[Candidate]:
    swaps = agreed(remarks, _swaps)
    if not swaps:
        return
    new = swaps[0][1]
    olds = [old for old, other in swaps if other == new]
    yield _replace([old for old in olds if not any(old.startswith(f"{wider} ") for wider in olds)], new)


def guess(remarks: Sequence[Remark]) -> Iterator[Candidate]:
    """A bare "we use uv here" may come many calls after the `pip install`, so each of uv's rivals is tried."""
    for family in RIVALS:
        for new in agreed(remarks, partial(_asked_for, family))[:1]:
            yield from (_replace([old], new) for old in family if old != new)


def _asked_for(family: Sequence[str], remark: Remark) -> Iterator[str]:
    return (tool for tool in family if remark.wants_name(tool, "" if remark.foreign else _USE))


def _replace(olds: Sequence[str], new: str) -> Candidate:
    shown = new if new.startswith("the ") else f"`{new}`"
    rule = f"Use {shown}, not {listed([f'`{old}`' for old in olds], 'or')}."
    commands = tuple(pattern for old in olds for pattern in _SPELLINGS.get(old, (old,)))
    exceptions = (new,) if any(new.startswith(f"{old} ") for old in olds) else ()
    reason = f"{rule} Run the equivalent command."
    return Candidate(Guard("replacement", "deny", reason, commands, exceptions=exceptions), rule)


def _tool(command: SimpleCommand) -> str:
    return _ALIASES.get(name_of(command)) or _ALIASES.get(command.program) or command.program


def _swaps(remark: Remark) -> Iterator[tuple[str, str]]:
    """Pairs of the tool to drop and the one to use."""
    rivals = list(_between_rivals(remark))
    yield from rivals
    if built_in := _BUILT_IN.search(remark.words):
        unwanted = (old for old in _FILE_TOOLS if remark.bans_name(old, "(?! tool)"))
        yield from ((old, f"the {built_in[1].title()} tool") for old in unwanted)
    elif not rivals:
        for old in remark.before:
            yield from ((name, new) for name in _names(old, remark) for new in _successors(old, remark) if name != new)


def _between_rivals(remark: Remark) -> Iterator[tuple[str, str]]:
    used, used_next = {_tool(command) for command in remark.before}, {_tool(command) for command in remark.after}
    for family in RIVALS:
        named = [tool for tool in family if remark.names(tool)]
        # In "uv pip install" only uv is a tool, and in "don't find it" none is.
        olds = [tool for tool in family if tool in used - used_next or (tool in named and remark.bans_name(tool))]
        news = [tool for tool in named if tool not in olds and remark.wants_name(tool)]
        if remark.opaque:
            news += [tool for tool in family if tool in used_next - used]
        yield from ((old, news[0]) for old in olds if news and old != news[0])


def _names(old: SimpleCommand, remark: Remark) -> Iterator[str]:
    """How to name a command that the remark turns down."""
    name = name_of(old)
    if old.piped or not is_plain(name):
        return
    if remark.bans_name(name):
        yield name
    elif remark.bans_name(old.program):
        yield old.program
    elif remark.objects and any(_does_the_same(old, new) for new in remark.after):
        yield name


def _does_the_same(old: SimpleCommand, new: SimpleCommand) -> bool:
    """As `make test` does for `go test`, and `uv run app.py` for `python app.py`."""
    return old.program != new.program and not {name_of(old).split()[-1], *old.argv[1:2]}.isdisjoint(
        arguments(new)[0][:3]
    )


def _successors(old: SimpleCommand, remark: Remark) -> Iterator[str]:
    """What the remark asks for by name, and the agent then ran."""
    for new in remark.after:
        if new.piped or name_of(new) == name_of(old) or is_rehearsal(new):
            continue
        for name in (name_of(new), " ".join(new.argv[:2]), new.argv[0], new.program):
            verb = "" if " " in name or remark.opaque else _USE
            if is_plain(name.removeprefix("./")) and remark.wants_name(name, verb):
                yield name
                return
    if asked := re.search(r"\b(?:use|run) `([^`]+)`", remark.words):
        yield from [asked[1]] if is_plain(asked[1]) and remark.wants(re.escape(asked[0])) else []
