"""Average linkage that a veto can stop."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from sminerd.cluster.embed import Space
from sminerd.language.claims import Claim
from sminerd.language.compare import conflict

_SAMPLE = 5  # wordings that stand for a cluster, which bounds the cost of the veto
_VETO_SHARE = 0.25  # of the pairs between two clusters, so that one misread sentence can't keep them apart


def link(size: int, claim_at: Callable[[int], Claim], space: Space, threshold: float) -> Iterator[list[int]]:
    """Clusters, as places in `space`. The closest two join first, for as long as they are close on average."""
    home = list(range(size))  # for each place, that of the one whose vector is its cluster's sum
    grown: dict[int, list[int]] = {}  # most places stay alone, and get no list

    def members(place: int) -> list[int]:
        return grown.get(place) or [place]

    queue = [(-score, a, b) for a, b in space.neighbours() if (score := space.dot(a, b)) >= threshold]
    heapq.heapify(queue)
    tried = set()
    while queue:
        _, a, b = heapq.heappop(queue)
        small, large = sorted((home[a], home[b]), key=lambda place: (len(members(place)), place))
        few, many = members(small), members(large)
        attempt = (small, len(few), large, len(many))
        if small == large or attempt in tried:
            continue
        score = space.dot(small, large) / (len(few) * len(many))
        if queue and threshold <= score < -queue[0][0]:  # the clusters have grown since, and it is no longer their turn
            heapq.heappush(queue, (-score, a, b))
        elif score < threshold or _is_vetoed(_sample(few, claim_at), _sample(many, claim_at)):
            tried.add(attempt)
        else:
            space.add(large, small)
            for place in few:
                home[place] = large
            many += few
            grown[large] = many
            grown.pop(small, None)
    return (members(place) for place in range(size) if home[place] == place)


def _sample(cluster: Sequence[int], claim_at: Callable[[int], Claim]) -> list[Claim]:
    return [claim_at(place) for place in cluster[:: -(-len(cluster) // _SAMPLE)]]


def _is_vetoed(first: Sequence[Claim], second: Sequence[Claim]) -> bool:
    return sum(conflict(a, b) for a, b in product(first, second)) >= _VETO_SHARE * len(first) * len(second)
