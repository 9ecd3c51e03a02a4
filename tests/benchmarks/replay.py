"""Holds some sessions back from a history, and types them again while the daemon runs."""

import json
import random
import shutil
from pathlib import Path


def _is_typed(line):
    try:
        record = json.loads(line)
        content = record["message"]["content"]
        is_text = isinstance(content, str) or content[0]["type"] == "text"
        return record["type"] == "user" and is_text and not (record.get("isMeta") or record.get("isSidechain"))
    except (ValueError, LookupError, TypeError):
        return False


def _exchanges(path):
    """The file's lines, in runs that each start with something typed."""
    runs = []
    for line in path.read_bytes().splitlines(keepends=True):
        if not runs or _is_typed(line):
            runs.append([])
        runs[-1].append(line)
    return runs


class Replay:
    """`root` has all of the history but sessions, picked at random, with about this many typed lines."""

    def __init__(self, history, root, typed):
        self.root, self.held_back = root, {}
        files = sorted(path for path in history.rglob("*.jsonl") if path.parent.name != "subagents")
        random.Random(0).shuffle(files)
        while files and typed > 0:
            path = files.pop()
            if len(runs := _exchanges(path)) <= 30:  # or one long session would be the whole sample
                self.held_back[root / path.relative_to(history)] = runs
                typed -= len(runs)
        shutil.copytree(history, root, copy_function=_link)
        self.take_back()

    def take_back(self):
        for path in self.held_back:
            path.unlink(missing_ok=True)

    def exchanges(self):
        """Each as its file, the typed line, and the agent's lines that follow."""
        return [(path, run[0], run[1:]) for path, runs in self.held_back.items() for run in runs]


def _link(source, target):
    try:
        Path(target).hardlink_to(source)
    except OSError:
        shutil.copy(source, target)


def append(path, *lines):
    with path.open("ab") as file:
        file.writelines(lines)
