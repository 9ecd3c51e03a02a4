"""A manual fix-up: a file that Claude wrote changed by more than whitespace, and nothing Claude ran explains it.

    Claude: Write config.py
    Notice: config.py was modified

Nearly all such changes come from Claude's own formatter, git command or subagent, so any of those explains one.
"""

import re
from collections.abc import Iterator

from sminerd.detect.window import Window
from sminerd.detect.workspace import may_change_files, relative
from sminerd.model.signals import Signal, SignalKind
from sminerd.model.turns import EDIT_TOOLS, Turn, TurnKind

# Files that are one of a kind, whatever their suffix.
_BY_NAME = re.compile(
    r"go\.(?:mod|sum|work)|.*[.-]lock(?:\.\w+)?|(?:package|tsconfig|composer)\.json|(?:pyproject|Cargo)\.toml"
    r"|(?:README|CHANGELOG|CLAUDE|AGENTS)\.md|requirements\.txt|pom\.xml|(?:docker-)?compose\.ya?ml|\.?[^.]+"
)
_CLAUDES_OWN = re.compile(r"[\\/]\.claude[\\/](?:plans|projects)[\\/]")  # editing a plan is how one answers it


def detect(window: Window) -> Iterator[Signal]:
    for index in window.owned(TurnKind.CONTENT):
        seen = window.turns[index]
        if seen.name not in ("read", "notice") or _CLAUDES_OWN.search(seen.text):
            continue
        written = _unexplained_write(window, index)
        if written and _differs(seen, written) and not _read_back_the_same(window, index, written):
            path = relative(seen.text, seen.scene)
            yield Signal(seen.id, SignalKind.MANUAL_FIXUP, _kind_of_file(path), path, f"Write {seen.text}")


def _differs(seen: Turn, written: Turn) -> bool:
    return seen.detail != written.detail and (seen.name == "notice" or bool(written.detail))


def _unexplained_write(window: Window, index: int) -> Turn | None:
    """Claude's last write to the file, unless something since could have changed it or has shown the change."""
    path = window.turns[index].text
    sightings: list[Turn] = []
    for turn in window.before(index):
        if turn.kind is TurnKind.CONTENT and turn.text == path:
            if turn.name == "wrote":
                return None if any(_differs(seen, turn) for seen in sightings) else turn
            sightings.append(turn)
        elif _could_explain(turn, path):
            return None
    return None


def _could_explain(turn: Turn, path: str) -> bool:
    if turn.kind is TurnKind.CALL:
        return turn.text == path if turn.name in EDIT_TOOLS else may_change_files(turn)
    return turn.kind is TurnKind.COMMAND or (turn.kind is TurnKind.CONTENT and turn.name == "reformatted")


def _read_back_the_same(window: Window, index: int, written: Turn) -> bool:
    """The notice fires on whitespace too, and shows only a part of a long file."""
    later = (turn for turn in window.after(index) if turn.kind is TurnKind.CONTENT and turn.text == written.text)
    following = next(later, None)
    return following is not None and following.name == "read" and following.detail == written.detail


def _kind_of_file(path: str) -> str:
    name = re.split(r"[\\/]", path)[-1]
    return name if _BY_NAME.fullmatch(name) else "*." + name.rpartition(".")[2].lower()
