"""Gathers what is known of a finding into the case that the remedy stage works on."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from sminerd.model.cases import Case, Evidence
from sminerd.model.findings import Finding, ModelWording
from sminerd.model.signals import Verdict
from sminerd.report.ranking import commonest_kind

_Opinion = TypeVar("_Opinion")


def make_case(finding: Finding, evidence: Sequence[Evidence], ruled: Mapping[int, Verdict]) -> Case:
    """The user's choice beats a fix from `distill`, which beats any earlier or imported wording."""
    draft = finding.draft if finding.draft and finding.draft.one_rule and not finding.fix else ModelWording(())
    said = [verdict for one in evidence if (verdict := ruled.get(one.turn)) and verdict.rule and not finding.fix]
    rule = draft.rule or _commonest(verdict.rule for verdict in said) or ""
    condition = draft.condition if draft.rule else _commonest(v.condition for v in said if v.rule == rule)
    return Case(
        id=finding.id,
        kind=commonest_kind(one.kind for one in evidence),
        title=draft.title or finding.title,
        evidence=tuple(evidence),
        key=finding.key.partition(":")[2],
        rule=finding.choice.rule or rule,
        condition="" if finding.choice.rule else condition or "",
        suggested=draft.remedy or _commonest(verdict.remedy for verdict in said),
        drafted=draft.guard,
        chosen=finding.choice.remedy,
        target=finding.choice.target,
        scope=finding.choice.scope,
        replace=bool(finding.choice.replace),
        repo=finding.added_for or "",
        standing=finding.standing,
        fix=finding.fix,
    )


def _commonest(opinions: Iterable[_Opinion]) -> _Opinion | None:
    return next((opinion for opinion, _ in Counter(opinions).most_common(1)), None)
