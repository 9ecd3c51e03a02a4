"""OpenCode keeps its sessions as rows of a SQLite database, which change in place. Older versions kept files."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sminerd.agents.agent import Agent
from sminerd.agents.opencode import calls, database, storage
from sminerd.agents.opencode.parser import OpenCodeParser
from sminerd.agents.opencode.sessions import PAGE, START, Layout
from sminerd.agents.session_writer import SessionWriter
from sminerd.agents.setup import AgentSetup
from sminerd.ingest.redact import Redactor, storable
from sminerd.ingest.scan import scan, stamps_of
from sminerd.ingest.tail import slice_of
from sminerd.instructions.disk import Disk
from sminerd.model.ingest import Bookmark, Slice, Stamp
from sminerd.model.skips import Stage
from sminerd.paths import DataDir
from sminerd.skips import skipping

_IN_USE = 20  # after a write, this many of the sessions that were worked in last are looked at. A sweep sees all
_COMMIT_TIME = 5  # seconds after its last write in which a commit may still become visible


class _Listing(NamedTuple):
    files: dict[str, Stamp]
    transcripts: dict[str, Stamp]


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    tools = calls.KINDS
    parser_version = 1
    settling_time = 0.25

    def __init__(self) -> None:
        self._listings: dict[str, _Listing] = {}  # by database, so that one that hasn't changed is never opened

    def folders(self, roots: Sequence[str]) -> Sequence[str]:
        return [str(_data_dir() / "storage" / "session")]

    def databases(self) -> Sequence[str]:
        """Each release channel has its own. The variable may name a file in OpenCode's folder, or anywhere."""
        folder, named = _data_dir(), os.environ.get("OPENCODE_DB", "")
        paths = [folder / "opencode.db", *sorted(folder.glob("opencode-*.db"))]
        paths += [folder / named] if named not in ("", ":memory:") else []
        return [path for path in dict.fromkeys(map(os.path.realpath, paths)) if storable(path) == path]

    def transcripts(self, folders: Sequence[str]) -> dict[str, Stamp]:
        found = _with_messages(scan(folders, storage.is_session_file))
        for path in self.databases():
            files = database.file_stamps(path)
            if (known := self._listings.get(path)) and known.files == files:
                found |= known.transcripts
            elif path in files:
                found |= self._list(path, files)
        return found

    def _list(self, path: str, files: dict[str, Stamp]) -> dict[str, Stamp]:
        """A database that can't be read whole stands as a transcript itself, so that reading it names the problem."""
        is_settled = _is_settled(files)
        try:
            found = _by_path(path, database.sessions(path))
            found |= {path: files[path]} if database.later_tables(path) else {}
        except OSError:
            return {path: files[path]}
        if is_settled:
            self._listings[path] = _Listing(files, found)
        return found

    def changed_by(self, file: str) -> dict[str, Stamp]:
        if storage.is_session_file(file):
            return _with_messages(stamps_of([file]))
        path = file.removesuffix("-wal")
        # Opening the log can touch its attributes. That is an event too, and must not start a loop.
        if path not in self.databases() or _is_settled(database.file_stamps(path)):
            return {}
        try:
            return _by_path(path, database.sessions(path, _IN_USE))
        except OSError:
            return {}  # the next sweep names the problem

    def read(self, path: str, bookmark: Bookmark, redactor: Redactor) -> Slice:
        if path in self.databases():
            raise _problem_of(path)
        start = bookmark.resume(self.parser_version, intact=True)
        parser = OpenCodeParser(SessionWriter(self.title, self.tools, start.state, redactor))
        positions = parser.progress.positions
        if storage.is_session_file(path):
            page, stamp = storage.page(path, positions.get(Layout.FILES, START))
        else:
            page, stamp = database.page(str(Path(path).parent), Path(path).name, positions)
        if is_upgraded := bool(positions) and page.header.layout not in positions:
            start, parser = Bookmark(), OpenCodeParser(SessionWriter(self.title, self.tools, b"", redactor))
        offset = parser.read_page(page, start.offset)
        end = Bookmark(offset, stamp.inode, b"", parser.save(), self.parser_version, start.outdated)
        has_more = len(page.messages) == PAGE and offset > start.offset
        return slice_of(path, parser, start.offset, end, None if has_more else stamp, restarted=is_upgraded)

    def exists(self, path: str) -> bool:
        return Path(path).exists() or path in self.transcripts(())

    def resume_command(self, session: str) -> list[str]:
        return ["opencode", "--session", session]

    def setup(self, disk: Disk) -> AgentSetup:
        from sminerd.agents.opencode.setup import OpenCodeSetup  # the idle daemon never needs it

        layouts = set()
        with skipping(Stage.SCAN, self.name):
            layouts = {stamp.inode for stamp in self.transcripts(()).values()}  # that field holds the layout
        return OpenCodeSetup(disk, is_version_2=Layout.VERSION_2 in layouts)


def _data_dir() -> Path:
    return DataDir().root.with_name("opencode")  # beside sminer's own, wherever XDG_DATA_HOME says


def _is_settled(files: dict[str, Stamp]) -> bool:
    return all(abs(time.time() - stamp.modified_ns / 1e9) > _COMMIT_TIME for stamp in files.values())


def _by_path(path: str, sessions: dict[str, Stamp]) -> dict[str, Stamp]:
    return {f"{path}{os.sep}{session}": stamp for session, stamp in sessions.items()}


def _with_messages(files: dict[str, Stamp]) -> dict[str, Stamp]:
    return {path: storage.stamp_with_messages(path, stamp) for path, stamp in files.items()}


def _problem_of(path: str) -> OSError:
    """Raises OSError itself if the database can't be read at all."""
    database.sessions(path, 1)
    if not (tables := database.later_tables(path)):
        return FileNotFoundError(path)
    return OSError(0, f"its table {tables[0]} is from a later OpenCode, and isn't read")
