"""Groups the failed calls of one cause into stumbles: one for the machine, or one for each repository."""

from collections.abc import Iterator, Sequence

from sminerd.detect.stumbles.cause import Advice, Holds
from sminerd.detect.stumbles.causes import advice_for
from sminerd.model.cases import Evidence
from sminerd.model.signals import STUMBLE_SESSIONS

_IN = "\tin "  # between the key of the signals and the repository


def stumbles_of(key: str, failures: Sequence[Evidence]) -> Iterator[tuple[str, str, Sequence[Evidence]]]:
    """Each with its own key and its title."""
    in_repositories = list(_by_repository(key, failures))
    whole = advice_for(key, failures)
    # Each repository may have a cure of its own, such as `uv run pytest` and `tox`, and then no one line is ready.
    is_one_line = whole and (whole.ready or not any(advice.ready for _, advice, _ in in_repositories))
    if whole and whole.holds is Holds.MACHINE and is_one_line:
        yield key, whole.title, failures
    else:
        yield from ((f"{key}{_IN}{repo}", advice.title, own) for repo, advice, own in in_repositories)


def _by_repository(key: str, failures: Sequence[Evidence]) -> Iterator[tuple[str, Advice, Sequence[Evidence]]]:
    for repo in sorted({one.scene.repo for one in failures}):
        own = [one for one in failures if one.scene.repo == repo]
        if len({one.scene.session for one in own}) >= STUMBLE_SESSIONS and (advice := advice_for(key, own)):
            yield repo, advice, own


def cause_key(stumble_key: str) -> str:
    return stumble_key.partition(_IN)[0]
