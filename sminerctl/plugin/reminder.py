"""Tells the user, as a session starts, that fixes are waiting."""

import fcntl
import os
import time

from msgspec.structs import replace

from sminerctl.client import Client
from sminerctl.render.clean import counted
from sminerd.model.findings import Status
from sminerd.model.requests import Query
from sminerd.model.settings import DAY
from sminerd.paths import DataDir


def due(query: Query) -> str:
    """The message, if there is one and none was given in the last day. It holds no word of any transcript."""
    data = DataDir()
    if not _is_attended() or not data.database.exists():
        return ""
    with os.fdopen(os.open(data.reminded, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)  # sessions can start together
        last = os.fstat(stamp.fileno())
        if last.st_size and abs(time.time() - last.st_mtime) < DAY:
            return ""
        if message := _message(query):
            stamp.write(b"This file's date is that of the plugin's last reminder.\n")
        return message


def _is_attended() -> bool:
    """The hook also fires under `claude -p`, where nobody would see it."""
    if attended := os.environ.get("CLAUDE_CODE_SESSION_ATTENDED"):
        return attended != "0"
    return not os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")


def _message(query: Query) -> str:
    """From the last analysis, since a session mustn't wait for a new one."""
    with Client(replace(query, offline=True)) as client:
        known = client.known_findings().findings
    waiting = [one for one in known if one.status is Status.OPEN and not one.ignored and not one.quiet]
    if ready := sum(one.ready for one in waiting):
        return f"sminer: {counted(ready, 'fix is', 'fixes are')} waiting. Type /sminer:review to look."
    if waiting:
        return f"sminer: {counted(len(waiting), 'finding is', 'findings are')} waiting for a fix. Type /sminer:review."
    return ""
