"""Fixes that sminer 1.0 applied can still be undone.

The fixture is its database after it applied a guard and a line in /home/dev/src/shop, and dismissed a finding.
A comment stands for the guard script.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from tests.support.product import git_repository

FIXTURE = Path(__file__).parents[2] / "testdata" / "fixes" / "format-1.sql"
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


def restore(database, home):
    """The database, and the files as its receipts say that they were left."""
    with closing(sqlite3.connect(database)) as db, db:
        db.executescript(rehomed(FIXTURE.read_text(), home))
        for row, data in db.execute("SELECT rowid, receipt FROM receipts").fetchall():
            receipt = rehomed(msgspec.msgpack.decode(data), home)
            db.execute("UPDATE receipts SET receipt = ? WHERE rowid = ?", (msgspec.msgpack.encode(receipt), row))
            for change in receipt["changes"]:
                Path(change["path"]).parent.mkdir(parents=True, exist_ok=True)
                Path(change["path"]).write_bytes(change["after"])


def files(repo):
    paths = (path for path in repo.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(repo)): path.read_text() for path in paths}


@pytest.mark.parametrize("is_repaired", [False, True])
def test_a_guard_a_line_and_a_dismissal_open_whole_and_both_fixes_come_out(home, sminer, is_repaired):
    repo = git_repository(home / "src/shop")
    sminer.data.create()
    restore(sminer.data.database, home)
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
