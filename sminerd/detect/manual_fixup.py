"""A manual fix-up: a file that the agent wrote changed by more than whitespace, and nothing the agent ran explains it.

    Agent:  Write config.py
    Notice: config.py was modified

Nearly all such changes come from the agent's own formatter, git command or subagent, so any of those explains one.
"""

import re
from collections.abc import Iterator

from sminerd.detect.window import Window
from sminerd.detect.workspace import may_change_files, relative
from sminerd.model.signals import Signal, SignalKind
from sminerd.model.turns import Sighting, Turn, TurnKind

# Files that are one of a kind, whatever their suffix.
_BY_NAME = re.compile(
    r"go\.(?:mod|sum|work)|.*[.-]lock(?:\.\w+)?|(?:package|tsconfig|composer)\.json|(?:pyproject|Cargo)\.toml"
    r"|(?:README|CHANGELOG|CLAUDE|AGENTS)\.md|requirements\.txt|pom\.xml|(?:docker-)?compose\.ya?ml|\.?[^.]+"
)
_CLAUDES_OWN = re.compile(r"[\\/]\.claude[\\/](?:plans|projects)[\\/]")  # editing a plan is how one answers it


def detect(window: Window) -> Iterator[Signal]:
    for index in window.owned(TurnKind.CONTENT):
        seen = window.turns[index]
        if seen.name != Sighting.CHANGED or _CLAUDES_OWN.search(seen.text):
            continue
        if write := _unexplained_since(window, index):
            path = relative(seen.text, seen.scene)
            yield Signal(seen.id, SignalKind.MANUAL_FIXUP, _kind_of_file(path), path, write.action)


def _unexplained_since(window: Window, index: int) -> Turn | None:
    """The agent's last write to the file, if nothing since could have changed the file, or has shown the change."""
    path = window.turns[index].text
    for turn in window.before(index):
        if turn.kind is TurnKind.CALL and turn.action.is_edit:
            if turn.text == path:
                return turn
        elif _could_explain(turn, path):
            return None
    return None


def _could_explain(turn: Turn, path: str) -> bool:
    if turn.kind is TurnKind.CONTENT:
        return turn.name == Sighting.REFORMATTED or (turn.text == path and turn.name == Sighting.CHANGED)
    return turn.kind is TurnKind.COMMAND or (turn.kind is TurnKind.CALL and may_change_files(turn))


def _kind_of_file(path: str) -> str:
    name = re.split(r"[\\/]", path)[-1]
    return name if _BY_NAME.fullmatch(name) else "*." + name.rpartition(".")[2].lower()
