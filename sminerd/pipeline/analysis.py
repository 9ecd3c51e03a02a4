"""Says how much of an analysis is due, and stores what each step returns.

| Step | In | Runs |
|---|---|---|
| Group everything | `grouping.py`, in a child | Each night, on `analyze`, and after a backfill or an upheaval |
| Group near what is new | `nearby.py`, in the daemon | After each message or signal |
| Propose | `proposing.py`, in a child | For a finding that could be announced; for the rest, when a command asks |
"""

import time
from collections.abc import Iterable
from enum import Enum, auto

from sminerd import __version__
from sminerd.model.analysis import Counters, GroupingPart, Proposed
from sminerd.model.settings import DAY, Settings
from sminerd.paths import claude_dir, file_state
from sminerd.pipeline.jobs import ProposingJob
from sminerd.store import evidence, findings, first_seen, meta, readings, signals
from sminerd.store.database import Connection, Database

MOST_NEARBY = 500  # changed turns; more are a backfill, which is a child's work


class Due(Enum):
    NOTHING = auto()
    NEARBY = auto()
    EVERYTHING = auto()


def grouping_due(database: Database, settings: Settings) -> Due:
    with database.peek() as db:
        last, counters = meta.get(db, meta.GROUPED), meta.counters(db)
        changed = readings.ungrouped(db, MOST_NEARBY + 1)
    if (
        last is None
        or (last["upheavals"], last["circumstances"]) != (counters.upheavals, _circumstances(settings))
        or abs(time.time() - last["full_pass"]) > DAY  # without a service, there is no nightly job
        or len(changed) > MOST_NEARBY
    ):
        return Due.EVERYTHING
    return Due.NEARBY if last["revision"] != counters.revision else Due.NOTHING


def last_full_pass(database: Database) -> float:
    with database.peek() as db:
        return float((meta.get(db, meta.GROUPED) or {}).get("full_pass", 0))


def _circumstances(settings: Settings) -> str:
    """All that grouping depends on besides the store."""
    return repr((__version__, settings.embeddings, settings.cluster))


def store_grouping(database: Database, settings: Settings, part: GroupingPart) -> set[int] | None:
    """Gives the new repeated instructions; None, and stores nothing, if the user decided something meanwhile."""
    with database.write() as db:
        if _is_overtaken(db, part.counters, builds_on_grouping=bool(part.regrouped and part.regrouped.within)):
            return None
        readings.save(db, part.readings)
        if (regrouped := part.regrouped) is None:
            meta.put(db, meta.GROUPED, None)  # until the last part has come
            return set()
        within = regrouped.within
        findings.save_grouping(db, regrouped.grouping, within.findings if within else None)
        if within is None:
            readings.drop_unshown(db)
            findings.drop_bases(db)
            meta.put(db, meta.ANALYSED, (meta.get(db, meta.ANALYSED) or {}) | {"revision": None})
            whole = {"upheavals": part.counters.upheavals, "circumstances": _circumstances(settings)}
            meta.put(db, meta.GROUPED, whole | {"full_pass": time.time()})
        readings.mark_grouped(db, part.counters.revision)
        meta.put(db, meta.GROUPED, meta.get(db, meta.GROUPED) | {"revision": part.counters.revision})
        return signals.save_repeats(db, regrouped.repeats, within.turns if within else None)


def _is_overtaken(db: Connection, then: Counters, *, builds_on_grouping: bool) -> bool:
    """A `forget` or a new redaction may also have come just before the step began, and left it nothing to build on."""
    return meta.counters(db).decisions != then.decisions or (builds_on_grouping and not meta.get(db, meta.GROUPED))


def could_be_news(database: Database, changed: Iterable[str], min_count: int) -> frozenset[str]:
    """Those of these findings that are large enough for a fix and have none to offer, though they now might."""
    with database.peek() as db:
        fixless = [
            one
            for one in findings.load(db, changed).values()
            if not one.frozen and (one.proposal is None or one.proposal.ignored)
        ]
        sizes = evidence.sizes(db, (one.id for one in fixless)) if fixless else {}
    return frozenset(one.id for one in fixless if sizes.get(one.id, 0) >= min_count)


def proposing_due(database: Database, min_count: int) -> ProposingJob | None:
    """The job that brings all proposals up to date with the stored findings, unless they are."""
    with database.peek() as db:
        last, grouped = meta.get(db, meta.ANALYSED) or {}, meta.get(db, meta.GROUPED) or {}
    is_same = last.get("circumstances") == _surroundings()
    is_same = is_same and all(file_state(path) == state for path, state in last["consulted"].items())
    if is_same and last["revision"] == grouped.get("revision") and last["min_count"] <= min_count:
        return None
    return ProposingJob(str(database.path), min_count, time.time(), files_changed=not is_same)


def _surroundings() -> str:
    """All that proposals depend on besides their findings and the user's files. Trends move with the day."""
    return repr((__version__, str(claude_dir()), time.time() // DAY))


def store_proposed(database: Database, job: ProposingJob, proposed: Proposed) -> bool:
    """False, and stores nothing, if the user decided something meanwhile."""
    with database.write() as db:
        if _is_overtaken(db, proposed.counters, builds_on_grouping=True):
            return False
        first_seen.save(db, proposed.first_seen)
        if job.only is not None:  # made without the other findings in view, so the next command has them made again
            findings.save_proposals(db, proposed.proposals)
            findings.drop_bases(db, job.only)
            return True
        findings.save_all_proposed(db, proposed)
        kept = {} if job.files_changed else meta.get(db, meta.ANALYSED)["consulted"]
        made_from = {"revision": meta.get(db, meta.GROUPED)["revision"], "consulted": proposed.consulted | kept}
        made_for = {"circumstances": _surroundings(), "min_count": job.min_count, "time": job.now}
        meta.put(db, meta.ANALYSED, made_from | made_for)
        return True
