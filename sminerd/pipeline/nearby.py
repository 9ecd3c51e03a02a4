"""Groups only near what is new, which takes milliseconds at any size of history.

The passages of the changed messages are linked again with the clusters that they are close to, by the same functions
as in the full pass. All other findings stay as they are. A change that would ripple further, such as a group that
becomes another's twin, waits for the next full pass.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from sminerd.cluster.distilled import joined, unread_among
from sminerd.cluster.embed import BUILTIN, NEIGHBOURS
from sminerd.cluster.group import clusters_of, rules_among
from sminerd.cluster.identity import identify
from sminerd.cluster.keyed import group_by_key
from sminerd.cluster.passages import Passage
from sminerd.cluster.readings import Reading, age
from sminerd.cluster.repeats import repeats
from sminerd.model.analysis import GroupingPart, KeptPassage, KeptReadings, Neighbourhood, Regrouped
from sminerd.model.findings import Finding, Grouping
from sminerd.model.signals import Group, Member
from sminerd.pipeline import kept_passages
from sminerd.pipeline.analysis import MOST_NEARBY
from sminerd.pipeline.jobs import Clustering
from sminerd.pipeline.kept_passages import SCALE, record_of
from sminerd.pipeline.rereading import reread
from sminerd.store import evidence, findings, meta, readings, rules, signals, verdicts
from sminerd.store.database import Connection


class _Nearby(NamedTuple):
    changed: set[int]  # the turns that were read again, and the changed ones that have no words
    clusters: Sequence[Sequence[Passage]]  # their passages and their neighbours', linked anew
    sentences: set[Member]  # those passages, as a finding would hold them

    @property
    def turns(self) -> set[int]:
        return self.changed | {member.id for member in self.sentences}

    def has(self, member: Member) -> bool:
        return member.id in self.changed or member in self.sentences


def regroup_nearby(db: Connection, clustering: Clustering) -> GroupingPart | None:
    """None if only a full pass will do."""
    counters, changed = meta.counters(db), readings.ungrouped(db, MOST_NEARBY + 1)
    if len(changed) > MOST_NEARBY:
        return None
    fresh = reread(db, changed)
    changed |= {reading.turn for reading in fresh}
    new, old = [one for reading in fresh for one in reading.passages], readings.passages_of(db, changed)
    if (new or old) and clustering.embeddings.provider != "builtin":
        return None  # what an embedding server finds close needn't share a term
    threshold = BUILTIN.threshold if clustering.threshold is None else clustering.threshold
    neighbours = [row for row in _rows_near(db, new, old, threshold) if row.turn not in changed]
    kept = _restored(db, neighbours)
    clusters = clusters_of(sorted([*kept.values(), *new], key=lambda one: age(one.said)), BUILTIN, threshold)
    labels = kept_passages.labels(clusters)
    moved = [replace(row, cluster=labels[id(kept[row.id])]) for row in neighbours if row.id in kept]
    marks = dict.fromkeys(changed, ()) | {reading.turn: reading.marks for reading in fresh}
    nearby = _Nearby(changed, clusters, _sentences(kept.values(), fresh))
    to_keep = KeptReadings(marks, [*kept_passages.rows(fresh, labels), *moved])
    return GroupingPart(counters, to_keep, _findings(db, nearby))


def _rows_near(
    db: Connection, new: Sequence[Passage], old: Sequence[KeptPassage], threshold: float
) -> list[KeptPassage]:
    """All of the clusters that the old passages were in, and of those that the new ones could join."""
    clusters = {row.cluster for row in old}
    for terms in set(map(kept_passages.weighted_terms, new)):
        clusters.update(readings.clusters_near(db, terms, threshold * SCALE**2, NEIGHBOURS))
    return readings.passages_in(db, clusters)


def _restored(db: Connection, rows: Sequence[KeptPassage]) -> dict[int, Passage]:
    records = {row.id: record_of(row.record) for row in rows}
    said = {one.id: one for one in signals.statements(db, {record.said for record in records.values()})}
    return {
        name: Passage(said[one.said], one.text, one.packed, one.swap, one.standing)
        for name, one in records.items()
        if one.said in said
    }


def _sentences(kept: Collection[Passage], fresh: Sequence[Reading]) -> set[Member]:
    return {Member(one.said.id, one.text) for one in (*kept, *(one for it in fresh for one in it.passages))}


def _findings(db: Connection, nearby: _Nearby) -> Regrouped:
    """As in the full pass, but with only the findings that are touched in view."""
    holding = findings.holding(db, nearby.turns)
    known = findings.load(db, {name for name, _ in holding})
    held = findings.members(db, known, active=True)
    touched = _touched(db, nearby, holding, known, held)
    keyed, of_keys = _keyed(db, nearby.changed, [held.get(name, []) for name in touched if known[name].key])
    beside = {name: held[name] for name in held.keys() - touched - of_keys if not known[name].key}
    known = {name: known[name] for name in touched} | findings.load(db, of_keys - touched)
    groups = _groups(db, nearby, [(known[name], held.get(name, [])) for name in sorted(touched)], beside)
    previous = findings.members(db, known)
    turns = nearby.turns | {member.id for members in previous.values() for member in members}
    taken = findings.ids(db) if groups or keyed else ()
    grouping = identify(groups, keyed, known, previous, verdicts.retracted(db, turns), taken)
    repeated = _repeats(db, grouping, findings.held_elsewhere(db, turns, known))
    names = frozenset({*known, *(cluster.id for cluster in grouping.clusters)})
    return Regrouped(grouping, repeated, Neighbourhood(names, frozenset(turns)))


def _repeats(db: Connection, grouping: Grouping, held_elsewhere: Collection[int]) -> dict[int, bool]:
    """A message that is evidence stays so if a finding that isn't touched has it too, since that may be the reason."""
    members = {turn for cluster in grouping.clusters for turn in cluster.members}
    said = {one.id: one for one in signals.statements(db, members)}
    found = repeats(grouping.clusters, said, rules.mentioned(db, said))
    staying = signals.repeats(db, held_elsewhere)
    return found | {turn: recurs or found.get(turn, False) for turn, recurs in staying.items()}


def _touched(
    db: Connection,
    nearby: _Nearby,
    holding: Sequence[tuple[str, Member]],
    known: Mapping[str, Finding],
    held: Mapping[str, Sequence[Member]],
) -> set[str]:
    """The findings that are made again. A message's other passages may be in findings that are not."""
    records = (record_of(row.record) for row in readings.passages_of(db, nearby.turns - nearby.changed))
    far = {Member(one.said, one.text) for one in records} - nearby.sentences

    def is_touched(finding: Finding, member: Member) -> bool:
        if finding.key and not finding.joined:
            return member.id in nearby.changed
        if finding.pinned or finding.by_model:  # its sentences needn't be passages, and it keeps them regardless
            return member not in far
        has_dissolved = finding.id not in held  # it gets its id back if it forms again
        return nearby.has(member) and (has_dissolved or member in held[finding.id])

    return {name for name, member in holding if is_touched(known[name], member)}


def _keyed(
    db: Connection, changed: Collection[int], earlier: Sequence[Sequence[Member]]
) -> tuple[dict[str, Group], set[str]]:
    """The groups of the keys that these signals have or had, and the findings that any of those keys make."""
    turns = signals.sharing_a_key(db, {*changed, *(member.id for members in earlier for member in members)})
    if not turns:
        return {}, set()
    keyed = group_by_key(evidence.occurrences(db, only=turns))
    holders = findings.load(db, {name for name, _ in findings.holding(db, turns)})
    return keyed, findings.with_keys(db, {*keyed, *(one.key for one in holders.values() if one.key)})


def _groups(
    db: Connection,
    nearby: _Nearby,
    touched: Sequence[tuple[Finding, Sequence[Member]]],
    beside: Mapping[str, Sequence[Member]],
) -> list[Group]:
    """A model's groups are taken as they are stored, less what word overlap gave them from the passages at hand."""
    said = {one.said.id: one.said for cluster in nearby.clusters for one in cluster}
    mentioned = rules.mentioned(db, nearby.turns)
    unread = unread_among(said.values(), mentioned, verdicts.read_by_model(db, said))
    by_model = [
        Group(finding.title, staying, finding.standing, by_model=True)
        for finding, members in touched
        if finding.by_model and (staying := tuple(one for one in members if one.id in mentioned or not nearby.has(one)))
    ]
    by_words = rules_among(nearby.clusters, [Group("", tuple(members)) for members in beside.values()])
    return joined(by_model, by_words, unread)
