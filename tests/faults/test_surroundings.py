"""The file system and the clock misbehave."""

import os
import resource
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.product import until
from tests.support.stories import tell
from tests.support.transcripts import History

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def preload(tmp_path, code):
    """An environment in which Python runs this first. It stands in for a kernel or a clock that can't be changed."""
    (tmp_path / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": str(tmp_path)}


def test_lines_that_no_event_told_of(decided, history, repo, tmp_path):
    """Writing through a hard link outside the root raises no event under it."""
    for session in tell(History(tmp_path / "outside", repo), sessions=3, steps=1):
        os.link(session.path, history.root / session.path.name)
        session.edit("a.go").says("No, don't use testify. We use table-driven tests.")
    decided()


def test_a_root_that_is_deleted_and_made_again_is_watched_again(decided, history, sminer, tmp_path):
    watch = sminer.watch()
    shutil.copytree(history.root, tmp_path / "all")
    shutil.rmtree(history.root)
    [session] = history.correct(1)
    assert watch.next("signal")["session"] == session.id
    session.calls("Bash", command="make clean").rejects()
    until(lambda: watch.next("signal")["excerpt"] == "(interrupted) Bash make clean")
    shutil.copytree(history.root, tmp_path / "all", dirs_exist_ok=True)
    decided(tmp_path / "all")


@linux_only
def test_at_the_watch_limit_it_says_so_and_sweeps(decided, history, sminer, tmp_path):
    sminer.stop()
    at_the_limit = (
        "import errno, watchdog.observers.inotify as inotify\n"
        "def refuse(self): raise OSError(errno.ENOSPC, 'inotify watch limit reached')\n"
        "inotify.InotifyEmitter.on_thread_start = refuse\n"
    )
    sminer.start(env=preload(tmp_path, at_the_limit))
    [problem] = until(lambda: sminer.status().problems)
    assert "watch limit" in problem.message
    assert "max_user_watches" in problem.hint
    tell(history, sessions=2, steps=10, seed=1)
    decided()


def test_a_fifo_a_link_loop_and_a_folder_with_a_transcripts_name(decided, history):
    os.mkfifo(history.root / "pipe.jsonl")
    (history.root / "loop").symlink_to(history.root)
    (history.root / "self.jsonl").symlink_to("self.jsonl")
    (history.root / "zero.jsonl").symlink_to("/dev/zero")
    (history.root / "folder.jsonl").mkdir()
    (history.root / os.fsdecode(b"\xff" if sys.platform == "linux" else b"x")).mkdir()
    tell(history, sessions=2, steps=10, seed=1)
    decided()


def test_an_unreadable_file_is_reported_and_read_once_it_can_be(decided, history, sminer, tmp_path):
    sminer.stop()
    [session] = history.correct(1)
    session.path.chmod(0)
    # Root can read anything, so for root the refusal is made by hand.
    refusing = (
        "import os\nreal = os.open\n"
        "def refuse(path, *rest, **named):\n"
        "    if str(path).endswith('.jsonl') and not os.stat(path).st_mode & 0o400:\n"
        "        raise PermissionError(13, 'Permission denied')\n"
        "    return real(path, *rest, **named)\n"
        "os.open = refuse\n"
    )
    sminer.start(env=preload(tmp_path, refusing) if os.geteuid() == 0 else {})
    assert sminer.json("ingest")["parser"]["unreadable"] == [{"path": str(session.path), "reason": "Permission denied"}]
    session.path.chmod(0o600)
    assert sminer.json("ingest")["parser"]["unreadable"] == []
    decided()


def test_a_repository_that_does_not_answer_holds_up_only_its_own_files(decided, history, sminer, tmp_path):
    """Reading a FIFO blocks, as touching a protected folder can on macOS."""
    stuck, gate = tmp_path / "protected", tmp_path / "gate"
    os.mkfifo(gate)
    blocking = (
        "import pathlib\nreal = pathlib.Path.is_dir\n"
        f"def wait(self):\n    if str(self) == {str(stuck)!r}:\n        open({str(gate)!r}).read()\n"
        "    return real(self)\n"
        "pathlib.Path.is_dir = wait\n"
    )
    sminer.stop()
    sminer.start(env=preload(tmp_path, blocking))
    watch = sminer.watch()
    [waiting] = history.correct(1, "No, never use wombats.", cwd=stuck)
    until(lambda: any("waiting for their repository" in problem.message for problem in sminer.status().problems))
    [other] = history.correct(1)
    assert watch.next("signal")["session"] == other.id
    assert b"wombats" not in sminer.stored_bytes()
    with gate.open("w"):
        gate.unlink()
        gate.touch()
    until(lambda: watch.next("signal")["session"] == waiting.id)
    decided()


@pytest.mark.parametrize("days", [2, -2])
def test_a_clock_that_jumps(decided, history, sminer, tmp_path, days):
    offset = tmp_path / "offset"
    offset.write_text("0")
    jumping = (
        "import datetime, time\nreal = time.time\n"
        f"time.time = lambda: real() + float(open({str(offset)!r}).read() or 0)\n"
        "class Jumping(datetime.datetime):\n"
        "    @classmethod\n    def now(cls, tz=None): return cls.fromtimestamp(time.time(), tz)\n"
        "datetime.datetime = Jumping\n"
    )
    sminer.stop()
    sminer.start(env=preload(tmp_path, jumping))

    def last_nightly():
        return next(job.last_run for job in sminer.status().jobs if job.name == "nightly")

    before = until(last_nightly)
    offset.write_text(str(days * 86_400))
    until(lambda: last_nightly()[:10] != before[:10], "the nightly job")
    tell(history, sessions=2, steps=10, seed=1)
    decided()


@linux_only
def test_a_full_disk_is_waited_out(decided, history, sminer):
    """A limit on the size of files makes writes fail as a full disk does."""
    unlimited = resource.prlimit(sminer.daemon.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(sminer.daemon.pid, resource.RLIMIT_FSIZE, (1, unlimited[1]))
    tell(history, sessions=3, steps=10, seed=1)
    assert "is full" in sminer.error("report", expect=1)["message"]
    assert "is full" in sminer.run("status").stdout
    resource.prlimit(sminer.daemon.pid, resource.RLIMIT_FSIZE, unlimited)
    until(lambda: (status := sminer.status()).caught_up and not status.problems, "the daemon to carry on by itself")
    decided()


def test_deleting_the_data_directory_resets_a_running_daemon(decided, sminer):
    sminer.stop()
    sminer.start()
    sminer.run("report")
    shutil.rmtree(sminer.data.root)
    until(lambda: sminer.status().pid == sminer.daemon.pid)
    assert {one["status"] for one in sminer.findings("--status", "all")} == {"open"}


@linux_only
def test_input_past_the_limits_is_skipped_under_a_cap_on_memory(decided, history, sminer):
    sminer.stop()
    session = history.session().raw(b'{"type": "user", "x": "' + b"y" * (100 << 20) + b'"}\n')
    session.raw(b'{"type": "user", "x": ' + b"[" * 1_000_000 + b"\n").bash("(" * 100_000).says("a" * 3_000_000 + "!")
    session.says("<system-reminder>" * 50_000).says("token=" * 200_000).bash("ls")
    sminer.configure("redact.patterns = ['^(a|aa)+$']\n")
    cap = 400 << 20
    sminer.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)))
    assert sminer.json("ingest")["parser"]["unreadable"] == []
    assert int(Path(f"/proc/{sminer.daemon.pid}/statm").read_text().split()[1]) * resource.getpagesize() < cap
    decided()
