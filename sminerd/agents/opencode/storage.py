"""Before version 1.2, OpenCode kept a file for each session, message and part, in the folder `storage`.

A session is `session/<project>/<id>.json`, its messages are in `message/<id>/`, and their parts in `part/<message>/`.
"""

import os
from pathlib import Path

from sminerd.agents.opencode.sessions import PAGE, Batch, Layout, Position, SessionHeader, StoredMessage
from sminerd.agents.records import Record, decoded, number_at, record_at, text_at
from sminerd.ingest.scan import stamps_of
from sminerd.ingest.tail import MAX_LINE, NOT_A_TRANSCRIPT, opened
from sminerd.model.ingest import Stamp


def is_session_file(path: str) -> bool:
    return path.endswith(".json") and path.rpartition(os.sep)[2].startswith("ses_")


def stamp_with_messages(path: str, own: Stamp) -> Stamp:
    """A session's own file isn't touched at every step, so its last message counts too."""
    messages = _message_files(path)
    times = [stamp.modified_ns for stamp in (own, *stamps_of(messages[-1:]).values())]
    return Stamp(int(Layout.FILES), len(messages), max(times))


def page(path: str, after: Position) -> tuple[Batch, Stamp]:
    with opened(path) as (file, own):
        session = record_at(decoded(file.read(MAX_LINE)))
    if "directory" not in session:
        raise OSError(0, NOT_A_TRANSCRIPT)
    stamp = stamp_with_messages(path, own)
    parent, directory, version = (text_at(session, name) for name in ("parentID", "directory", "version"))
    created = number_at(session, "time", "created")
    header = SessionHeader(
        Layout.FILES, Path(path).stem, parent, directory, created, version, session.get("permission")
    )
    files = _message_files(path)  # ids start with their time
    done = sum(Path(file).stem <= after[1] for file in files)
    previous = _message(files[done - 1]) if done else None
    return Batch(header, previous, [_message(file) for file in files[done : done + PAGE]]), stamp


def _message_files(session: str) -> list[str]:
    path = Path(session)
    return _files_in(path.parents[2] / "message" / path.stem)


def _message(file: str) -> StoredMessage:
    path, data = Path(file), _record(file)
    parts = [_record(part) for part in _files_in(path.parents[2] / "part" / path.stem)]
    return StoredMessage((0, path.stem), text_at(data, "role"), data, parts)


def _files_in(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as listing:
            return sorted(entry.path for entry in listing if entry.name.endswith(".json"))
    except OSError:
        return []


def _record(path: str) -> Record:
    """Empty if the file is damaged, or has just been deleted."""
    try:
        with opened(path) as (file, _):
            return record_at(decoded(file.read(MAX_LINE)))
    except FileNotFoundError:
        return {}
