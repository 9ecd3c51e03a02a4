"""Gives groups their stable ids.

A group is matched to the finding that its members were in before. Members are turns, whose ids never change, so the
match holds across a change of embedder, threshold or judge, and when a language model takes over the grouping.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from hashlib import blake2b
from itertools import count

from msgspec.structs import replace

from sminerd.model.findings import Cluster, Finding, Grouping
from sminerd.model.signals import Group, Member


def candidate_ids(seed: str) -> Iterator[str]:
    """Ids made from the content, so that two clean runs agree."""
    for attempt in count():
        yield blake2b(f"{seed} {attempt}".encode(), digest_size=4).hexdigest()


def identify(
    groups: Sequence[Group],
    keyed: Mapping[str, Group],
    findings: Mapping[str, Finding],
    previous: Mapping[str, Sequence[Member]],
    retracted: Collection[int],
    taken: Collection[str] = (),
) -> Grouping:
    """`previous` has each finding's earlier members. `retracted` are turns that the user labelled not lasting.

    `taken` are the ids of other findings, which these groups have nothing to do with.
    """
    matcher = _Matcher(findings, previous, retracted, taken)
    matcher.place_all(sorted(groups, key=lambda group: (_first(group), group.title)))
    known_keys = {finding.key: finding.merged_into or finding.id for finding in findings.values() if finding.key}
    for key, group in sorted(keyed.items()):
        matcher.add(known_keys.get(key) or matcher.new_id(key), group, group.members, key=key)
    return Grouping([cluster for cluster in matcher.clusters.values() if cluster.members], matcher.merged())


class _Matcher:
    def __init__(
        self,
        findings: Mapping[str, Finding],
        previous: Mapping[str, Sequence[Member]],
        retracted: Collection[int],
        taken: Collection[str],
    ) -> None:
        self.findings = findings
        self.taken = {*findings, *taken}
        self.previous = {
            name: held for name, held in previous.items() if findings[name].joined or not findings[name].key
        }
        self.clusters: dict[str, Cluster] = {}
        # Evidence never leaves a finding that the user decided on, so a dismissed rule can't return under a new id.
        for name, members in self.previous.items():
            if (finding := findings[name]).pinned:
                kept = [member for member in members if member.id not in retracted]
                self.add(name, Group(finding.title, (), finding.standing), kept, key=finding.key)

    def place_all(self, groups: Sequence[Group]) -> None:
        origins = self._origins(groups)
        heirs = self._heirs([Counter(origin.values()) for origin in origins])
        for number, group in enumerate(groups):
            self._place(group, origins[number], heirs.get(number))

    def _origins(self, groups: Sequence[Group]) -> list[dict[int, str]]:
        """For each group, the finding that each of its members was in.

        A message that states two rules is in two groups, and its sentences tell which of them was which finding.
        """
        earlier: dict[int, dict[str, str]] = {}
        for name, members in self.previous.items():
            for member in members:
                earlier.setdefault(member.id, {})[name] = member.sentence
        now: dict[int, dict[int, str]] = {}
        for number, group in enumerate(groups):
            for member in group.members:
                now.setdefault(member.id, {})[number] = member.sentence
        origins: list[dict[int, str]] = [{} for _ in groups]
        for turn in now.keys() & earlier.keys():
            for number, name in self._paired(now[turn], earlier[turn]).items():
                origins[number][turn] = name
        return origins

    def _paired(self, now: Mapping[int, str], earlier: Mapping[str, str]) -> dict[int, str]:
        """One message's groups with its findings, the most alike sentences first."""
        pairs = [(number, name) for number in now for name in sorted(earlier)]
        if len(pairs) > 1:
            pairs.sort(key=lambda pair: -SequenceMatcher(None, now[pair[0]], earlier[pair[1]]).ratio())
        paired: dict[int, str] = {}
        for number, name in pairs:
            # The user may have merged two findings that share this message.
            if number not in paired and (name not in paired.values() or self.findings[name].joined):
                paired[number] = name
        return paired

    def _heirs(self, overlaps: Sequence[Counter[str]]) -> dict[int, str]:
        """The open id that each group inherits. Each goes to the group that has the most of its members."""
        claims = sorted(
            (-shared, not self.findings[name].seen, name, number)
            for number, overlap in enumerate(overlaps)
            for name, shared in overlap.items()
            if not self.findings[name].pinned
        )
        heirs: dict[int, str] = {}
        given: set[str] = set()
        for _, _, name, number in claims:
            if number not in heirs and name not in given:
                heirs[number] = name
                given.add(name)
        return heirs

    def _place(self, group: Group, origin: Mapping[int, str], heir: str | None) -> None:
        overlap = Counter(origin.values())
        pinned = [name for name in overlap if self.findings[name].pinned]
        claims = [name for name in pinned if 2 * overlap[name] >= min(len(group.members), len(self.previous[name]))]
        free = [member for member in group.members if origin.get(member.id) not in pinned]
        claimant = max(claims, key=lambda name: (overlap[name], name), default=None)
        # A wrong merge must not bury a larger finding that the user has been shown.
        if claimant and not (heir and self.findings[heir].seen and overlap[heir] > overlap[claimant]):
            self.add(claimant, group, free)
        elif heir:
            self.add(heir, group, free)
        else:
            parent = max(overlap, key=lambda name: (overlap[name], name), default="")
            split_off = 2 * overlap[parent] >= len(group.members)
            self.add(self.new_id(str(_first(group))), group, free, parent=parent if split_off else "")

    def add(self, name: str, group: Group, members: Sequence[Member], key: str = "", parent: str = "") -> None:
        cluster = self.clusters.get(name) or Cluster(name, key, "", {}, parent)
        cluster.members.update((member.id, member.sentence) for member in members)
        title, standing = cluster.title or group.title, cluster.standing or group.standing
        self.clusters[name] = replace(
            cluster, title=title, standing=standing, by_model=cluster.by_model or group.by_model
        )

    def new_id(self, seed: str) -> str:
        return next(name for name in candidate_ids(seed) if name not in self.taken and name not in self.clusters)

    def merged(self) -> dict[str, str]:
        """Where most members went, for each id that no group inherited."""
        now_in: dict[int, list[str]] = {}
        for name, cluster in self.clusters.items():
            for turn in cluster.members:
                now_in.setdefault(turn, []).append(name)
        merged = {}
        for name, members in self.previous.items():
            went = Counter(other for member in members for other in now_in.get(member.id, ()))
            if went and name not in self.clusters:
                merged[name] = max(went, key=lambda other: (went[other], other))
        return merged


def _first(group: Group) -> int:
    return min(member.id for member in group.members)
