"""Drives headless Chromium over its debugging pipe, on local files only."""

import json
import os
import select
import shutil
import subprocess

from tests.support.product import PATIENCE

PROGRAM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --password-store=basic --remote-debugging-pipe"
)


class Browser:
    def __init__(self, profile):
        flags = [*FLAGS.split(), f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # Chromium reads commands on descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", PROGRAM, *flags, "about:blank"]
        environment = {"HOME": str(profile), "PATH": os.environ["PATH"], "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
        environment["DBUS_SYSTEM_BUS_ADDRESS"] = "disabled:"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(command, bufsize=0, env=environment, **pipes)
        self._unread, self._sent, self._session, self.events = b"", 0, {}, []
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], PATIENCE)[0], "Chromium doesn't answer"
            chunk = self._process.stdout.read(1 << 20)
            assert chunk, "Chromium ended"
            self._unread += chunk
        frame, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(frame)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self._sent += 1
        request = {"id": self._sent, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._sent:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, file, *, width=1200, scheme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=file.as_uri())
        while not self.seen("Page.loadEventFired"):
            self._receive()

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def ask(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        """Of the elements that can be seen."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.ask(f"{found}.filter(e => e.checkVisibility()).map(e => e.textContent.trim())")

    def close(self):
        self._process.stdin.close()  # Chromium ends with its pipe
        try:
            self._process.wait(PATIENCE)
        finally:
            self._process.kill()
            self._process.stdout.close()
