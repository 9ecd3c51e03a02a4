"""Groups the signals that have no words, by their key."""

from collections.abc import Iterable, Sequence

from sminerd.cluster.stumbles import stumbles_of
from sminerd.detect.hook_block import masked
from sminerd.model.cases import Evidence, Occurrence
from sminerd.model.signals import Group, Member, SignalKind

_TITLES = {
    SignalKind.INTERRUPT: "You keep stopping `{}`",
    SignalKind.HOOK_BLOCK: "The agent keeps running into the hook `{}`",
    SignalKind.FAILURE_LOOP: "The agent keeps retrying `{}` after it has failed",
    SignalKind.MANUAL_FIXUP: "You keep fixing `{}` by hand after the agent writes it",
}


def group_by_key(occurrences: Iterable[Occurrence]) -> dict[str, Group]:
    """By `<kind>:<key>`."""
    by_key: dict[tuple[SignalKind, str], list[Evidence]] = {}
    for occurrence in occurrences:
        if occurrence.key:
            by_key.setdefault((occurrence.evidence.kind, occurrence.key), []).append(occurrence.evidence)
    groups: dict[str, Group] = {}
    for (kind, key), found in by_key.items():
        if kind is SignalKind.STUMBLE:
            groups |= {f"{kind}:{own_key}": _group(title, own) for own_key, title, own in stumbles_of(key, found)}
            continue
        title = _TITLES[kind].format(key.replace("`", ""))
        rules = _rules_of_a_hook(found) if kind is SignalKind.HOOK_BLOCK else {}
        if not rules:
            groups[f"{kind}:{key}"] = _group(title, found)
        # The oldest rule keeps the plain key, and so its finding's id, when a second rule turns up.
        for number, (reason, same) in enumerate(rules.items()):
            groups[f"{kind}:{key} {reason}" if number else f"{kind}:{key}"] = _group(f"{title}: {reason}", same)
    return groups


def _rules_of_a_hook(blocks: Sequence[Evidence]) -> dict[str, list[Evidence]]:
    """The blocks by their reason, oldest first, if one script enforces several rules: two or more reasons recur."""
    by_reason: dict[str, list[Evidence]] = {}
    for block in sorted(blocks, key=lambda one: (one.time, one.turn)):
        by_reason.setdefault(masked(block.excerpt), []).append(block)
    return by_reason if sum(len(same) > 1 for same in by_reason.values()) > 1 else {}


def _group(title: str, evidence: Iterable[Evidence]) -> Group:
    return Group(title, tuple(Member(one.turn, "") for one in evidence))
