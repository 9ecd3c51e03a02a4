"""The parts of the history that a proposal asks for."""

import time

import pytest

from sminerd.store.turns import StoredHistory

SHOP = frozenset(["/work/shop"])


@pytest.fixture
def stored(history, stages):
    history.session("/work/shop", days_ago=9).bash("make old").says("thanks")
    history.session("/work/blog", days_ago=5).bash("make apart")
    wanderer = history.session("/work/blog", days_ago=1).bash("make outside")
    wanderer.cwd = "/work/shop"
    wanderer.bash("make inside").says("good")
    with stages.read().db.read() as db:
        yield StoredHistory(db)


def commands(streams):
    return sorted([turn.text for turn in stream if turn.action] for stream in streams)


def test_the_turns_of_a_repository_and_of_a_time(stored):
    assert commands(stored.streams(SHOP)) == [["make inside"], ["make old"]]
    assert commands(stored.streams(SHOP, since=time.time() - 3 * 86400)) == [["make inside"]]


def test_a_session_that_passes_through_a_repository_comes_whole(stored):
    assert commands(stored.streams_through(SHOP)) == [["make old"], ["make outside", "make inside"]]


def test_when_messages_were_typed_in_a_repository(stored):
    typed = [turn.time for stream in stored.streams(SHOP) for turn in stream if turn.kind == "message"]
    assert len(typed) == 3
    assert stored.message_times(SHOP) == sorted(typed)
