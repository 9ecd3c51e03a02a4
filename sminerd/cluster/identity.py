"""Gives groups their stable ids.

A group is matched to the finding that its members were in before. Members are turns, whose ids never change, so the
match holds across a change of embedder, threshold or judge.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import count

from sminerd.model.findings import Cluster, Finding, Grouping
from sminerd.model.signals import Group, Member


def _candidates(seed: str) -> Iterator[str]:
    """Ids made from the content, so that two clean runs agree."""
    for attempt in count():
        yield blake2b(f"{seed} {attempt}".encode(), digest_size=4).hexdigest()


def identify(
    groups: Sequence[Group],
    keyed: Mapping[str, Group],
    findings: Mapping[str, Finding],
    previous: Mapping[str, Sequence[Member]],
    retracted: Collection[int],
) -> Grouping:
    """`previous` has each finding's earlier members. `retracted` are turns that a verdict says are not lasting."""
    matcher = _Matcher(findings, previous, retracted)
    matcher.place_all(groups)
    known_keys = {finding.key: finding.id for finding in findings.values() if finding.key}
    for key, group in sorted(keyed.items()):
        matcher.add(known_keys.get(key) or matcher.new_id(key), group.title, group.members, key=key)
    return Grouping([cluster for cluster in matcher.clusters.values() if cluster.members], matcher.merged())


class _Matcher:
    def __init__(
        self, findings: Mapping[str, Finding], previous: Mapping[str, Sequence[Member]], retracted: Collection[int]
    ) -> None:
        self.findings = findings
        self.previous = {name: members for name, members in previous.items() if not findings[name].key}
        self.was_in = {member.id: name for name, members in self.previous.items() for member in members}
        self.clusters: dict[str, Cluster] = {}
        # Evidence never leaves a finding that the user decided on, so a dismissed rule can't return under a new id.
        for name, members in self.previous.items():
            if findings[name].pinned:
                self.add(name, findings[name].title, [member for member in members if member.id not in retracted])

    def place_all(self, groups: Sequence[Group]) -> None:
        overlaps = [Counter(self.was_in[m.id] for m in group.members if m.id in self.was_in) for group in groups]
        heirs = self._heirs(groups, overlaps)
        for number in sorted(range(len(groups)), key=lambda number: _first(groups[number])):
            self._place(groups[number], overlaps[number], heirs.get(number))

    def _heirs(self, groups: Sequence[Group], overlaps: Sequence[Counter[str]]) -> dict[int, str]:
        """The open id that each group inherits. Each goes to the group that has the most of its members."""
        claims = sorted(
            (-shared, not self.findings[name].seen, name, _first(groups[number]), number)
            for number, overlap in enumerate(overlaps)
            for name, shared in overlap.items()
            if not self.findings[name].pinned
        )
        heirs: dict[int, str] = {}
        given: set[str] = set()
        for _, _, name, _, number in claims:
            if number not in heirs and name not in given:
                heirs[number] = name
                given.add(name)
        return heirs

    def _place(self, group: Group, overlap: Counter[str], heir: str | None) -> None:
        pinned = [name for name in overlap if self.findings[name].pinned]
        claims = [name for name in pinned if 2 * overlap[name] >= min(len(group.members), len(self.previous[name]))]
        free = [member for member in group.members if self.was_in.get(member.id) not in pinned]
        claimant = max(claims, key=lambda name: (overlap[name], name), default=None)
        # A wrong merge must not bury a larger finding that the user has been shown.
        if claimant and not (heir and self.findings[heir].seen and overlap[heir] > overlap[claimant]):
            self.add(claimant, group.title, free)
        elif heir:
            self.add(heir, group.title, free)
        else:
            parent = max(overlap, key=lambda name: (overlap[name], name), default="")
            split_off = 2 * overlap[parent] >= len(group.members)
            self.add(self.new_id(str(_first(group))), group.title, free, parent=parent if split_off else "")

    def add(self, name: str, title: str, members: Sequence[Member], key: str = "", parent: str = "") -> None:
        cluster = self.clusters.setdefault(name, Cluster(name, key, title, {}, parent))
        if not cluster.title:
            cluster = self.clusters[name] = Cluster(name, key, title, cluster.members, parent)
        cluster.members.update((member.id, member.sentence) for member in members)

    def new_id(self, seed: str) -> str:
        return next(name for name in _candidates(seed) if name not in self.findings and name not in self.clusters)

    def merged(self) -> dict[str, str]:
        """Where most members went, for each id that no group inherited."""
        now_in = {turn: name for name, cluster in self.clusters.items() for turn in cluster.members}
        merged = {}
        for name, members in self.previous.items():
            went = Counter(now_in[member.id] for member in members if member.id in now_in)
            if went and name not in self.clusters:
                merged[name] = max(went, key=lambda other: (went[other], other))
        return merged


def _first(group: Group) -> int:
    return min(member.id for member in group.members)
