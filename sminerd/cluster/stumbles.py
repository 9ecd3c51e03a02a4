"""Groups the failed calls of one cause into stumbles: one for the machine, or one for each repository."""

from collections.abc import Iterator, Sequence

from sminerd.detect.stumbles.cause import Holds
from sminerd.detect.stumbles.causes import advice_for
from sminerd.model.cases import Evidence
from sminerd.model.signals import STUMBLE_SESSIONS

_IN = "\tin "  # between the key of the signals and the repository


def stumbles_of(key: str, failures: Sequence[Evidence]) -> Iterator[tuple[str, str, Sequence[Evidence]]]:
    """Each with its own key and its title."""
    advice = advice_for(key, failures)
    if advice and advice.holds is Holds.MACHINE:
        yield key, advice.title, failures
        return
    for repo in sorted({one.scene.repo for one in failures}):
        own = [one for one in failures if one.scene.repo == repo]
        if len({one.scene.session for one in own}) >= STUMBLE_SESSIONS and (advice := advice_for(key, own)):
            yield f"{key}{_IN}{repo}", advice.title, own


def cause_key(stumble_key: str) -> str:
    return stumble_key.partition(_IN)[0]
