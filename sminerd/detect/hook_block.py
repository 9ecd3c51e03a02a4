"""A hook block: one of the user's hooks rejected an action, so the agent didn't know a rule that is already enforced.

    Agent:  Edit package-lock.json
    Hook:   [no-lockfiles.sh]: Run npm install instead.

These are guardrail activity and no signal: a block that gives no reason, a block by one of sminer's own guards, and a
hook that only makes the agent think twice, and lets the very same call through the second time.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from sminerd.detect.window import Window
from sminerd.detect.workaround import went_through_unchanged, workaround
from sminerd.model.actions import NO_ACTION
from sminerd.model.guards import guard_of
from sminerd.model.signals import HookBlock, Signal, SignalKind
from sminerd.model.turns import Turn, TurnKind

_SAME_BLOCK_REACH = 6
_WORKAROUND_REACH = 60
# Quoted text (which the cut may have left open), paths, file names and anything with a digit.
_VARIABLE = re.compile(
    r"""(?<!\w)(?:"[^"]*(?:"|$)|'[^']*')(?!\w)|\S*[\\/]\S+|(?<![\w.-])[\w.-]+\.[a-z]{1,5}\b|\b[\w-]*\d[\w.-]*"""
)


def detect(window: Window) -> Iterator[Signal]:
    for index, block, call in _merged(window):
        if block.text and not guard_of(block) and not _was_resent(window, index, call):
            action = call.action if call else NO_ACTION
            yield Signal(block.id, SignalKind.HOOK_BLOCK, _key(block), block.text, action)


def blocks(window: Window) -> Iterator[HookBlock]:
    """Every block, with or without a reason."""
    for index, block, call in _merged(window):
        guard = guard_of(block) or ""
        resent = _was_resent(window, index, call)
        denied = call and block.name.startswith("PreToolUse") and not resent
        other_way = workaround(call, window.after(index, _WORKAROUND_REACH)) if call and denied else None
        hook = f"{block.name} sminer guard {guard}" if guard else _key(block)
        yield HookBlock(block.id, hook, guard, other_way.action if other_way else NO_ACTION, resent)


def unexplained_denials(window: Window) -> Iterator[int]:
    """The indexes of the blocks that stopped a call for good, and gave no reason."""
    for index, block, call in _merged(window):
        if block.name.startswith("PreToolUse") and not block.text and not _was_resent(window, index, call):
            yield index


def masked(reason: str) -> str:
    """What a hook says every time that it enforces one rule: `… is over … lines`."""
    return _VARIABLE.sub("…", reason.partition("\n")[0].strip())[:100]


def _was_resent(window: Window, index: int, call: Turn | None) -> bool:
    return call is not None and went_through_unchanged(call, window.after(index, _WORKAROUND_REACH))


def _merged(window: Window) -> Iterator[tuple[int, Turn, Turn | None]]:
    """Each block once, though Claude Code can write it on two lines that each tell part of it."""
    for index in window.owned(TurnKind.BLOCK):
        block = window.turns[index]
        if any(_same_block(earlier, block) for earlier in window.before(index, _SAME_BLOCK_REACH)):
            continue
        for later in window.after(index, _SAME_BLOCK_REACH):
            if _same_block(block, later):
                block = replace(block, text=block.text or later.text, detail=block.detail or later.detail)
                break
        call = window.call_of(index)
        yield index, replace(block, name=f"{block.name}:{call.name}") if call and ":" not in block.name else block, call


def _same_block(first: Turn, second: Turn) -> bool:
    if first.kind is not TurnKind.BLOCK or second.kind is not TurnKind.BLOCK or not second.ref:
        return False
    if not first.ref:  # a Stop hook's feedback line, then its attachment
        return first.name == second.name and first.text == second.text
    other_script = first.detail and second.detail and first.detail != second.detail
    return first.ref == second.ref and not other_script


def _key(block: Turn) -> str:
    """The event and tool, then the script or else the reason. Some blocks give neither."""
    return f"{block.name} {block.detail or masked(block.text)}".strip()
