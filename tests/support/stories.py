"""Made-up histories with every kind of friction in them, and the comparison of two runs over one."""

import os
import random
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

from sminerctl.client import Client
from tests.support.answerer import TESTIFY, Answerer
from tests.support.gemini import Chat
from tests.support.rollouts import Rollout

STEPS = (
    lambda s: s.edit("api_test.go").says("No, don't use testify. We use table-driven tests.").replies("You're right."),
    lambda s: s.bash("pip install httpx").says("No, never use pip here. We always use uv.").bash("uv add httpx"),
    lambda s: s.says("Add the export. Before committing, always run make lint and make test.").replies("Will do."),
    lambda s: s.calls("Bash", command="git push -f").rejects("Never force push, open a PR instead.").replies("OK."),
    lambda s: s.calls("Bash", command="rm -rf vendor").rejects().runs("status"),
    lambda s: s.calls("Bash", command="npm i").blocked("Use pnpm.", "no-npm.sh"),
    lambda s: s.edit("a.go").fails("go test ./...").fails("go test ./..."),
    lambda s: s.write("app.py", "a = 1\n").says("Show it, señor ☃.").read("app.py", "a = 2\n"),
    lambda s: s.replies("Done.").says("Thanks. What is next?").replies("Nothing."),
    lambda s: [s.bash(f"echo {number}") for number in range(40)],
    lambda s: s.raw(b"not JSON\n").raw({"type": "hologram"}),
)

# What the sessions of any agent can be told.
COMMON_STEPS = (
    lambda s: s.runs("pip install httpx").says("No, never use pip here. We always use uv.").runs("uv add httpx"),
    lambda s: s.runs("go get testify").says("No, don't use testify. We use table-driven tests.").replies("Right."),
    lambda s: s.runs("go test ./...", 1, "FAIL").runs("go test ./...", 1, "FAIL").runs("go test ./...", 1, "FAIL"),
    lambda s: s.replies("Done.").says("Show it, señor ☃.").replies("Here."),
)
RULES = {"testify": TESTIFY, "pip": "Use uv, never pip.", "lint": "Run make lint and make test before committing."}


def tell(history, sessions, steps, seed=0, ballast=0):
    """`ballast` is the size of an output in each session, for a history large enough to need child processes."""
    chance, told = random.Random(seed), []
    for _ in range(sessions):
        session = history.session().bash("cat build.log", output="x" * (ballast // 2))
        for step in chance.choices(STEPS, k=steps):
            step(session)
        told.append(session)
    return told


def tell_other_agents(home, repo, opencode, steps, seed=0, between=lambda: None):
    """A session each of Codex, Gemini CLI and OpenCode, which take turns. `between` is called after each step."""
    chance, start = random.Random(seed), datetime.now(UTC) - timedelta(hours=1 + seed)
    sessions = [Rollout(home, repo, start=start), Chat(home, repo), opencode.session(repo)]
    for session in sessions:
        session.says("Let's get started.")
    for step in chance.choices(COMMON_STEPS, k=steps):
        step(chance.choice(sessions))
        between()
    return sessions


def outcome(client):
    """All that must be the same after any fault: the signals, and which of them share a finding."""
    client.analyze()
    signals = client.signals().signals
    members = {}
    for signal in signals:
        if signal.finding:
            members.setdefault(signal.finding, set()).add(signal.id)
    facts = {(s.id, s.kind, s.session, s.timestamp, s.excerpt, s.confirmed, s.lasting) for s in signals}
    assert len(facts) == len(signals)
    return facts, {frozenset(ids) for ids in members.values()}


def audited(client):
    audit = client.audit()
    return audit.sessions, {(one.kind, one.file, one.line, one.count, one.message, one.finding) for one in audit.notes}


def distilled(client):
    """Once a model has answered all that is left."""
    Answerer(RULES).run(client)
    return outcome(client), {(one.rule, one.count, one.remedy.kind) for one in client.findings().findings}


def assert_as_a_clean_run(sminer, folder, root=None, result=outcome):
    """Compare with a new data directory that reads the transcripts once."""
    with sminer.client() as client:
        got = result(client)
    data_home = Path(tempfile.mkdtemp(dir=folder))
    (data_home / "opencode").symlink_to(sminer.data.root.with_name("opencode"))
    clean = {"XDG_DATA_HOME": str(data_home)} | ({"SMINER_ROOTS": str(root)} if root else {})
    with mock.patch.dict(os.environ, clean), Client() as client:
        expected = result(client)
    assert expected[1], "the story has nothing to compare"
    assert got == expected
