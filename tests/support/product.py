"""Drives the real `sminerctl` and `sminerd`."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from sminerctl.client import Client
from sminerd.model.requests import Query
from sminerd.paths import DataDir, config_file

PATIENCE = 60
BIN = Path(sys.executable).parent


def until(condition, what="the condition"):
    """Wait for a condition to hold, and give its value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"gave up waiting for {what}")
        time.sleep(0.02)
    return value


def children_of(pid):
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    return [int(row.split()[0]) for row in listing.splitlines() if int(row.split()[1]) == pid]


def git_repository(path):
    path.mkdir(parents=True)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-q", "-b", "main"], [*identity, "commit", "-q", "--allow-empty", "-m", "Start"]):
        subprocess.run(["git", *arguments], cwd=path, check=True)
    return path.resolve()


class Watch:
    def __init__(self, process):
        self.process = process
        self.events = queue.Queue()
        threading.Thread(
            target=lambda: [self.events.put(json.loads(line)) for line in process.stdout], daemon=True
        ).start()

    def next(self, kind):
        while (event := self.events.get(timeout=PATIENCE))["event"] != kind:
            pass
        return event


class Product:
    """The environment is the test's own, so HOME is a scratch folder."""

    def __init__(self, logs):
        self.log = logs / "sminerd.log"
        self.daemon = None
        self._processes = []

    @property
    def data(self):
        return DataDir()

    def run(self, *arguments, expect=0, stdin="", env=None, **options):
        done = subprocess.run(
            [BIN / "sminerctl", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            text=True,
            timeout=2 * PATIENCE,
            env=os.environ | (env or {}),
            **options,
        )
        assert done.returncode == expect, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def error(self, *arguments, expect, **options):
        return json.loads(self.run(*arguments, "--json", expect=expect, **options).stderr)["error"]

    def signals(self, *arguments):
        return self.json("signal", "list", *arguments)["signals"]

    def findings(self, *arguments):
        return self.json("finding", "list", *arguments)["findings"]

    def client(self, **query):
        """In this process, which is quicker than the command."""
        return Client(Query(**query))

    def configure(self, toml):
        config_file().parent.mkdir(parents=True, exist_ok=True)
        config_file().write_text(toml)

    def spawn(self, program, *arguments, **options):
        self._processes.append(subprocess.Popen([BIN / program, *map(str, arguments)], **options))
        return self._processes[-1]

    def start(self, *arguments, env=None, **options):
        """Run `sminerd`, and wait until it answers."""
        with self.log.open("ab") as log:
            self.daemon = self.spawn("sminerd", *arguments, stderr=log, env=os.environ | (env or {}), **options)
        until(lambda: self.status().pid == self.daemon.pid or self.daemon.poll() is not None, "the daemon")
        assert self.daemon.poll() is None, self.log.read_text()
        return self.daemon

    def status(self):
        with self.client() as client:
            return client.status()

    def stop(self):
        self.daemon.terminate()
        assert self.daemon.wait(PATIENCE) == 0

    def watch(self, *arguments):
        watch = Watch(self.spawn("sminerctl", "watch", "--json", *arguments, stdout=subprocess.PIPE))
        watch.next("ready")
        return watch

    def stored_bytes(self):
        """Everything in the data directory, names included."""
        files = [path for path in self.data.root.rglob("*") if path.is_file()]
        return b"".join(os.fsencode(path.name) + path.read_bytes() for path in files)

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()
