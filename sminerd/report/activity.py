"""The report's tallies: how often each hook fired, and where the friction is."""

from collections import Counter
from collections.abc import Iterable, Mapping

from sminerd.model.cases import Occurrence
from sminerd.model.findings import Finding
from sminerd.model.signals import HookBlock
from sminerd.model.views import Friction, Guardrail

_EXAMPLES = 3


def guardrails(blocks: Iterable[tuple[HookBlock, str]], findings: Mapping[str, Finding]) -> tuple[Guardrail, ...]:
    """The blocks come with their timestamps, oldest first."""
    by_hook: dict[str, list[tuple[HookBlock, str]]] = {}
    for block, timestamp in blocks:
        by_hook.setdefault(block.hook, []).append((block, timestamp))
    rails = []
    for hook, fired in by_hook.items():
        last, timestamp = fired[-1]
        workarounds = [str(block.workaround) for block, _ in fired if block.workaround]
        record = findings[last.guard].record if last.guard in findings else None
        rails.append(
            Guardrail(
                hook=hook,
                count=len(fired),
                saves=len(fired) - len(workarounds),
                bypassed=len(workarounds),
                last_seen=timestamp,
                workarounds=tuple(workarounds[-_EXAMPLES:]),
                finding=last.guard or None,
                should_undo=bool(record and record.should_undo),
            )
        )
    return tuple(sorted(rails, key=lambda rail: (-rail.count, rail.hook)))


def friction(occurrences: Iterable[Occurrence]) -> tuple[Friction, ...]:
    counts = Counter(
        (occurrence.evidence.scene.repo, occurrence.evidence.kind)
        for occurrence in occurrences
        if occurrence.evidence.confirmed or occurrence.findings
    )
    return tuple(Friction(repo, kind, count) for (repo, kind), count in counts.most_common())
