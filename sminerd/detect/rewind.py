"""A rewind: the person took back an answered prompt and put it another way.

    Person: change the greeting               (answered, then rewound)
    Person: change the greeting, but keep the signature

A prompt that was cancelled before any answer, or sent again as it was, is no friction with the agent's work.
"""

from collections.abc import Iterator

from sminerd.detect.window import Window
from sminerd.model.signals import Signal, SignalKind


def detect(window: Window) -> Iterator[Signal]:
    for judged in window.judged.values():
        earlier = window.replaced.get(judged.turn)
        if earlier and earlier != judged.message.text:
            yield judged.signal(SignalKind.REWIND, context=earlier)
