"""Findings that the user adds or merges."""

import pytest

from sminerd.model.errors import NotFoundError, PreconditionError, UsageError

RULE = "Never use floats for money."


@pytest.fixture
def twins(history, client):
    history.correct(3)
    history.correct(4, "No, never mock the database. Use the real Postgres container.")
    return [finding.id for finding in client.findings().findings]


def test_a_stated_rule_is_a_ready_finding_with_no_evidence(client, repo):
    added = client.add_finding(RULE, str(repo))
    assert (added.rule, added.ready, added.count, added.repos) == (RULE, True, 0, (str(repo),))
    assert added.remedy.target == str(repo / "CLAUDE.md")
    assert client.add_finding(RULE.lower(), str(repo)).id == added.id
    assert [finding.id for finding in client.report().findings] == [added.id]
    assert [finding.id for finding in client.report(str(repo)).findings] == [added.id]
    assert client.report(str(repo.parent / "other")).findings == ()


@pytest.mark.parametrize("text", ["", " ... ", "a\x1b[2Jb", "x " * 2_000, "Use the key sk-ant-" + "a1B2" * 8])
def test_what_is_no_rule_is_refused(client, text):
    with pytest.raises(UsageError):
        client.add_finding(text)
    assert client.findings("all").findings == ()


def test_a_mistyped_repository_is_refused(client, repo):
    with pytest.raises(NotFoundError):
        client.add_finding(RULE, f"{repo}x")


def test_one_dismissal_covers_merged_twins_and_what_is_said_later(client, history, twins):
    merged = client.merge(twins)
    assert (merged.id, merged.count) == (twins[0], 7)
    client.dismiss([twins[1]])
    history.correct(3)
    assert client.findings().findings == ()
    assert client.finding(twins[1]).count == 10


def test_the_finding_that_was_decided_on_survives_a_merge(client, twins):
    client.dismiss([twins[1]], "we do that already")
    merged = client.merge(twins)
    assert (merged.id, merged.status, merged.reason) == (twins[1], "dismissed", "we do that already")
    assert [finding.id for finding in client.findings("all").findings] == [twins[1]]


def test_findings_of_actions_stay_merged(client, history):
    for command in ("go test ./...", "cargo test") * 3:
        history.session().fails(command).fails(command).fails(command)
    first, second = (finding.id for finding in client.findings("all").findings)
    client.merge([first, second])
    history.session().fails("cargo test").fails("cargo test").fails("cargo test")
    assert [(finding.id, finding.count) for finding in client.findings("all").findings] == [(first, 7)]


def test_a_merge_that_would_lose_a_fix_is_refused(client, twins):
    with pytest.raises(UsageError):
        client.merge(twins[:1])
    with pytest.raises(NotFoundError):
        client.merge([twins[0], "ffffffff"])
    client.accept(twins)
    with pytest.raises(PreconditionError, match="each been accepted"):
        client.merge(twins)
