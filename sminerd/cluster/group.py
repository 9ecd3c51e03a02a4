"""Grouping messages by the rule that they state. docs/internals/findings.md has the whole picture."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from sminerd.cluster.embed import Embedder
from sminerd.cluster.gate import chance
from sminerd.cluster.link import link
from sminerd.cluster.passages import Passage
from sminerd.cluster.readings import age, read_all
from sminerd.cluster.titles import title
from sminerd.language.claims import claim
from sminerd.language.compare import vector
from sminerd.language.rules import stands_alone
from sminerd.language.terms import listed_terms
from sminerd.model.lists import most
from sminerd.model.signals import Group, Member, Statement

_QUIET = 0.95  # the length of a quiet request's vector: most are tasks, so they must be closer than corrections
_LEANING = 0.1  # the least median chance of lasting guidance, so that one sure message doesn't carry two tasks


def group(statements: Sequence[Statement], embedder: Embedder, threshold: float | None = None) -> list[Group]:
    """The rules among all of a user's typed messages, the most often stated first. The input's order doesn't matter."""
    found = [passage for reading in read_all(statements) for passage in reading.passages]
    return rules_among(clusters_of(found, embedder, threshold))


def rules_among(clusters: Iterable[Sequence[Passage]], beside: Sequence[Group] = ()) -> list[Group]:
    """`beside` are groups that stay as they are, and share messages with these clusters."""
    one_each = map(_one_of_each_message, clusters)
    groups = [*(_group(cluster) for cluster in one_each if _is_rule(cluster)), *beside]
    largest_first = sorted(groups, key=lambda one: (-len(one.members), not one.standing, one.title))
    return [one for one in _without_twins(largest_first) if not any(one is other for other in beside)]


def same_rule(a: str, b: str, embedder: Embedder, threshold: float | None = None) -> bool:
    """Whether clustering would join two rules, were they all that was ever said."""
    claims = [claim(a), claim(b)]
    space = embedder.embed([a, b], [vector(one) for one in claims])
    return len(next(link(2, claims.__getitem__, space, embedder.threshold if threshold is None else threshold))) == 2


def clusters_of(found: Iterable[Passage], embedder: Embedder, threshold: float | None) -> list[tuple[Passage, ...]]:
    """`found` are oldest first. Every passage is in one cluster, most of them alone."""
    copies = _by_claim(found)
    space = embedder.embed(
        [same[0].swap or same[0].text for same in copies],
        (vector(same[0].claim, 1.0 if any(map(_is_firm, same)) else _QUIET) for same in copies),
    )
    least = embedder.threshold if threshold is None else threshold
    linked = link(len(copies), lambda place: copies[place][0].claim, space, least)
    return [tuple(passage for place in places for passage in copies[place]) for places in linked]


def _by_claim(found: Iterable[Passage]) -> list[tuple[Passage, ...]]:
    """The passages that claim just the same. Like is next to like, which is where the index looks."""
    copies: defaultdict[bytes, list[Passage]] = defaultdict(list)
    for passage in sorted(found, key=lambda passage: not passage.standing):
        copies[passage.packed].append(passage)
    return sorted(map(tuple, copies.values()), key=lambda same: "\0".join(sorted(same[0].claim.terms)))


def _one_of_each_message(cluster: Sequence[Passage]) -> list[Passage]:
    """Oldest first."""
    one_each = {passage.said.id: passage for passage in sorted(cluster, key=lambda passage: passage.standing)}
    return sorted(one_each.values(), key=lambda passage: age(passage.said))


def _is_firm(passage: Passage) -> bool:
    """Whether it is known to be more than a task: it corrects the agent, or the person has said that it lasts."""
    return passage.said.judgement.is_pushback or bool(passage.swap or passage.standing or passage.said.lasting)


def _is_rule(cluster: Sequence[Passage]) -> bool:
    if any(one.standing or one.said.lasting for one in cluster):
        return True
    if len(cluster) == 1:
        return cluster[0].said.kind is not None and cluster[0].said.judgement.is_lasting
    counts = Counter(term for one in cluster for term in one.claim.terms)
    shared = {term for term, count in counts.items() if 2 * count > len(cluster)}
    is_corrected = most(map(_is_firm, cluster))
    if len(shared) == 1 and (not is_corrected or shared <= listed_terms("common")):
        return _is_about_one_word(cluster, shared)
    if is_corrected:
        return True
    leaning = median(chance(one.text, one.said.judgement) for one in cluster)
    return leaning >= _LEANING and len({one.said.session for one in cluster}) > 1


def _is_about_one_word(cluster: Sequence[Passage], shared: set[str]) -> bool:
    """One shared word is chance, unless it is all that they say ("does it need tests?") or what they all ban."""
    if all(shared <= one.claim.rejected for one in cluster):
        return True
    is_all = all(set(one.claim.terms) <= shared | listed_terms("light") for one in cluster)
    return is_all and most(one.said.judgement.is_lasting or _is_firm(one) for one in cluster)


def _group(cluster: Sequence[Passage]) -> Group:
    members = tuple(Member(one.said.id, one.text) for one in cluster)
    return Group(title(cluster), members, standing=any(one.standing for one in cluster))


def _without_twins(largest_first: Iterable[Group]) -> Iterator[Group]:
    """What else the same messages go on to say is a second group only if it is a rule by itself."""
    holders: defaultdict[int, list[int]] = defaultdict(list)
    for number, found in enumerate(largest_first):
        shared = Counter(other for member in found.members for other in holders[member.id])
        if 2 * max(shared.values(), default=0) <= len(found.members) or found.standing or stands_alone(found.title):
            for member in found.members:
                holders[member.id].append(number)
            yield found
