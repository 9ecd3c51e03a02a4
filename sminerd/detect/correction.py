"""A correction: words that push back on what the agent just did.

    Agent:  Bash npm install lodash
    Person: no, we use pnpm here

A cue is enough to make the signal, but only a verdict confirms it: the cues alone are right half of the time.
"""

from collections.abc import Iterator

from sminerd.detect.window import Window
from sminerd.language.cues import has_cue
from sminerd.model.signals import Signal, SignalKind


def detect(window: Window) -> Iterator[Signal]:
    for judged in window.judged.values():
        overruled = judged.verdict is not None and judged.verdict.pushback
        if overruled or (judged.message.after_tool and (judged.pushback or has_cue(judged.message.text))):
            yield judged.signal(SignalKind.CORRECTION)
