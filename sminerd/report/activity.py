"""The report's tallies: how often each hook fired, and where the friction is."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sminerd.model.cases import Occurrence
from sminerd.model.findings import Finding
from sminerd.model.signals import HookBlock
from sminerd.model.views import Friction, Guardrail

_EXAMPLES = 3


def guardrails(blocks: Iterable[tuple[HookBlock, str]], findings: Mapping[str, Finding]) -> tuple[Guardrail, ...]:
    """One row for each hook, whichever tools it stopped. The blocks come with their timestamps, oldest first."""
    fired = list(blocks)
    counts = Counter(_parts(block.hook).identity for block, _ in fired)
    by_hook: dict[tuple[str, str], list[tuple[HookBlock, str]]] = {}
    for block, timestamp in fired:
        event, name = identity = _parts(block.hook).identity
        # A hook that names no script is known by its reason, which some word afresh every time.
        is_one_off = " " in name and not block.guard and counts[identity] == 1
        by_hook.setdefault((event, "") if is_one_off else identity, []).append((block, timestamp))
    rails = (_row(name, same, findings) for (_, name), same in by_hook.items())
    return tuple(sorted(rails, key=lambda rail: (-rail.count, rail.hook)))


class _HookName(NamedTuple):
    event: str
    tool: str
    name: str  # its script, or else its reason; empty if it gave neither

    @property
    def identity(self) -> tuple[str, str]:
        return self.event, self.name


def _parts(hook: str) -> _HookName:
    """`hook` is as in `PreToolUse:Edit no-lockfiles.sh`."""
    moment, _, name = hook.partition(" ")
    event, _, tool = moment.partition(":")
    return _HookName(event, tool, name)


def _row(name: str, fired: Sequence[tuple[HookBlock, str]], findings: Mapping[str, Finding]) -> Guardrail:
    last, timestamp = fired[-1]
    tools = "|".join(sorted({_parts(block.hook).tool for block, _ in fired} - {""}))
    moment = f"{_parts(last.hook).event}:{tools}".rstrip(":")
    workarounds = [str(block.workaround) for block, _ in fired if block.workaround]
    resent = sum(block.resent for block, _ in fired)
    record = findings[last.guard].record if last.guard in findings else None
    return Guardrail(
        hook=last.hook if len(fired) == 1 and _parts(last.hook).name else f"{moment} {name or '(unnamed)'}",
        count=len(fired),
        saves=len(fired) - len(workarounds) - resent,
        bypassed=len(workarounds),
        last_seen=timestamp,
        workarounds=tuple(workarounds[-_EXAMPLES:]),
        finding=last.guard or None,
        should_undo=bool(record and record.should_undo),
        resent=resent,
    )


def friction(occurrences: Iterable[Occurrence]) -> tuple[Friction, ...]:
    counts = Counter(
        (occurrence.evidence.scene.repo, occurrence.evidence.kind)
        for occurrence in occurrences
        if occurrence.evidence.confirmed or occurrence.findings
    )
    return tuple(Friction(repo, kind, count) for (repo, kind), count in counts.most_common())
