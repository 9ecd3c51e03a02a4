"""While its user works, the daemon starts a child only for a finding that it may have to announce."""

import sqlite3
from contextlib import closing

import pytest

from sminerd.runtime.upkeep import NIGHTLY
from tests.support.product import until

NOTE_CHILDREN = """
import sys
if "sminerd.runtime.child_main" in sys.orig_argv:
    open({path!r}, "a").write("child\\n")
"""


@pytest.fixture
def children(sminer, history, tmp_path):
    """Starts a daemon, and gives a function that counts its children since the last call."""
    started = tmp_path / "children"
    (tmp_path / "sitecustomize.py").write_text(NOTE_CHILDREN.format(path=str(started)))
    history.correct(3)
    sminer.start(env={"PYTHONPATH": str(tmp_path)})
    until(lambda: all(job.last_run for job in sminer.status().jobs), "the first nightly job")
    sminer.run("analyze")

    def count():
        lines = started.read_text().splitlines()
        started.write_text("")
        return len(lines)

    assert count()
    return count


def take_in(sminer):
    """Wait until all is read and grouped, without asking for results."""
    with sminer.client() as client:
        client.ingest()
    with closing(sqlite3.connect(sminer.data.database)) as db:
        until(lambda: not db.execute("SELECT 1 FROM ungrouped").fetchone(), "grouping")


def test_ordinary_messages_and_a_known_rule_start_no_child(sminer, history, children):
    watch = sminer.watch()
    history.session().says("Add a CSV export to the orders page").edit("orders.go").says("Thanks")
    history.correct(1)
    history.correct(2, "No, never use floats for money.")
    take_in(sminer)
    assert children() == 0
    history.correct(1, "No, never use floats for money.")
    assert watch.next("finding")["title"] == "Never use floats for money"
    assert children() == 1
    assert sorted(finding["count"] for finding in sminer.findings()) == [3, 4]


def test_damaged_kept_work_is_made_again(sminer, history, children):
    with closing(sqlite3.connect(sminer.data.database)) as db, db:
        assert db.execute("UPDATE passages SET record = x'c1'").rowcount
    history.correct(1)
    assert [finding["count"] for finding in sminer.findings()] == [4]


def test_the_nightly_job_is_a_full_pass(sminer, history, children):
    history.correct(1)
    assert [finding["count"] for finding in sminer.findings()] == [4]
    sminer.stop()
    with closing(sqlite3.connect(sminer.data.database)) as db, db:
        db.execute("DELETE FROM members")
        db.execute("DELETE FROM meta WHERE key = ?", (NIGHTLY,))
    sminer.start()
    until(lambda: [finding["count"] for finding in sminer.findings()] == [4], "the findings to be made again")
