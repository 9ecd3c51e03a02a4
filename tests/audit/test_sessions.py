"""The sessions that an audit is given."""

import pytest

from sminerd.store import sessions


@pytest.fixture(params=[0, 5, 1_000], ids=lambda turns: f"{turns} turns kept in memory")
def load(request, monkeypatch, stages):
    monkeypatch.setattr(sessions, "_KEPT_TURNS", request.param)
    with stages.db.peek() as db:
        yield lambda repo="": stages.read() and sessions.load(db, 0, (), repo)


def commands(found):
    return [[turn.text for turn in session if turn.action] for session in found]


def test_they_come_oldest_first_and_can_be_gone_through_again(load, history):
    history.session(days_ago=1).bash("make new")
    history.session(days_ago=3).bash("make old").bash("make older")
    found = load()
    assert commands(found) == commands(found) == [["make old", "make older"], ["make new"]]
    assert len(found) == 2


def test_a_repository_gets_only_its_own_part_of_a_session(load, history, repo):
    session = history.session("/work/elsewhere").bash("make there")
    session.cwd = str(repo)
    session.bash("make here")
    history.session("/work/elsewhere").bash("make apart")
    assert commands(load().inside(str(repo))) == commands(load(str(repo))) == [["make here"]]
    assert len(load().inside(str(repo))) == 1
