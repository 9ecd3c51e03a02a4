"""Groups the signals that have no words, by their key."""

from collections.abc import Iterable

from sminerd.model.cases import Occurrence
from sminerd.model.signals import Group, Member, SignalKind

_TITLES = {
    SignalKind.INTERRUPT: "You keep stopping `{}`",
    SignalKind.HOOK_BLOCK: "Claude keeps running into the hook `{}`",
    SignalKind.FAILURE_LOOP: "Claude keeps retrying `{}` after it has failed",
    SignalKind.MANUAL_FIXUP: "You keep fixing `{}` by hand after Claude writes it",
}


def group_by_key(occurrences: Iterable[Occurrence]) -> dict[str, Group]:
    """By `<kind>:<key>`."""
    members: dict[tuple[SignalKind, str], list[Member]] = {}
    for occurrence in occurrences:
        if occurrence.key:
            members.setdefault((occurrence.evidence.kind, occurrence.key), []).append(
                Member(occurrence.evidence.turn, "")
            )
    return {
        f"{kind}:{key}": Group(_TITLES[kind].format(key.replace("`", "")), tuple(found))
        for (kind, key), found in members.items()
    }
