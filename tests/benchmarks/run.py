"""`make bench`: measures sminer against baselines from the same run. docs/performance.md explains each figure."""

import argparse
import os
import platform
import resource
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.benchmarks import processes
from tests.benchmarks.agreement import agreement
from tests.benchmarks.generate import Author, generate
from tests.benchmarks.replay import Replay, append
from tests.support import product
from tests.support.product import Product, until
from tests.support.transcripts import History

JSON_LOOP = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open("rb"):
        try:
            json.loads(line)
        except ValueError:
            pass
"""
IDLE_SECONDS = 130  # two sweeps
REPLAYED = 120  # typed lines
THINKING = 0.5  # seconds after a write, so that each gets an analysis of its own
MESSAGES_A_SESSION = 5  # in a made-up history


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def cpu_of(action):
    """The CPU seconds of the processes that it starts and waits for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    action()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True)


def side_by_side(one, other, runs):
    """The median times of two actions, taken in turn so that both meet the same noise."""
    times = [(seconds(one), seconds(other)) for _ in range(runs)]
    return tuple(map(statistics.median, zip(*times, strict=True)))


def show(measure, figure, target, detail=""):
    print(f"{measure:60}{figure:>12}   {target and 'target ' + target:17}{detail}", flush=True)


class Bench:
    def __init__(self, scratch, root):
        self.scratch, self.root = scratch, root
        self.live = History(scratch / "live", "/work/live")
        self.sminer = Product(scratch)
        self.follow(root)

    def follow(self, *roots):
        os.environ["SMINER_ROOTS"] = os.pathsep.join(map(str, (*roots, self.live.root)))

    def start_afresh(self):
        """So that no part meets what an earlier one has left."""
        shutil.rmtree(self.live.root)
        self.live.root.mkdir()
        self.follow(self.root)
        shutil.rmtree(self.sminer.data.root, ignore_errors=True)

    def messages(self):
        with closing(sqlite3.connect(self.sminer.data.database)) as db:
            return db.execute("SELECT count(*) FROM messages").fetchone()[0]

    def made_up(self, messages):
        return generate(Path(tempfile.mkdtemp(dir=self.scratch)), messages // MESSAGES_A_SESSION, messages, lean=True)

    def replay(self):
        replay = Replay(self.root, Path(tempfile.mkdtemp(dir=self.scratch), "replayed"), REPLAYED)
        self.follow(replay.root)
        return replay

    def start_and_rest(self):
        pid = self.sminer.start().pid
        self.sminer.run("report")
        until(lambda: all(job.last_run for job in self.sminer.status().jobs) and not processes.descendants(pid))
        return pid

    def first_report(self):
        shutil.rmtree(self.sminer.data.root, ignore_errors=True)
        self.sminer.run("report")

    def speed(self):
        first, loop = side_by_side(self.first_report, lambda: python("-c", JSON_LOOP, self.root), 5)
        show("First report / json.loads loop", f"{first / loop:.2f}", "1.2", f"{first:.2f} s / {loop:.2f} s")
        size, stored = (
            sum(path.stat().st_size for path in self.root.rglob("*.jsonl")),
            self.sminer.data.database.stat().st_size,
        )
        show("Database / transcripts", f"{stored / size:.1%}", "8%", f"{stored / 1e6:.1f} MB / {size / 1e6:.0f} MB")
        with processes.PeakMemory() as peak:
            self.first_report()
        show("Peak memory in a backfill, all processes", f"{peak.mb:.0f} MB", "300 MB")
        self.sminer.start()
        self.sminer.run("report")
        again = statistics.median(seconds(lambda: self.sminer.run("report")) for _ in range(15))
        show("Report again / first report", f"{again / first:.1%}", "5%", f"{again * 1e3:.0f} ms")
        listing, imports = side_by_side(
            lambda: self.sminer.run("finding", "list"), lambda: python("-c", "import click, msgpack, socket"), 15
        )
        show(
            "finding list / imports",
            f"{listing / imports:.2f}",
            "2",
            f"{listing * 1e3:.0f} ms / {imports * 1e3:.0f} ms",
        )
        self.sminer.stop()

    def idle(self):
        """After a backfill and some work, so that the daemon has loaded all that it ever needs unasked."""
        replay = self.replay()
        pid = self.start_and_rest()
        self.cpu_for(pid, [(path, [typed, *work], 0.1) for path, typed, work in replay.exchanges()])
        self.sminer.run("report")
        time.sleep(5)
        os.sync()  # a write to a page that is still dirty wouldn't be counted
        cpu, written = processes.cpu_seconds(pid), processes.written_bytes(pid)
        time.sleep(IDLE_SECONDS)
        show(
            "Idle: resident",
            f"{processes.resident_mb(pid):.1f} MB",
            "50 MB",
            f"{len(processes.descendants(pid))} children",
        )
        show("Idle: share of a core", f"{(processes.cpu_seconds(pid) - cpu) / IDLE_SECONDS:.3%}", "0.2%")
        show("Idle: bytes written", f"{processes.written_bytes(pid) - written}", "0")
        self.sminer.stop()

    def signal_delay(self, watch, session):
        session.bash("pip install httpx")
        start = time.perf_counter()
        session.says(f"No, don't do that. Undo step {start}.")
        while watch.next("signal")["session"] != session.id:
            pass
        delay = time.perf_counter() - start
        time.sleep(0.05)
        return delay

    def show_delays(self, when, delays):
        slow = statistics.quantiles(delays, n=20, method="inclusive")[-1]
        show(f"Line to signal, 95th percentile: {when}", f"{slow * 1e3:.0f} ms", "250 ms", f"{len(delays)} lines")

    def show_third_occurrence(self, watch, where):
        """Each rule is said in three repositories, so that its guard is backtested on the whole history."""
        waits = []
        for tool, other in (("wombat", "quokka"), ("ferret", "marten"), ("osprey", "kestrel")):
            for number in range(3):
                time.sleep(2 * THINKING)
                start = time.perf_counter()
                session = self.live.session(f"/work/project-{number}").bash(f"{tool} install")
                session.says(f"No, never use {tool}. We always use {other}.").replies("You're right.")
            while tool not in str(watch.next("finding")["quotes"]):
                pass
            waits.append(time.perf_counter() - start)
        show(f"Third occurrence to finding{where}, worst of 3", f"{max(waits):.1f} s", "5 s")

    def latency(self):
        large = Author(1).session(self.live, exchanges=700)
        self.sminer.start()
        watch = self.sminer.watch()
        self.show_delays("quiet", [self.signal_delay(watch, self.live.session()) for _ in range(60)])
        self.show_delays(
            f"{large.path.stat().st_size / 1e6:.0f} MB", [self.signal_delay(watch, large) for _ in range(60)]
        )
        self.show_third_occurrence(watch, "")
        watch.process.kill()
        self.sminer.stop()
        large.path.unlink()
        self.latency_in_backfill()

    def latency_in_backfill(self):
        """The history is added to the roots of a daemon that is already being watched."""
        shutil.rmtree(self.sminer.data.root)
        roots = os.environ.pop("SMINER_ROOTS").split(os.pathsep)
        self.sminer.configure(f"roots = {roots[1:]}")
        self.sminer.start()
        watch, session, delays = self.sminer.watch(), self.live.session(), []
        self.sminer.configure(f"roots = {roots}")
        until(lambda: self.sminer.status().files_behind)
        while len(delays) < 2 or len(processes.descendants(self.sminer.daemon.pid)) > 1:
            delays.append(self.signal_delay(watch, session))
        self.show_delays("backfill", delays)
        watch.process.kill()
        self.sminer.stop()

    def cpu_for(self, pid, writes):
        """Of the daemon and its children. `writes` are each a file, its new lines, and a pause."""
        before = processes.cpu_seconds_with_children(pid)
        for path, lines, pause in writes:
            append(path, *lines)
            time.sleep(pause)
            until(lambda: not processes.descendants(pid))
        return processes.cpu_seconds_with_children(pid) - before

    def cpu_for_each_message(self, pid, replay):
        """The typed line comes alone, and then all that the agent did about it."""
        before = self.messages()
        writes = [(path, lines, THINKING) for path, typed, work in replay.exchanges() for lines in ([typed], work)]
        return self.cpu_for(pid, writes) / (self.messages() - before)

    def working(self):
        first = statistics.median(cpu_of(self.first_report) for _ in range(3))
        size, replay = self.messages(), self.replay()
        shutil.rmtree(self.sminer.data.root)
        each = self.cpu_for_each_message(self.start_and_rest(), replay)
        show("CPU for a typed message / first report", f"{each / first:.1%}", "3%", f"{each:.3f} s / {first:.1f} s")
        self.sminer.stop()

        replay.take_back()
        shutil.rmtree(self.sminer.data.root)
        lines = [(path, [line], 0.02) for path, typed, work in replay.exchanges() for line in (typed, *work)][:2_000]
        show("CPU for a line that comes alone", f"{self.cpu_for(self.start_and_rest(), lines) / len(lines):.4f} s", "")
        self.sminer.stop()

        replay.take_back()
        shutil.rmtree(self.sminer.data.root)
        self.follow(replay.root, self.made_up(max(9 * size, 25_000 - size)))
        larger = self.cpu_for_each_message(self.start_and_rest(), replay)
        where = f" at {self.messages():,} messages"
        show(f"CPU for a typed message{where}", f"{larger / each:.2f} times", "2", f"{larger:.3f} s")
        watch = self.sminer.watch()
        self.show_third_occurrence(watch, where)
        show("The report after that", f"{seconds(lambda: self.sminer.run('report')):.1f} s", "")
        watch.process.kill()
        self.sminer.stop()

    def agreement(self):
        self.first_report()
        grown, whole = agreement(self.sminer.data)
        same = sum(grown.get(name) == turns for name, turns in whole.items())
        kept, gone = len(grown.keys() & whole.keys()), len(grown.keys() - whole.keys())
        show("Findings of a full pass that were there before", f"{kept} of {len(whole)}", "", f"{same} unchanged")
        show("Findings that it takes away", f"{gone} of {len(grown)}", "")

    def scaling(self):
        self.follow(self.made_up(5_000))
        small = statistics.median(seconds(self.first_report) for _ in range(3))
        self.follow(self.made_up(50_000))
        with processes.PeakMemory() as peak:
            large = seconds(self.first_report)
        show("First report, 50,000 / 5,000 messages", f"{large / small:.1f}", "12", f"{large:.1f} s / {small:.1f} s")
        show("Peak memory at 50,000 messages", f"{peak.mb:.0f} MB", "300 MB")


def main():
    parts = ["speed", "latency", "idle", "working", "agreement", "scaling"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="transcripts to measure on; by default, made-up ones")
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    product.PATIENCE = 600  # seconds; a first report on 50,000 messages takes minutes
    with tempfile.TemporaryDirectory(prefix="bench") as folder:
        scratch, path = Path(folder), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=str(scratch), PATH=path, LANG="C.UTF-8", SMINER_WINDOW="all")
        bench = Bench(scratch, arguments.folder.resolve() if arguments.folder else generate(scratch / "made-up", 500))
        print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
        try:
            for part in arguments.only or parts:
                bench.start_afresh()
                getattr(bench, part)()
        finally:
            bench.sminer.close()


if __name__ == "__main__":
    main()
