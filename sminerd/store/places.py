"""Working directories, their repositories, and the repositories that are off limits."""

from collections.abc import Callable, Mapping, Sequence

from sminerd.store import meta
from sminerd.store.database import Connection

AGENTS_OFF = "agents_off"  # in `meta`: the agents that the setting `agents` leaves out


def remembered(db: Connection, cwd: str) -> str | None:
    row = db.execute("SELECT repo FROM places WHERE cwd = ?", (cwd,)).fetchone()
    return row[0] if row else None


def remember(db: Connection, repos: Mapping[str, str]) -> None:
    db.executemany("INSERT OR REPLACE INTO places VALUES (?, ?)", repos.items())


def folders_of(db: Connection, repo: str) -> list[str]:
    return [cwd for (cwd,) in db.execute("SELECT cwd FROM places WHERE repo = ?", (repo,))]


def repositories(db: Connection) -> set[str]:
    return {repo for (repo,) in db.execute("SELECT DISTINCT repo FROM scenes")}


def known(db: Connection) -> dict[str, str]:
    """Each folder whose repository was found on the disk, with that repository."""
    return dict(db.execute("SELECT cwd, repo FROM places"))


def visited(db: Connection) -> list[tuple[str, str]]:
    """Each working directory with the repository that it is stored under, oldest first."""
    return db.execute("SELECT cwd, repo FROM scenes GROUP BY cwd, repo ORDER BY min(id)").fetchall()


def is_visited(db: Connection, cwd: str, repo: str) -> bool:
    return db.execute("SELECT 1 FROM scenes WHERE cwd = ? AND repo = ?", (cwd, repo)).fetchone() is not None


def move(db: Connection, moves: Mapping[tuple[str, str], str]) -> None:
    """Store working directories under other repositories. The keys are as `visited` gives them."""
    rows = [(new, cwd, old) for (cwd, old), new in moves.items()]
    db.executemany("UPDATE scenes SET repo = ? WHERE cwd = ? AND repo = ?", rows)
    db.executemany("UPDATE places SET repo = ? WHERE cwd = ? AND repo = ?", rows)
    meta.bump(db, meta.REVISION)


def forgotten(db: Connection) -> list[bytes]:
    return [fingerprint for (fingerprint,) in db.execute("SELECT fingerprint FROM forgotten")]


def scenes_where(db: Connection, covers: Callable[[str, str], bool]) -> list[int]:
    """The scenes whose repository and working directory pass the test."""
    return [scene for scene, repo, cwd in db.execute("SELECT id, repo, cwd FROM scenes") if covers(repo, cwd)]


def show_only(db: Connection, agents: Sequence[str]) -> None:
    """For this connection alone, hide all other agents' sessions just as an excluded repository's are."""
    others = ", ".join(name for _, name, *_ in db.execute("PRAGMA main.table_info(scenes)") if name != "hidden")
    db.execute("CREATE TEMP TABLE wanted AS SELECT value FROM json_each(?)", (meta.listed(agents),))
    # A temporary view is found before the table or view whose name it has.
    db.execute(f"CREATE TEMP VIEW scenes AS SELECT {others}, hidden OR agent NOT IN wanted AS hidden FROM main.scenes")
    db.execute("CREATE TEMP VIEW shown AS SELECT * FROM main.shown WHERE agent IN wanted")


def hide_only(db: Connection, scenes: list[int]) -> None:
    """Hide rather than erase what a new exclusion covers: a mistyped glob must not destroy evidence.

    What was read of an agent that is now turned off is hidden too.
    """
    hidden = "(id IN (SELECT value FROM json_each(?1)) OR agent IN (SELECT value FROM json_each(?2)))"
    changed = db.execute(
        f"UPDATE scenes SET hidden = {hidden} WHERE hidden != {hidden} RETURNING id",
        (meta.listed(scenes), meta.listed(meta.get(db, AGENTS_OFF, []))),
    )
    if ids := [scene for (scene,) in changed]:  # a session that moved has their calls as its other messages' context
        db.execute(
            """UPDATE streams SET pending = 0
               WHERE id IN (SELECT stream FROM turns WHERE scene IN (SELECT value FROM json_each(?)))""",
            (meta.listed(ids),),
        )
        # An accepted proposal is never worked out again, and its backtest may quote their commands.
        db.execute("UPDATE findings SET proposal = json_remove(proposal, '$.backtest.false_alarms') WHERE frozen")
    meta.bump(db, meta.REVISION)
