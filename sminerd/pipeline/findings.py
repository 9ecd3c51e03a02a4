"""Keeps the stored findings current: says whether an analysis is due, and stores what its child returns."""

import time

from sminerd import __version__
from sminerd.model.findings import Analysis
from sminerd.model.settings import DAY, Settings
from sminerd.paths import claude_dir, file_state
from sminerd.pipeline.jobs import AnalysisJob
from sminerd.store import findings, first_seen, meta, signals
from sminerd.store.database import Database


def circumstances(settings: Settings) -> str:
    """All that a result depends on besides the store and the user's files. Trends move with the day."""
    return repr((__version__, settings.embeddings, settings.cluster, str(claude_dir()), time.time() // DAY))


def is_current(database: Database, settings: Settings, min_count: int) -> bool:
    with database.peek() as db:
        last, revision = meta.get(db, meta.ANALYSED), meta.get(db, meta.REVISION, 0)
    return (
        last is not None
        and (last["revision"], last["circumstances"]) == (revision, circumstances(settings))
        and last["min_count"] <= min_count
        and all(file_state(path) == state for path, state in last["consulted"].items())
    )


def store(database: Database, job: AnalysisJob, began_in: str, analysis: Analysis) -> set[int] | None:
    """Gives the new repeated instructions; None, and stores nothing, if the user decided something meanwhile."""
    with database.write() as db:
        if meta.get(db, meta.DECISIONS, 0) != analysis.decisions:
            return None
        new = signals.save_repeats(db, analysis.repeats)
        findings.save_analysis(db, analysis)
        first_seen.save(db, analysis.first_seen)
        made_from = {"revision": analysis.revision, "consulted": analysis.consulted, "circumstances": began_in}
        meta.put(db, meta.ANALYSED, made_from | {"min_count": job.min_count, "time": job.now})
        return new
