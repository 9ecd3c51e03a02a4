"""Stand-ins for the service managers and the desktop, so that no test touches the machine's own."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.product import until

_BUS = """<busconfig>
  <type>session</type>
  <listen>unix:path={socket}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def program(folder, name, script):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


class Managers:
    """`folder` has to come first on PATH."""

    def __init__(self, folder):
        needs("ps")
        self.folder = folder
        command = shlex.join([sys.executable, "-IS", str(Path(__file__).with_name("manager_standin.py")), str(folder)])
        for name in ("systemctl", "journalctl", "launchctl"):
            program(folder, name, f'exec {command} {name} "$@"')
        program(folder, "osascript", "exit 1")

    def calls(self):
        path = self.folder / "calls"
        return [" ".join(json.loads(line)) for line in path.read_text().splitlines()] if path.exists() else []

    def keep_no_journal(self):
        (self.folder / "volatile").touch()

    def go_away(self):
        (self.folder / "absent").touch()

    def close(self):
        with suppress(FileNotFoundError, ProcessLookupError):
            os.kill(int((self.folder / "pid").read_text()), signal.SIGKILL)


class Shown(NamedTuple):
    title: str
    body: str


class Desktop:
    """A private session bus that can start no program, and a notification server that keeps what it gets."""

    def __init__(self, folder):
        needs("dbus-daemon")
        pytest.importorskip("jeepney")
        self.folder = folder
        (folder / "bus.conf").write_text(_BUS.format(socket=folder / "bus"))
        command = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={folder / 'bus.conf'}"]
        self._bus = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.address = self._bus.stdout.readline().strip()
        self.shown = []
        self.answers = True

    def log_in(self):
        from jeepney import message_bus
        from jeepney.io.blocking import open_dbus_connection

        connection = open_dbus_connection(self.address, auth_timeout=30)
        connection.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
        threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection):
        from jeepney import HeaderFields, new_method_return

        with connection, suppress(OSError):
            while message := connection.receive():
                if message.header.fields.get(HeaderFields.member) == "Notify":
                    self.shown.append(Shown(*message.body[3:5]))
                    if self.answers:
                        connection.send(new_method_return(message, "u", (len(self.shown),)))

    def wait_for(self, count):
        """All that has been shown, once it is this many."""
        until(lambda: len(self.shown) >= count, f"notification {count}")
        return list(self.shown)

    def close(self):
        self._bus.terminate()
        self._bus.communicate()
