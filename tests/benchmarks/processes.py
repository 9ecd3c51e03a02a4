"""What a process and its children use, from /proc. So the benchmark needs Linux."""

import os
import threading
from contextlib import suppress
from pathlib import Path


def _field(pid, file, name):
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/{file}").read_text().splitlines():
            if line.startswith(name):
                return int(line.split()[1])
    return 0


def resident_mb(pid):
    return _field(pid, "status", "VmRSS:") * 1024 / 1e6


def written_bytes(pid):
    return _field(pid, "io", "write_bytes:")


def cpu_seconds(pid):
    return (
        sum(int(Path(task, "schedstat").read_text().split()[0]) for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9
    )


def cpu_seconds_with_children(pid):
    """Of those that have ended. It is counted in hundredths of a second."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def descendants(pid):
    found = []
    with suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (task / "children").read_text().split()):
                found += [child, *descendants(child)]
    return found


class PeakMemory:
    """The most that all of this process's descendants held at one time."""

    def __enter__(self):
        self.mb, self._done = 0.0, threading.Event()
        self._thread = threading.Thread(target=self._sample)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()

    def _sample(self):
        while not self._done.wait(0.03):
            self.mb = max(self.mb, sum(map(resident_mb, descendants(os.getpid()))))
