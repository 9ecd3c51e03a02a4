"""Runs the detectors that read one session."""

from sminerd.detect import correction, failure_loop, hook_block, interrupt, manual_fixup, rewind
from sminerd.detect.stumbles import causes
from sminerd.detect.window import Window
from sminerd.model.signals import Signal

# Raise it with any change to what is detected: the stored turns are then gone over again.
VERSION = 3

# Where two claim the same turn, the earlier has it.
DETECTORS = (
    interrupt.detect,
    rewind.detect,
    correction.detect,
    hook_block.detect,
    failure_loop.detect,
    causes.detect,
    manual_fixup.detect,
)


def signals(window: Window) -> list[Signal]:
    found: dict[int, Signal] = {}
    for detect in DETECTORS:
        for signal in detect(window):
            found.setdefault(signal.turn, signal)
    return list(found.values())
