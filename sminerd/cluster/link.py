"""Average linkage that a veto can stop."""

import heapq
from collections.abc import Sequence
from itertools import product

from sminerd.cluster.embed import Space
from sminerd.language.claims import Claim
from sminerd.language.compare import conflict

_SAMPLE = 5  # wordings that stand for a cluster, which bounds the cost of the veto
_VETO_SHARE = 0.25  # of the pairs between two clusters, so that one misread sentence can't keep them apart


def link(claims: Sequence[Claim], space: Space, threshold: float) -> list[list[int]]:
    """Clusters, as places in `claims`. The closest two join first, for as long as they are close on average."""
    clusters = {place: [place] for place in range(len(claims))}
    home = list(clusters)
    queue = [(-score, a, b) for a, b in space.neighbours() if (score := space.dot(a, b)) >= threshold]
    heapq.heapify(queue)
    tried = set()
    while queue:
        _, a, b = heapq.heappop(queue)
        small, large = sorted((home[a], home[b]), key=lambda number: (len(clusters[number]), number))
        attempt = (small, len(clusters[small]), large, len(clusters[large]))
        if small == large or attempt in tried:
            continue
        score = space.dot(small, large) / (len(clusters[small]) * len(clusters[large]))
        if queue and threshold <= score < -queue[0][0]:  # the clusters have grown since, and it is no longer their turn
            heapq.heappush(queue, (-score, a, b))
        elif score < threshold or _is_vetoed(_sample(clusters[small], claims), _sample(clusters[large], claims)):
            tried.add(attempt)
        else:
            space.add(large, small)
            for place in clusters[small]:
                home[place] = large
            clusters[large] += clusters.pop(small)
    return list(clusters.values())


def _sample(cluster: Sequence[int], claims: Sequence[Claim]) -> list[Claim]:
    return [claims[place] for place in cluster[:: -(-len(cluster) // _SAMPLE)]]


def _is_vetoed(first: Sequence[Claim], second: Sequence[Claim]) -> bool:
    return sum(conflict(a, b) for a, b in product(first, second)) >= _VETO_SHARE * len(first) * len(second)
