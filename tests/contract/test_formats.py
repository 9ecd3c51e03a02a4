"""What users stored with a release opens, whole, in every later one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sminerd.paths import config_file
from sminerd.store import schema
from sminerd.store.database import Database

FORMAT_1 = Path(__file__).parents[2] / "testdata" / "released" / "format-1"


def query(path, sql):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql).fetchall()


@pytest.fixture
def released(sminer):
    """A data directory and a config file as format 1 left them. Its transcripts are long gone."""
    sminer.data.create()
    with closing(sqlite3.connect(sminer.data.database)) as db:
        db.executescript((FORMAT_1 / "sminer.sql").read_text())
    shutil.copy(FORMAT_1 / "labels.jsonl", sminer.data.labels)
    sminer.configure("")
    shutil.copy(FORMAT_1 / "config.toml", config_file())
    return sminer.data


def test_format_1_opens_with_its_decisions_evidence_and_labels(released, sminer):
    before = query(released.database, "SELECT id, status FROM findings WHERE status != 'open'")
    sminer.start()
    sminer.run("analyze")
    findings = {one["status"]: one for one in sminer.findings("--status", "all")}
    assert sorted((findings[status]["id"], status) for status in ("accepted", "dismissed")) == sorted(before)
    assert (findings["dismissed"]["reason"], findings["dismissed"]["count"]) == ("only in old code", 3)
    assert (findings["accepted"]["remedy"]["guard"]["commands"][0][:3], findings["accepted"]["count"]) == ("pip", 3)
    assert findings["open"]["kind"] == "hook_block"
    assert sminer.json("eval")["corrections"]["local"]["total"] == 2
    assert sminer.json("finding", "undo", findings["accepted"]["id"])["findings"][0]["status"] == "open"


def test_a_better_detector_goes_over_the_stored_turns_and_keeps_ids(released, sminer):
    signals = sminer.signals()
    query(released.database, "DELETE FROM signals")
    query(released.database, """UPDATE meta SET value = '"an earlier release"' WHERE key = 'detected_with'""")
    assert sminer.signals() == signals


def test_migrations_run_in_order_after_a_backup(released):
    later = ("CREATE TABLE notes (text)", "INSERT INTO notes VALUES ('second')")
    Database(released.database, released.backups, (*schema.MIGRATIONS, *later)).close()
    assert query(released.database, "SELECT * FROM notes") == [("second",)]
    assert query(released.database, "PRAGMA user_version") == [(len(schema.MIGRATIONS) + 2,)]
    assert query(released.backups / "sminer-format-1.db", "SELECT count(*) > 0 FROM findings") == [(1,)]


def test_a_migration_that_fails_changes_nothing(released):
    Database(released.database, released.backups).close()
    with pytest.raises(sqlite3.OperationalError):
        Database(released.database, released.backups, (*schema.MIGRATIONS, "DELETE FROM findings; SELECT nonsense"))
    assert query(released.database, "SELECT count(*) > 0 FROM findings") == [(1,)]
    assert query(released.database, "PRAGMA user_version") == [(len(schema.MIGRATIONS),)]


def test_a_newer_format_is_refused_untouched(released, sminer):
    query(released.database, "PRAGMA user_version = 99")
    before = released.database.read_bytes()
    assert "newer sminer" in sminer.error("report", expect=5)["message"]
    assert released.database.read_bytes() == before


def test_a_new_database_has_the_tables_of_a_migrated_one(released, tmp_path):
    for path in (released.database, tmp_path / "new.db"):
        Database(path, tmp_path).close()
    tables = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert query(released.database, tables) == query(tmp_path / "new.db", tables), "never edit a released migration"


def test_format_1_gets_typed_actions_and_loses_the_guard_script(released, sminer):
    calls = query(released.database, "SELECT action FROM signals ORDER BY turn")
    first_edit = "SELECT json_extract(proposal, '$.edits[0].type') FROM findings WHERE status = 'accepted'"
    assert query(released.database, first_edit) == [("write_file",)]
    signals = sorted(sminer.signals(), key=lambda signal: int(signal["id"], 16))
    assert [(signal["action"],) for signal in signals] == calls
    assert {signal["agent"] for signal in signals} == {"claude-code"}
    assert set(query(released.database, "SELECT name, detail FROM turns WHERE kind = 'call'")) == {
        ("Bash", "shell"),
        ("Edit", "edit"),
    }
    assert query(released.database, first_edit) == [("install_guard_script",)]
