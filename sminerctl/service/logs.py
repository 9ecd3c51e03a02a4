"""Reads the daemon's log, wherever it is kept."""

import subprocess
from collections.abc import Iterator

from sminerctl.render.clean import printable
from sminerctl.service.manager import Manager
from sminerd.model.errors import SminerError
from sminerd.paths import DataDir


def source(manager: Manager | None, lines: int, *, follow: bool) -> list[str]:
    """The command that prints the log; empty if there is none. Without a journal, it is the daemon's own file."""
    if manager and (journal := manager.journal(lines, follow=follow)):
        return journal
    log = DataDir().log
    return ["tail", "-n", str(lines), *(["-F"] if follow else []), str(log)] if log.exists() else []


def read(command: list[str]) -> Iterator[str]:
    """Lines that are safe to print: a log names files, whose names can hold anything."""
    if not command:
        return
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout
        try:
            yield from (printable(line.decode(errors="replace")).rstrip("\n") for line in process.stdout)
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise SminerError(f"{command[0]} couldn't read the log.", "Run `sminerd` in a terminal to see what it says.")
