"""A rewind: the person took back an answered prompt and put it another way.

    Person: change the greeting               (answered, then rewound)
    Person: change the greeting, but keep the signature

A prompt that was cancelled before any answer, or sent again as it was, is no friction with Claude's work.
"""

from collections.abc import Iterator

from sminerd.detect.window import Window
from sminerd.model.signals import Signal, SignalKind


def detect(window: Window) -> Iterator[Signal]:
    for heard in window.heard.values():
        earlier = window.replaced.get(heard.turn)
        if earlier and earlier != heard.message.text:
            yield heard.signal(SignalKind.REWIND, context=earlier)
