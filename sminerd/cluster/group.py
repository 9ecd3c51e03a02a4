"""Grouping lasting statements by the rule that they state."""

from collections.abc import Sequence

from sminerd.cluster.embed import Embedder
from sminerd.model.signals import Group, Member, Statement
from sminerd.text.compare import Relation, relation
from sminerd.text.phrasing import as_instruction


def group(statements: Sequence[Statement], embedder: Embedder, threshold: float | None = None) -> list[Group]:
    groups: dict[str, list[Member]] = {}
    for said in sorted(statements, key=lambda said: (said.time, said.message.text)):
        if said.judgement.is_lasting if said.lasting is None else said.lasting:
            text = said.rule or said.message.text
            leader = next((other for other in groups if same_rule(text, other, embedder, threshold)), text)
            groups.setdefault(leader, []).append(Member(said.id, said.message.text))
    return [Group(as_instruction(leader), tuple(members)) for leader, members in groups.items()]


def same_rule(a: str, b: str, embedder: Embedder, threshold: float | None = None) -> bool:
    return relation(a, b) is Relation.SAME
