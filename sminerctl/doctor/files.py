"""Checks of the transcripts' folders and of the data directory."""

import os
import shlex
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sminerctl.doctor.check import Facts, Result, fail, off, ok, warn
from sminerctl.render.clean import counted
from sminerd import config
from sminerd.model.agents import titles
from sminerd.paths import DataDir

WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
_LEAST_FREE = 100 << 20
_FULL = 1 << 20  # one commit can take more than this
_ELSEWHERE = "If Claude Code keeps them elsewhere, set CLAUDE_CONFIG_DIR, or `roots` in the config file."


class _RootContents(NamedTuple):
    folders: int
    transcripts: int
    unreadable: list[str]


@cache
def _contents(root: str) -> _RootContents:
    """Links are followed, as the daemon follows them, and each folder is entered once."""
    entered: set[str] = set()
    unreadable: list[str] = []
    transcripts: list[str] = []
    for folder, below, names in os.walk(root, onerror=lambda e: unreadable.append(e.filename), followlinks=True):
        if (real := os.path.realpath(folder)) in entered:
            below.clear()
            continue
        entered.add(real)
        transcripts += (f"{folder}/{name}" for name in names if name.lower().endswith(".jsonl"))
    unreadable += (path for path in transcripts if not os.access(path, os.R_OK) and os.access(path, os.F_OK))
    return _RootContents(len(entered), len(transcripts), unreadable)


def _roots(facts: Facts) -> tuple[str, ...]:
    return facts.settings.roots if facts.settings else facts.daemon.roots


def roots(facts: Facts) -> Iterator[Result]:
    if not _roots(facts):
        yield (
            warn("No root is set.", _ELSEWHERE) if facts.settings else off("Not checked until the settings are valid.")
        )
    followed = set(map(os.path.realpath, facts.daemon.roots))
    agents = config.agents_found(facts.settings) if facts.settings else ()
    if others := [agent for agent in agents if agent != "claude-code"]:
        yield ok(f"The sessions of {titles(others)} are read.")
    if facts.settings and "claude-code" not in agents:
        yield off("The setting `agents` turns Claude Code off.")
        return
    for root in _roots(facts):
        is_unused = others and not Path(root).exists()
        yield off(f"Claude Code has no sessions: {root} doesn't exist.") if is_unused else _root(root)
        if facts.checkup and not any(Path(os.path.realpath(root)).is_relative_to(one) for one in followed):
            yield warn(
                f"The daemon follows {', '.join(facts.daemon.roots)}, and not {root}.",
                "Run `sminerctl service install` from this shell, or restart `sminerd` in it.",
            )


def _root(root: str) -> Result:
    if not Path(root).exists():
        return warn(f"{root} doesn't exist yet.", f"Transcripts appear with your first session. {_ELSEWHERE}")
    if not Path(root).is_dir():
        return fail(f"{root} is not a folder.", "Name the folder that holds the transcripts in `roots`.")
    contents = _contents(root)
    if contents.unreadable:
        return fail(
            f"{counted(len(contents.unreadable), 'file or folder', 'files or folders')} can't be read, such as "
            f"{contents.unreadable[0]}.",
            f"Make them yours to read: `chmod -R u+rX {shlex.quote(root)}`, or `chown` if another user wrote them.",
        )
    if not contents.transcripts:
        return warn(f"{root} holds no transcripts.", f"They appear with your next session. {_ELSEWHERE}")
    return ok(f"{root} holds {counted(contents.transcripts, 'transcript')}.")


def permissions(facts: Facts) -> Iterator[Result]:
    data, quoted = facts.data, shlex.quote(str(facts.data.root))
    nearest = _nearest(data)
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        yield fail(f"{nearest} is not a folder that you can write in.", "Mend that, or set XDG_DATA_HOME to another.")
        return
    private = [path for path in (data.root, data.database, data.labels, data.key) if path.exists()]
    if foreign := [path for path in private if path.stat().st_uid != os.geteuid()]:
        yield fail(f"{foreign[0]} belongs to another user.", f'Run `sudo chown -R "$USER" {quoted}`.')
    elif exposed := [path for path in private if path.stat().st_mode & 0o077]:
        yield warn(f"{exposed[0]} is open to other users.", f"Run `chmod -R go-rwx {quoted}`.")
    else:
        yield ok(f"{data.root} {'is yours alone' if private else 'can be created'}.")


def _nearest(data: DataDir) -> Path:
    """The data directory or, until that is made, the folder that it will be in."""
    return next(path for path in (data.root, *data.root.parents) if os.path.lexists(path))


def disk_is_full(data: DataDir) -> bool:
    return shutil.disk_usage(_nearest(data)).free < _FULL


def disk(facts: Facts) -> Iterator[Result]:
    which, free = f"The disk that holds {facts.data.root}", shutil.disk_usage(_nearest(facts.data)).free
    if free < _FULL:
        yield fail(f"{which} is full.", "Free some space. sminer then carries on from where it was.")
    elif free < _LEAST_FREE:
        yield warn(f"{which} has {free >> 20} MB free.", "Free some space. On a full disk, sminer waits.")
    else:
        yield ok(f"{free / 1e9:,.1f} GB free.")


def watches(facts: Facts) -> Iterator[Result]:
    """The limit is shared with editors and other programs. A watch that failed is among the daemon's problems."""
    if not WATCH_LIMIT.exists():
        yield off("This system has no inotify limit.")
        return
    limit, needed = int(WATCH_LIMIT.read_text()), sum(_contents(root).folders for root in _roots(facts))
    usage = f"The roots take {needed:,} of your {limit:,} inotify watches."
    if 2 * needed <= limit:
        yield ok(usage)
    else:
        yield warn(
            f"{usage} Past the limit, new lines take up to a minute to show.",
            f"Raise it: `sudo sysctl fs.inotify.max_user_watches={max(524_288, 4 * needed)}`.",
        )
