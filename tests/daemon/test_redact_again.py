"""What an earlier sminer stored, or this one before a pattern was added, is redacted again."""

import shutil
import sqlite3
from contextlib import closing
from enum import Enum
from pathlib import Path

import msgspec
import pytest

from sminerd.model.findings import Finding
from sminerd.paths import config_file
from sminerd.pipeline import redaction
from sminerd.store import findings, stored_text
from sminerd.store.database import Database

FORMAT_1 = Path(__file__).parents[2] / "testdata" / "released" / "format-1"
PASSWORD = "Zq7Xw2Lp9"
COMMAND = f"sshpass -p {PASSWORD} ssh build"  # which format 1 stored as it was


def query(path, sql):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql).fetchall()


def traces(data, word):
    return [path.name for path in data.root.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


@pytest.fixture
def released(sminer):
    """A data directory in format 1, with a password in its rows, a parser's state, free pages, files and a backup."""
    data = sminer.data
    data.create()
    with closing(sqlite3.connect(data.database)) as db, db:
        db.executescript(
            (FORMAT_1 / "sminer.sql").read_text().replace("pip install httpx", f"pip install a; {COMMAND}")
        )
        db.execute("PRAGMA secure_delete = OFF")
        db.execute("UPDATE findings SET reason = ? WHERE status = 'dismissed'", (f"{PASSWORD} is old",))
        for file, saved in db.execute("SELECT id, state FROM files").fetchall():
            state = msgspec.msgpack.decode(saved) | {"said": COMMAND, "queue": [[COMMAND, ""]]}
            db.execute("UPDATE files SET state = ? WHERE id = ?", (msgspec.msgpack.encode(state), file))
        db.execute("CREATE TABLE pruned AS SELECT ?", (COMMAND * 1_000,))
        db.execute("DROP TABLE pruned")
    data.labels.write_text((FORMAT_1 / "labels.jsonl").read_text().replace("pip install httpx", COMMAND))
    data.patches.mkdir()
    (data.patches / "leaky.patch").write_text(f"+++ b/CLAUDE.md\n+- Run {COMMAND}\n")
    (data.patches / "sound.patch").write_text("+++ b/CLAUDE.md\n+- Use uv\n")
    data.backups.mkdir()
    shutil.copy(data.database, data.backups / "sminer.db")
    sminer.configure("")
    shutil.copy(FORMAT_1 / "config.toml", config_file())
    assert sorted(traces(data, PASSWORD)) == ["labels.jsonl", "leaky.patch", "sminer.db", "sminer.db"]
    return data


def test_an_upgrade_leaves_no_copy_and_keeps_decisions_labels_and_undo(released, sminer):
    decided = "SELECT id, status FROM findings WHERE status != 'open' ORDER BY id"
    before = query(released.database, decided)
    sminer.start()
    shown = {one["status"]: one for one in sminer.findings("--status", "all")}
    assert traces(released, PASSWORD) == []
    assert query(released.database, decided) == before
    assert (shown["dismissed"]["reason"], shown["accepted"]["count"]) == ("[REDACTED] is old", 3)
    assert [patch.name for patch in released.patches.iterdir()] == ["sound.patch"]
    assert sminer.json("eval")["corrections"]["local"]["total"] == 2
    old_format = released.backups / "sminer-format-1.db"
    assert (query(old_format, "PRAGMA user_version"), query(old_format, decided)) == ([(1,)], before)
    assert sminer.json("finding", "undo", shown["accepted"]["id"])["findings"][0]["status"] == "open"


@pytest.mark.parametrize("step", [(stored_text, "clean_the_rest"), (Database, "scrub")], ids=["rewrite", "scrub"])
def test_a_run_that_was_cut_short_is_made_again(released, monkeypatch, step):
    def power_cut(*_):
        raise KeyboardInterrupt

    with closing(Database(released.database, released.backups)) as database:
        with monkeypatch.context() as patched:
            patched.setattr(*step, power_cut)
            with pytest.raises(KeyboardInterrupt):
                redaction.catch_up(database, released, ())
        assert redaction.catch_up(database, released, ())
        assert traces(released, PASSWORD) == []
        assert not redaction.catch_up(database, released, ())


def test_a_new_pattern_reaches_what_is_stored_and_an_applied_fix_can_still_be_undone(history, repo, sminer):
    (repo / "CLAUDE.md").write_text("# Shop\n")
    history.correct(3)
    history.session().bash("deploy ACME-42").says("No, never deploy ACME-42 on Fridays.").replies("ACME-42 waits.")
    sminer.start()
    [finding] = sminer.findings()
    sminer.run("finding", "accept", finding["id"], "--apply", "--rule", "Use table-driven tests, not testify.")
    assert traces(sminer.data, "ACME-42")
    sminer.configure("[redact]\npatterns = ['ACME-\\d+', 'testify']\n")
    assert [one["id"] for one in sminer.findings("--status", "accepted")] == [finding["id"]]
    assert traces(sminer.data, "ACME-42") == []
    assert "testify" in (repo / "CLAUDE.md").read_text()
    sminer.run("finding", "undo", finding["id"])
    assert (repo / "CLAUDE.md").read_text() == "# Shop\n"


def test_a_pattern_that_matches_every_word_leaves_a_database_that_works(released, sminer, monkeypatch):
    monkeypatch.setattr(redaction, "_FEW", 1_000)  # as in a history too small to tell that the pattern is a slip
    with closing(Database(released.database, released.backups)) as database:
        redaction.catch_up(database, released, [r"\w+"])
        with database.read() as db:
            assert ["[REDACTED]" in one.title for one in findings.load(db).values()] == [True] * 3
    assert len(sminer.findings("--status", "accepted")) == 1


def test_every_column_is_known_to_hold_text_or_not(tmp_path):
    Database(tmp_path / "new.db", tmp_path).close()
    columns = """SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
                 WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND c.type NOT IN ('INTEGER', 'REAL')"""
    known = [(table, column) for table, names in stored_text.HOLDS_TEXT.items() for column in names]
    for listing in (stored_text.HAS_ITS_OWN_FUNCTION, stored_text.IS_DROPPED, stored_text.HOLDS_NO_TEXT):
        known += [(table, column) for table, names in listing.items() for column in names.split()]
    assert sorted(known) == sorted(query(tmp_path / "new.db", columns)), "list the column in store/stored_text.py"


def test_no_field_of_fixed_words_is_redacted():
    def fields_of_enums(info, name=""):
        if isinstance(getattr(info, "cls", None), type) and issubclass(info.cls, Enum):
            yield name
        for field in getattr(info, "fields", ()):
            yield from fields_of_enums(field.type, field.name)
        for inner in (*getattr(info, "types", ()), *filter(None, [getattr(info, "item_type", None)])):
            yield from fields_of_enums(inner, name)

    assert set(fields_of_enums(msgspec.inspect.type_info(Finding))) - stored_text.FIXED_FIELDS == {"status"}  # a column


def test_a_mistyped_pattern_does_not_wipe_out_the_history(sminer, history):
    history.correct(10)
    before = sminer.signals()
    sminer.configure('[redact]\npatterns = [".+"]\n')
    assert sminer.signals() == before
