"""A hook block: one of the user's hooks rejected an action, so Claude didn't know a rule that is already enforced.

    Claude: Edit package-lock.json
    Hook:   [no-lockfiles.sh]: Run npm install instead.

A block that gives no reason, and a block by one of sminer's own guards, is guardrail activity and no signal.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from sminerd.detect.window import Window
from sminerd.detect.workaround import workaround
from sminerd.model.actions import NO_ACTION
from sminerd.model.guards import guard_of
from sminerd.model.signals import HookBlock, Signal, SignalKind
from sminerd.model.turns import Turn, TurnKind
from sminerd.shell import names

_SAME_BLOCK_REACH = 6
_WORKAROUND_REACH = 60
# Quoted text (which the cut may have left open), paths, file names and anything with a digit.
_VARIABLE = re.compile(
    r"""(?<!\w)(?:"[^"]*(?:"|$)|'[^']*')(?!\w)|\S*[\\/]\S+|(?<![\w.-])[\w.-]+\.[a-z]{1,5}\b|\b[\w-]*\d[\w.-]*"""
)


def detect(window: Window) -> Iterator[Signal]:
    for _, block, call in _merged(window):
        if block.text and not guard_of(block):
            action = call.action if call else NO_ACTION
            yield Signal(block.id, SignalKind.HOOK_BLOCK, _key(block, call), block.text, action)


def blocks(window: Window) -> Iterator[HookBlock]:
    """Every block, with or without a reason."""
    for index, block, call in _merged(window):
        guard = guard_of(block) or ""
        denied = call and block.name.startswith("PreToolUse")
        other_way = workaround(call, window.after(index, _WORKAROUND_REACH)) if call and denied else None
        hook = f"{block.name} sminer guard {guard}" if guard else _key(block, call)
        yield HookBlock(block.id, hook, guard, other_way.action if other_way else NO_ACTION)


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


def _key(block: Turn, call: Turn | None) -> str:
    if block.detail:
        return f"{block.name} {block.detail}"
    if block.text:
        return f"{block.name} {_VARIABLE.sub('…', block.text.splitlines()[0])[:100]}"
    return f"{block.name} {names.head(call.text)}" if call and call.action.is_shell else block.name
