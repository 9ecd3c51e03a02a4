"""A correction: words that push back on what Claude just did.

    Claude: Bash npm install lodash
    Person: no, we use pnpm here

A cue is enough to make the signal, but only a verdict confirms it: the cues alone are right half of the time.
"""

from collections.abc import Iterator

from sminerd.detect.window import Window
from sminerd.model.signals import Signal, SignalKind
from sminerd.text.cues import has_cue


def detect(window: Window) -> Iterator[Signal]:
    for heard in window.heard.values():
        overruled = heard.verdict is not None and heard.verdict.pushback
        if overruled or (heard.message.after_tool and (heard.pushback or has_cue(heard.message.text))):
            yield heard.signal(SignalKind.CORRECTION)
