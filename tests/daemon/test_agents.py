"""All four agents at once."""

import json
from contextlib import closing

import pytest

from sminerctl.service import launch
from sminerd.agents.registry import AGENTS
from sminerd.model.agents import TITLES
from sminerd.model.tasks import TaskAnswer
from tests.support.answerer import Answerer
from tests.support.gemini import Chat
from tests.support.opencode import OpenCodeStore
from tests.support.rollouts import Rollout

RULE = "No, don't use testify. We use table-driven tests."


@pytest.fixture
def opencode(home):
    with closing(OpenCodeStore(home)) as store:
        yield store


@pytest.fixture
def sessions(history, home, repo, opencode):
    """One of each agent, which has just run a command."""
    others = [Rollout(home, repo), opencode.session(repo), Chat(home, repo)]
    started = [history.session().bash("go test"), *(one.says("Hello").runs("go test") for one in others)]
    return dict(zip(TITLES, started, strict=True))


def test_the_client_and_the_daemon_know_the_same_agents():
    assert {name: agent.title for name, agent in AGENTS.items()} == TITLES


def test_one_rule_said_to_each_is_one_finding(sessions, sminer, repo):
    for session in sessions.values():
        session.says(RULE)
    with sminer.client() as client:
        report = client.report()
        (finding,) = report.findings
        assert (finding.count, set(finding.agents)) == (4, set(TITLES))
        assert [(seen.agent, seen.sessions) for seen in report.coverage.agents] == [(agent, 1) for agent in TITLES]
        shown = sminer.run("finding", "show", finding.id).stdout
        for words in ("(Codex)", "codex resume", "opencode --session ses_", "gemini --resume", "claude --resume"):
            assert words in shown
        assert "Gemini CLI: 1 session back to" in sminer.run("status").stdout
        sminer.run("forget", "--repo", repo)
        assert client.report().coverage.agents == ()
    assert b"testify" not in sminer.stored_bytes()


def test_each_is_followed_live(sessions, sminer):
    watch = sminer.watch()
    for agent, session in sessions.items():
        session.says(f"No, don't use npm in {agent}")
        assert watch.next("signal")["agent"] == agent


def test_an_agent_that_is_turned_off_is_hidden_until_it_is_on_again(sessions, sminer):
    sessions["codex"].says(RULE)
    sessions["gemini"].says(RULE)
    assert len(sminer.signals()) == 2
    off = sminer.json("signal", "list", env={"SMINER_AGENTS": "claude-code,gemini"})["signals"]
    assert [signal["agent"] for signal in off] == ["gemini"]
    assert len(sminer.signals()) == 2
    assert "agents" in sminer.error("report", env={"SMINER_AGENTS": "cursor"}, expect=2)["message"]


def test_the_service_carries_their_variables(monkeypatch, home):
    given = {"CODEX_HOME": "~/codex", "GEMINI_CLI_HOME": "/srv/gemini", "OPENCODE_DB": "mine.db"}
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    assert launch.places() == given | {"CODEX_HOME": f"{home}/codex"}


def test_no_step_shows_an_agent_that_is_left_out(history, home, repo, sminer):
    history.correct(3)
    for _ in range(4):
        Rollout(home, repo).says("Go.").runs("make zebra").says("No, don't use testify for zebra tests.")
    model = Answerer()
    with sminer.client() as client:
        assert "zebra" in client.next_tasks().tasks[0].prompt
        while tasks := client.next_tasks(agents=["claude-code"]).tasks:
            client.answer_tasks([TaskAnswer(task.id, model(task.prompt)) for task in tasks])
    assert "# Findings" in model.prompts[-1]
    assert [prompt for prompt in model.prompts if "zebra" in prompt] == []


def test_a_consent_covers_only_the_agents_that_were_there(history, home, repo, sminer, tmp_path):
    sent = tmp_path / "sent"
    distill = ("distill", "--command", f"cat >> {sent}; exit 3")
    history.correct(1)
    sminer.run(*distill, "--yes", expect=5)
    Rollout(home, repo).says("Go.").runs("make").says("No, never feed the zebra.")
    assert "now reads Codex too" in sminer.run(*distill, expect=5).stderr
    assert "zebra" not in sent.read_text()
    sminer.run(*distill, "--yes", expect=5)
    assert json.loads(sminer.data.agreed.read_text())["consents"][0]["agents"] == ["claude-code", "codex"]


def test_a_key_covers_only_the_agents_that_were_there(classifier, history, home, repo, sminer):
    history.correct(1)
    Rollout(home, repo).says("Go.").runs("make").says("No, never feed the zebra.")
    with sminer.client() as client:
        (request,) = client.classifier_preview().requests
        assert "zebra" not in request.content
        sminer.run("classifier", "enable", stdin="dummy-key-1\n")
        assert any("zebra" in request.content for request in client.classifier_preview().requests)


def test_the_older_routes_send_nothing_of_an_agent_that_they_did_not_know(history, home, repo, sminer):
    history.correct(3)
    Rollout(home, repo).says("Hello").runs("go test").says(RULE)
    exported = sminer.json("feedback", "export")["sessions"]
    assert len(exported) == 3
    # With `offline`, any use of a server on another machine is an error, so none is ever contacted.
    remote = 'offline = true\n[embeddings]\nprovider = "ollama"\nurl = "http://embeddings.invalid"\n'
    sminer.configure(remote)
    assert sminer.findings() != []
    sminer.configure(f'{remote}agents = ["claude-code", "codex"]\n')
    assert "offline" in sminer.error("finding", "list", expect=2)["message"].lower()
