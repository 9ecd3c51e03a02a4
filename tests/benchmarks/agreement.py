"""How far grouping one message at a time strays from the full pass."""

from sminerd.store import readings
from sminerd.store.database import Database
from tests.support.analyses import SETTINGS, Analyses

_FOUND = ("messages", "signals")


class _AlreadyRead:
    """Stands in for the stages before the analysis."""

    def __init__(self, db):
        self.db = db

    def read(self):
        return self


def agreement(data):
    """Empties a data directory's findings, and has its messages and signals come again in the order of their time.

    Gives the sets of turns of the findings that are large enough to be listed: at the end, and after a full pass.
    """
    analyses = Analyses(_AlreadyRead(Database(data.database, data.backups)))
    with analyses.db.write() as db:
        either = " OR ".join(f"id IN (SELECT turn FROM {table})" for table in _FOUND)
        turns = [turn for (turn,) in db.execute(f"SELECT id FROM shown WHERE {either} ORDER BY time")]
        for table in _FOUND:
            db.execute(f"CREATE TEMP TABLE later_{table} AS SELECT * FROM {table}")
        for table in (*_FOUND, "members", "repeats", "findings"):
            db.execute(f"DELETE FROM {table}")
    analyses.everything()
    for turn in turns:
        with analyses.db.write() as db:
            for table in _FOUND:
                db.execute(f"INSERT INTO {table} SELECT * FROM later_{table} WHERE turn = ?", (turn,))
            readings.mark_ungrouped(db, [turn])
        analyses.nearby()
    results = analyses.findings(), analyses.everything()
    analyses.db.close()
    return [
        {name: {turn for turn, *_ in held} for name, (_, held) in found.items() if len(held) >= SETTINGS.min_count}
        for found in results
    ]
