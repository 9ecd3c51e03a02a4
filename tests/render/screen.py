"""Runs `sminerctl` on a terminal of 80 columns."""

import fcntl
import os
import re
import select
import struct
import termios
from contextlib import suppress

from tests.support.product import BIN, PATIENCE

OWN_ESCAPES = re.compile(r"\x1b\[[0-9;]*m|\r\x1b\[K")  # colours, and the progress line
SCRIPT = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"


class Terminal:
    def __init__(self, sminer, *arguments, env=None, from_a_script=False):
        self._outer, inner = os.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        self.modes = termios.tcgetattr(self._outer)
        self.process = sminer.spawn(
            *(("python", "-c", SCRIPT, BIN / "sminerctl") if from_a_script else ("sminerctl",)),
            *arguments,
            stdin=inner,
            stdout=inner,
            stderr=inner,
            env=os.environ | {"TERM": "xterm-256color"} | (env or {}),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),  # so that Ctrl-C is a signal
        )
        os.close(inner)
        self._bytes, self._mark = b"", 0

    @property
    def raw(self):
        return self._bytes.decode(errors="replace").replace("\r\n", "\n")

    @property
    def text(self):
        """As it would be read off the screen."""
        return "\n".join(OWN_ESCAPES.sub("", line.rpartition("\r\x1b[K")[2]) for line in self.raw.split("\n"))

    def _read(self):
        assert select.select([self._outer], [], [], PATIENCE)[0], f"nothing more came after:\n{self.text}"
        chunk = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            chunk = os.read(self._outer, 65536)
        self._bytes += chunk
        return chunk

    def expect(self, words):
        while (found := self._bytes.find(words.encode(), self._mark)) < 0:
            assert self._read(), f"{words!r} never came in:\n{self.text}"
        self._mark = found + len(words)
        return self

    def types(self, keys):
        os.write(self._outer, keys.encode())
        return self

    def ends(self, code=0):
        """And leaves the terminal as it found it."""
        while self._read():
            pass
        assert self.process.wait(PATIENCE) == code, self.text
        assert termios.tcgetattr(self._outer) == self.modes
        os.close(self._outer)
        return self
