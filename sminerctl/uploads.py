"""Reads a file that the daemon is to look at. The client reads it, since it may be a pipe or a relative path."""

import sys
from pathlib import Path

import click

from sminerd import protocol
from sminerd.model.errors import UsageError
from sminerd.model.requests import Upload

FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
_MAX_BYTES = protocol.MAX_REQUEST // 2 - 4_096  # two can travel in one request


def upload(path: Path) -> Upload:
    piped = str(path) == "-"
    name = "standard input" if piped else str(path)
    with sys.stdin.buffer if piped else path.open("rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise UsageError(
            f"{name} is larger than {round(_MAX_BYTES / 2**20)} MB.", "Split it, and give one part at a time."
        )
    return Upload(name, data)
