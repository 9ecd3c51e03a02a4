"""Agglomerative clustering that a veto can stop."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from sminerd.cluster.embed import Embedder
from sminerd.cluster.passages import Passage, vetoed
from sminerd.cluster.rarity import Rarity
from sminerd.model.signals import Statement

SAMPLE = 5  # statements that stand for a cluster, which bounds the cost of comparing two
# These are shares of the distance that the threshold allows, so that they suit any embedder.
RULE_SLACK = 0.3  # a classifier's rules are all guidance and wordier than quotes, so less overlap means more
QUIET_SLACK = -0.3  # with neither pushback nor a verdict, a statement may well be a task, and must be closer
SETTLED = 3  # copies of a classifier's rule
VETO_SHARE = 0.25  # of the pairs between two clusters, so that one misread sentence can't keep them apart

Wordings = Sequence[Passage]  # of one statement, the likeliest first


def link(
    seeds: Sequence[Sequence[Wordings]], embedder: Embedder, rarity: Rarity, threshold: float
) -> list[list[Passage]]:
    """Clusters, with the passage by which each statement belongs. A seed is statements known to belong together.

    Two statements are as close as their closest passages, and the closest pairs are tried first. Their clusters join
    if they are close on average, so that no chain of near misses forms, and if their words don't conflict.
    """
    nodes = [wordings for seed in seeds for wordings in seed]
    clusters: dict[int, list[int]] = {}
    home: list[int] = []
    for number, seed in enumerate(seeds):
        clusters[number] = list(range(len(home), len(home) + len(seed)))
        home += [number] * len(seed)
    samples = {number: _sample(members, nodes) for number, members in clusters.items()}
    pairs = _Pairs({node: nodes[node] for sample in samples.values() for node in sample}, embedder, rarity, threshold)

    refused = set()
    for a, b in pairs.closest_first():
        small, large = sorted((home[a], home[b]), key=lambda number: len(clusters[number]))
        attempt = (small, len(clusters[small]), large, len(clusters[large]))
        if small == large or attempt in refused:
            continue
        if not pairs.belong(samples[small], samples[large]):
            refused.add(attempt)
            continue
        for node in clusters[small]:
            home[node] = large
        clusters[large] += clusters.pop(small)
        samples[large] = _sample(samples[large] + samples.pop(small), nodes)
    return [
        [pairs.typical(node, samples[number]) or nodes[node][0] for node in members]
        for number, members in clusters.items()
    ]


class _Pairs:
    """Comparisons between statements, by their numbers."""

    def __init__(self, nodes: dict[int, Wordings], embedder: Embedder, rarity: Rarity, threshold: float) -> None:
        self._threshold = threshold
        owned = [(passage, node) for node, wordings in nodes.items() for passage in wordings]
        owned.sort(key=lambda pair: sorted(pair[0].claim.terms))  # like next to like, where the index looks
        self._passages = [passage for passage, _ in owned]
        rules = Counter(passage.said.rule for passage in self._passages)
        self._slack = [_slack(passage.said, rules) for passage in self._passages]
        self._owners = [node for _, node in owned]
        place = {passage: at for at, passage in enumerate(self._passages)}
        self._places = {node: [place[passage] for passage in wordings] for node, wordings in nodes.items()}
        self._space = embedder.embed([p.text for p in self._passages], [rarity.vector(p.claim) for p in self._passages])
        self._closest = lru_cache(maxsize=1 << 14)(self._find_closest)

    def closest_first(self) -> list[tuple[int, int]]:
        owners = self._owners
        edges = (
            (-self._similarity(a, b), owners[a], owners[b])
            for a, b in self._space.neighbours()
            if owners[a] != owners[b]
        )
        return list(dict.fromkeys((a, b) for _, a, b in sorted(edge for edge in edges if -edge[0] >= self._threshold)))

    def belong(self, first: list[int], second: list[int]) -> bool:
        count = len(first) * len(second)
        vetoes, margin = 0, 0.0
        for pair in product(first, second):
            similarity, a, b = self._closest(*pair)
            vetoes += vetoed(self._passages[a], self._passages[b])
            if vetoes >= VETO_SHARE * count:
                return False
            slack = max(min(self._slack[a], self._slack[b]), 0.0)  # paraphrases scatter, so it counts again on average
            margin += similarity - self._threshold + slack * (1 - self._threshold)
        return margin >= 0

    def typical(self, node: int, sample: list[int]) -> Passage | None:
        """The statement's passage that is closest to the rest of its cluster, where there is a choice."""
        if len(self._places.get(node, ())) < 2:
            return None
        others = [self._places[other] for other in sample if other != node]

        def closeness(place: int) -> float:
            return round(sum(max(self._space.similarity(place, at) for at in other) for other in others), 6)

        return self._passages[max(self._places[node], key=closeness)]

    def _similarity(self, a: int, b: int) -> float:
        return self._space.similarity(a, b) + min(self._slack[a], self._slack[b]) * (1 - self._threshold)

    def _find_closest(self, a: int, b: int) -> tuple[float, int, int]:
        pairs = ((self._similarity(x, y), x, y) for x in self._places[a] for y in self._places[b])
        return max(pairs, key=lambda pair: round(pair[0], 6))


def _slack(said: Statement, rules: Counter[str]) -> float:
    if said.rule:
        # A classifier that keeps to one wording would not have chosen another for the same rule.
        return RULE_SLACK if rules[said.rule] < SETTLED else 0.0
    return 0.0 if said.lasting or said.judgement.is_pushback else QUIET_SLACK


def _sample(members: list[int], nodes: Sequence[Wordings]) -> list[int]:
    """Distinct wordings only, so that many vague statements can't hide the one that names an object."""
    distinct = list({tuple(passage.claim for passage in nodes[node]): node for node in members}.values())
    if len(distinct) <= SAMPLE:
        return distinct
    return [distinct[at * (len(distinct) - 1) // (SAMPLE - 1)] for at in range(SAMPLE)]
