import sqlite3
from contextlib import closing


def stored(sminer, query):
    with closing(sqlite3.connect(sminer.data.database)) as db:
        return db.execute(query).fetchall()


def test_old_turns_are_pruned_but_evidence_and_weekly_counts_stay(history, sminer):
    sminer.configure("window = '10d'\nretention = '20d'\n")
    for session in history.correct(3, days_ago=40):
        session.says("Thanks, that is all.")
    history.session(opening="Something recent.")
    sminer.run("analyze")  # a temporary daemon does the nightly work as it ends
    assert {text[:9] for (text,) in stored(sminer, "SELECT text FROM turns")} == {"No, don't", "Something"}

    paths = list(history.root.rglob("*.jsonl"))
    contents = [path.read_bytes() for path in paths]
    for path in paths:
        path.unlink()
    [finding] = sminer.findings("--since", "all")
    assert (finding["count"], sum(week["activity"] for week in finding["trend"]["weeks"])) == (3, 10)

    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    [again] = sminer.findings("--since", "all")
    assert (again["id"], again["count"], again["trend"]) == (finding["id"], 3, finding["trend"])
    assert len(stored(sminer, "SELECT 1 FROM turns WHERE text LIKE 'Thanks%'")) == 3


def test_a_wider_window_reads_pruned_turns_again(history, sminer):
    sminer.configure("window = '10d'\nretention = '1d'\n")
    history.session(days_ago=40, opening="Old words.").bash("ls")
    history.session(days_ago=5, opening="Inside the window.")
    sminer.run("ingest")
    assert stored(sminer, "SELECT text FROM turns") == [("Inside the window.",)]
    assert sminer.json("ingest", "--since", "all")["turns"] == 3


def test_a_sweep_that_finds_nothing_writes_nothing(history, sminer):
    history.correct(3)
    sminer.start()
    sminer.run("analyze")
    sminer.stop()
    sminer.start()
    sminer.run("report")
    files = sminer.data.database, sminer.data.database.with_name("sminer.db-wal")
    before = [path.stat().st_mtime_ns for path in files]
    sminer.run("report")
    assert [path.stat().st_mtime_ns for path in files] == before
