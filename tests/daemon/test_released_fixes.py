"""Fixes that an earlier release applied can still be undone.

Each fixture is a database after a guard and a line were applied in /home/dev/src/shop, and a finding was dismissed.
In format 2, a model has also worded two rules, and the user has added one. A comment stands for the guard script.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from sminerd.store.database import Database
from tests.support.answerer import TESTIFY
from tests.support.product import git_repository

FIXTURES = Path(__file__).parents[2] / "testdata" / "fixes"
BEFORE = {
    "CLAUDE.md": "# Shop\n\n## Rules\n\n- Keep functions short.\n",
    ".claude/settings.json": '{"model": "small"}\n',
}


def rehomed(value, home):
    if isinstance(value, dict):
        return {key: rehomed(inner, home) for key, inner in value.items()}
    if isinstance(value, list):
        return [rehomed(inner, home) for inner in value]
    return value.replace("/home/dev", str(home)) if isinstance(value, str) else value


def restore(database, home, version):
    """The database, and the files as its receipts say that they were left."""
    with closing(sqlite3.connect(database)) as db, db:
        db.executescript(rehomed((FIXTURES / f"format-{version}.sql").read_text(), home))
        for row, data in db.execute("SELECT rowid, receipt FROM receipts").fetchall():
            receipt = rehomed(msgspec.msgpack.decode(data), home)
            db.execute("UPDATE receipts SET receipt = ? WHERE rowid = ?", (msgspec.msgpack.encode(receipt), row))
            for change in receipt["changes"]:
                Path(change["path"]).parent.mkdir(parents=True, exist_ok=True)
                Path(change["path"]).write_bytes(change["after"])


def files(repo):
    paths = (path for path in repo.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(repo)): path.read_text() for path in paths}


@pytest.mark.parametrize(("version", "is_repaired"), [(1, False), (1, True), (2, False)])
def test_a_guard_a_line_and_a_dismissal_open_whole_and_both_fixes_come_out(home, sminer, version, is_repaired):
    repo = git_repository(home / "src/shop")
    sminer.data.create()
    restore(sminer.data.database, home, version)
    assert "cents" in files(repo)["CLAUDE.md"]
    assert "guard.py" in files(repo)[".claude/settings.json"]
    sminer.start()

    accepted = sminer.findings("--status", "accepted", "--since", "all")
    assert sorted((one["remedy"]["kind"], one["count"]) for one in accepted) == [("claude_md", 3), ("hook", 3)]
    [dismissed] = sminer.findings("--status", "dismissed", "--since", "all")
    assert (dismissed["reason"], dismissed["count"]) == ("only in old code", 3)

    if is_repaired:
        sminer.run("finding", "accept", *(one["id"] for one in accepted), "--apply")
        assert "guard.py" in files(repo)[".claude/settings.local.json"]
    assert sminer.json("finding", "undo", *(one["id"] for one in accepted))["absent"] == []
    assert files(repo) == BEFORE


def test_what_a_model_wrote_in_format_2_is_not_paid_for_again(home, sminer):
    git_repository(home / "src/shop")
    sminer.data.create()
    restore(sminer.data.database, home, 2)
    sminer.configure('window = "all"')
    sminer.run("analyze")
    assert {one["rule"]: one["ready"] for one in sminer.findings()} == {
        TESTIFY: True,
        "Never edit the vendor folder": True,
    }
    assert sminer.json("distill", "next")["pending"] == 0


def test_a_new_database_has_the_tables_of_one_from_format_2(home, tmp_path):
    restore(tmp_path / "old.db", home, 2)
    schemas = []
    for path in (tmp_path / "old.db", tmp_path / "new.db"):
        Database(path, tmp_path).close()
        with closing(sqlite3.connect(path)) as db:
            schemas.append(db.execute("SELECT name, sql FROM sqlite_master ORDER BY name").fetchall())
    assert schemas[0] == schemas[1], "never edit a released migration"
