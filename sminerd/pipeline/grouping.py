"""The full pass: from all stored messages and signals to findings. It runs in a child, and only reads the database."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from sminerd.cluster.distilled import joined, model_groups, unread_among
from sminerd.cluster.embed import BUILTIN, Embedder, embedder_for
from sminerd.cluster.group import clusters_of, group, rules_among, same_rule
from sminerd.cluster.identity import identify
from sminerd.cluster.keyed import group_by_key
from sminerd.cluster.readings import read_all
from sminerd.cluster.repeats import repeats
from sminerd.model.analysis import GroupingPart, KeptReadings, Regrouped
from sminerd.model.classifier import is_loopback
from sminerd.model.signals import Group, Statement
from sminerd.pipeline import kept_passages
from sminerd.pipeline.jobs import Clustering, GroupingJob, PairsJob
from sminerd.store import evidence, findings, meta, rules, signals, verdicts
from sminerd.store.database import Connection, snapshot

_PART = 1_000  # messages; storing so many readings holds up a live session for a moment only


def regroup(job: GroupingJob) -> Iterator[GroupingPart]:
    """It uses no kept reading, so that its result depends on the stored lines and the user's decisions alone."""
    with snapshot(Path(job.database)) as db:
        counters = meta.counters(db)
        statements = {said.id: said for said in signals.statements(db, brief=True)}
        embedder, threshold = _allowed(db, job.clustering)
        readings = list(read_all(list(statements.values())))
        clusters = clusters_of((one for reading in readings for one in reading.passages), embedder, threshold)
        labels = kept_passages.labels(clusters)
        for start in range(0, len(readings), _PART):
            some = readings[start : start + _PART]
            marks = {reading.turn: reading.marks for reading in some}
            yield GroupingPart(counters, KeptReadings(marks, list(kept_passages.rows(some, labels))))
        regrouped = _findings(db, statements, rules_among(clusters), embedder, threshold)
        yield GroupingPart(counters, KeptReadings({}, []), regrouped)


def _findings(
    db: Connection,
    statements: Mapping[int, Statement],
    by_words: Sequence[Group],
    embedder: Embedder,
    threshold: float | None,
) -> Regrouped:
    model_rules = rules.load(db).values()
    by_model = model_groups(statements, model_rules, partial(group, embedder=embedder, threshold=threshold))
    placed = {member.id for one in by_model for member in one.members}
    groups = joined(by_model, by_words, unread_among(statements.values(), placed, verdicts.read_by_model(db)))
    keyed = group_by_key(evidence.occurrences(db))
    grouping = identify(groups, keyed, findings.load(db), findings.members(db), verdicts.retracted(db))
    mentioned = {mention.turn for rule in model_rules for mention in rule.mentions}
    return Regrouped(grouping, repeats(grouping.clusters, statements, mentioned))


def _allowed(db: Connection, clustering: Clustering) -> tuple[Embedder, float | None]:
    """A server on another machine gets no words of an agent that the user hasn't named for it."""
    server = clustering.embeddings
    if server.provider == "builtin" or is_loopback(server.url) or evidence.agents_seen(db) <= set(server.agents):
        return _embedder(clustering), clustering.threshold
    return BUILTIN, None  # the threshold was set for the server


def _embedder(clustering: Clustering) -> Embedder:
    settings = clustering.embeddings
    return embedder_for(settings.provider, settings.model, settings.url, clustering.offline)


def compare_pairs(job: PairsJob) -> list[bool]:
    embedder = _embedder(job.clustering)
    return [same_rule(a, b, embedder, job.clustering.threshold) for a, b in job.pairs]
