"""Joining corrections by what they made Claude do: `npm install` was rejected, and `pnpm add` took its place."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from sminerd.cluster.passages import Passage
from sminerd.language import lexicon
from sminerd.language.compare import opposed
from sminerd.language.tokens import tokens
from sminerd.model.signals import Statement
from sminerd.shell.names import head

# Claude runs these after any correction at all, to get its bearings.
_LOOKING = lexicon.words("looking")


class Swap(Struct, frozen=True, order=True):
    rejected: str
    replacement: str

    def named_in(self, text: str) -> bool:
        """Whether the text has a word that tells the two commands apart."""
        return not (set(self.rejected.split()) ^ set(self.replacement.split())).isdisjoint(tokens(text))


def swap_in(said: Statement) -> Swap | None:
    """The command that a correction rejected and the one that replaced it, if the two do one job."""
    if said.kind is None:
        return None
    before, after = said.message.action.command, said.message.next_action.command
    if not before or not after:
        return None
    swap = Swap(head(before), head(after))
    if swap.rejected == swap.replacement or not _LOOKING.isdisjoint(swap.replacement.split()):
        return None
    return swap if _do_one_job(swap) or _both_named(swap, said.message.text) else None


def _do_one_job(swap: Swap) -> bool:
    first, second = swap.rejected.split(), swap.replacement.split()
    if not first or not second or first[0] == second[0]:
        return False
    return any(job.intersection(first) and job.intersection(second) for job in _JOBS)


_JOBS = [frozenset(line) for line in lexicon.lines("jobs")]


def _both_named(swap: Swap, text: str) -> bool:
    first, second, words = set(swap.rejected.split()), set(swap.replacement.split()), tokens(text)
    return not (first - second).isdisjoint(words) and not (second - first).isdisjoint(words)


def shared_swap(cluster: Sequence[Passage]) -> Swap | None:
    """The swap that stands for a cluster: half of its members made it, or their words name it."""
    counts = Counter(swap for passage in cluster if (swap := swap_in(passage.said)))
    if not counts:
        return None
    swap = min(counts, key=lambda swap: (-counts[swap], swap))
    named = sum(swap.named_in(passage.text) for passage in cluster)
    return swap if 2 * max(counts[swap], named) >= len(cluster) else None


def join_by_swap(clusters: Sequence[list[Passage]]) -> list[list[Passage]]:
    """Clusters with the same swap become one, in the place of the first, unless their words are opposed."""
    joined: list[list[Passage]] = []
    by_swap: dict[Swap, list[Passage]] = {}
    for cluster in map(list, clusters):
        swap = shared_swap(cluster)
        first = by_swap.setdefault(swap, cluster) if swap else cluster
        if first is cluster or opposed(first[0].claim, cluster[0].claim):
            joined.append(cluster)
        else:
            first.extend(cluster)
    return joined
