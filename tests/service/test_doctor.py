"""Each fault is made for real, and where the cure is a command, that is run."""

import json
import os
import re
import shutil
import sqlite3
import subprocess

import pytest

from sminerctl.doctor import examine, files, stored
from sminerctl.service import lifecycle
from sminerd.paths import write_private
from tests.support.product import until


def trouble(*, notify=False):
    """The warnings and failures, by the name of their check."""
    files._contents.cache_clear()
    found = [check for check in examine.examine({}, notify=notify) if check.state in ("warn", "fail")]
    assert all(check.hint for check in found)
    return {check.name: check for check in found}


def cure(check):
    return re.search("`(.*?)`", check.hint)[1]


@pytest.fixture
def used(sminer, history):
    history.correct()
    sminer.run("analyze")


def test_on_a_new_machine_it_starts_and_writes_nothing(sminer, home):
    report = sminer.json("doctor")
    assert report["ok"]
    assert [check["name"] for check in report["checks"]] == list(examine.CHECKS)
    assert [check["name"] for check in report["checks"] if check["state"] == "warn"] == ["roots"]
    assert list(home.iterdir()) == []


@pytest.mark.usefixtures("used")
def test_a_sound_setup_has_no_problems_and_is_left_as_it_was(sminer):
    before = sminer.stored_bytes()
    assert sminer.run("doctor").stdout.endswith("No problems found.\n")
    assert sminer.stored_bytes() == before


@pytest.mark.usefixtures("used")
def test_a_bad_config_file_fails_and_the_rest_is_still_checked(sminer):
    sminer.configure("min_cont = 2")
    said = sminer.run("doctor", expect=1).stdout
    assert "Did you mean 'min_count'?" in said
    assert re.search(r"ok +database", said)


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read anything")
def test_an_unreadable_transcript(history):
    history.session().path.chmod(0)
    subprocess.run(cure(trouble()["roots"]), shell=True, check=True)
    assert trouble() == {}


def test_a_root_that_is_a_file_or_empty_or_loops(history):
    assert "no transcripts" in trouble()["roots"].message
    history.session()
    (history.root / "loop").symlink_to(history.root)
    assert trouble() == {}
    shutil.rmtree(history.root)
    history.root.touch()
    assert trouble()["roots"].state == "fail"


@pytest.mark.usefixtures("used")
def test_data_that_others_can_read(sminer):
    sminer.data.database.chmod(0o644)
    subprocess.run(cure(trouble()["permissions"]), shell=True, check=True)
    assert trouble() == {}


def test_a_low_watch_limit(history, tmp_path, monkeypatch):
    history.session()
    (tmp_path / "limit").write_text("3\n")
    monkeypatch.setattr(files, "WATCH_LIMIT", tmp_path / "limit")
    assert "sysctl" in trouble()["watches"].hint


@pytest.mark.usefixtures("used")
@pytest.mark.parametrize("running", [False, True])
def test_a_damaged_database(sminer, running):
    if running:
        sminer.start()
        until(lambda: sminer.status().caught_up)
    with sminer.data.database.open("r+b") as database:
        database.seek(-4096, os.SEEK_END)
        database.write(b"\xff" * 4096)
    command = cure(trouble()["database"])
    sminer.close()
    subprocess.run(command, shell=True, check=True)
    assert len(sminer.findings()) == 1
    assert "database" not in trouble()


def test_the_classifier_needs_its_key_which_is_never_shown(sminer):
    sminer.configure('classifier.enabled = true\nclassifier.base_url = "http://127.0.0.1:9"')
    assert "holds no key" in trouble()["classifier"].message
    sminer.data.create()
    for url, exit_code in (("http://127.0.0.1:8", 1), ("http://127.0.0.1:9", 0)):
        write_private(sminer.data.key, json.dumps({"key": "dummy-key", "base_url": url}).encode())
        assert "dummy-key" not in sminer.run("doctor", expect=exit_code).stdout


def test_a_full_disk_is_named_as_the_cause(sminer, history, monkeypatch):
    """With no room for the index of its log, SQLite says no more than "disk I/O error"."""

    def query(*_):
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorcode = sqlite3.SQLITE_IOERR_SHMSIZE
        raise error

    history.correct()
    sminer.run("analyze")
    usage = shutil.disk_usage(sminer.data.root)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=0))
    monkeypatch.setattr(stored, "_query", query)
    found = {name: (check.state, "is full" in check.message) for name, check in trouble().items()}
    assert found == {"disk": ("fail", True), "database": ("fail", True)}


def test_the_clients_bookkeeping_is_nothing_to_warn_of(sminer, history):
    session = history.session()
    for kind in ("file-history-delta", "relocated", "memory-mode", "isolation-latch", "history-suppression"):
        session.raw({"type": kind})
    sminer.run("ingest")
    assert trouble() == {}


@pytest.mark.parametrize("running", [False, True])
def test_event_types_that_are_new_this_week(sminer, history, running):
    old = history.session(days_ago=30).line("familiar")
    os.utime(old.path, (old.clock.timestamp(),) * 2)
    history.session().line("familiar").line("hologram").line("hologram")
    if running:
        sminer.start()
    sminer.run("ingest")
    assert trouble()["transcripts"].message.endswith(": hologram (2).")


def test_a_service_that_is_stopped_moved_or_looks_elsewhere(sminer, history, monkeypatch):
    sminer.run("service", "install", "--manager", "systemd")
    assert "service" not in trouble()
    with monkeypatch.context() as shell:
        shell.setenv("CLAUDE_CONFIG_DIR", str(history.cwd))
        assert "CLAUDE_CONFIG_DIR" in trouble()["service"].message
        assert "The daemon follows" in trouble()["roots"].message
    sminer.run("service", "stop")
    assert "not running" in trouble()["service"].message
    unit = lifecycle.installed().file
    unit.write_text(re.sub("ExecStart=.*", "ExecStart=/gone/sminerd", unit.read_text()))
    assert "/gone/sminerd" in trouble()["service"].message
    unit.write_text("")
    assert "damaged" in trouble()["service"].message


def test_the_test_notification(sminer, history, bus):
    assert trouble(notify=True)["notifications"].state == "fail"
    sminer.start()
    assert trouble()["notifications"].state == "warn"
    assert trouble(notify=True)["notifications"].state == "fail"
    bus.log_in()
    assert "notifications" not in trouble()
    assert bus.shown == []
    sminer.run("doctor", "--notify")
    assert [one.title for one in bus.shown] == ["sminer: test"]
