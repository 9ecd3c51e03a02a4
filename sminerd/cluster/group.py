"""Grouping lasting statements by the rule that they state. docs/clustering.md has the whole picture."""

from collections.abc import Sequence

from msgspec.structs import replace

from sminerd.cluster.borrowing import with_borrowed_rules
from sminerd.cluster.embed import BUILTIN, Embedder
from sminerd.cluster.link import link
from sminerd.cluster.passages import SHORT, Passage, Reading
from sminerd.cluster.rarity import Rarity
from sminerd.cluster.routines import routines
from sminerd.cluster.stated import lasting_part, stated
from sminerd.cluster.swaps import join_by_swap
from sminerd.cluster.templates import scripted, templates
from sminerd.cluster.titles import quotes, template_title, title
from sminerd.language.claims import claim
from sminerd.language.compare import conflict, similarity
from sminerd.language.sentences import sentences
from sminerd.model.signals import Group, Member, Statement


def group(statements: Sequence[Statement], embedder: Embedder, threshold: float | None = None) -> list[Group]:
    """The rules among all of a user's typed messages, the most often stated first. The input's order doesn't matter."""
    ordered = sorted(statements, key=lambda said: (said.time, said.session, said.message.text))
    if threshold is None:
        threshold = embedder.threshold
    if any(said.rule for said in ordered):
        by_words = _groups([replace(said, rule="") for said in ordered], BUILTIN, BUILTIN.threshold)
        ordered = with_borrowed_rules(ordered, by_words)
    return _groups(ordered, embedder, threshold)


def _groups(ordered: Sequence[Statement], embedder: Embedder, threshold: float) -> list[Group]:
    by_script = scripted(ordered)
    readings = {said.id: Reading(said) for said in ordered if said.id not in by_script}
    rarity = Rarity(readings.values())
    left = [reading for reading in readings.values() if reading.said.lasting is not False]

    pasted = templates([reading for reading in left if not reading.said.rule], rarity)
    groups = [_group(template_title(found.fixed), found.fixed) for found in pasted if found.is_guidance]
    copies = {part.said.id for found in pasted for part in found.fixed if found.is_guidance or not part.said.lasting}
    left = [reading for reading in left if reading.said.id not in copies]

    for cluster in _rules(left, embedder, rarity, threshold):
        members = quotes(cluster, readings)
        groups.append(_group(title(members, rarity), members))
    return sorted(groups, key=lambda found: (-len(found.members), found.title))


def same_rule(a: str, b: str, embedder: Embedder, threshold: float | None = None) -> bool:
    """Whether clustering's similarity and veto would join two rules, with no history to go by."""
    first, second, rarity = claim(a), claim(b), Rarity()
    score = embedder.embed([a, b], [rarity.vector(first), rarity.vector(second)]).similarity(0, 1)
    return score >= (embedder.threshold if threshold is None else threshold) and not conflict(first, second)


def _rules(readings: Sequence[Reading], embedder: Embedder, rarity: Rarity, threshold: float) -> list[list[Passage]]:
    found = routines([reading for reading in readings if not reading.said.rule], rarity)
    in_routine = {step.said.id for steps in found for step in steps}
    # A correction is about one thing, so all of its passages speak for it. Other messages hold tasks as well.
    wordings = {r.said.id: stated(r) for r in readings if r.said.judgement.is_pushback or r.said.id not in in_routine}
    seeds = [[[step, *wordings.pop(step.said.id, ())] for step in steps] for steps in found]
    seeds += [[passages] for passages in wordings.values() if passages]
    clusters = map(lasting_part, join_by_swap(link(seeds, embedder, rarity, threshold)))
    return [cluster for cluster in clusters if len(cluster) > 1 or (cluster and cluster[0].said.kind)]


def _group(name: str, members: Sequence[Passage]) -> Group:
    oldest_first = sorted(members, key=lambda passage: (passage.said.time, passage.said.session))
    return Group(name, tuple(Member(passage.said.id, _quote(passage)) for passage in oldest_first))


def _quote(passage: Passage) -> str:
    """A classifier's rule is not the person's words: the nearest of their sentences stands for it."""
    if not passage.said.rule:
        return passage.text
    text = passage.said.message.text
    if len(text) <= SHORT:
        return text
    return max(sentences(text), key=lambda sentence: similarity(sentence, passage.text), default=text)
