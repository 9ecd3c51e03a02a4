"""SIGKILL at any moment, and children that hang or die."""

import os
import random
import signal
import subprocess
import time
from contextlib import closing, suppress

import pytest

from sminerd.model.tasks import TaskAnswer
from tests.support.answerer import Answerer
from tests.support.opencode import OpenCodeStore
from tests.support.product import children_of, until
from tests.support.stories import RULES, assert_as_a_clean_run, audited, distilled, tell, tell_other_agents
from tests.ways.stand_ins import correct_differently

LARGE = 400_000


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_kills_during_ingest_and_analysis(decided, history, sminer):
    chance = random.Random(1)
    for number in range(6):
        sminer.daemon.kill()
        sminer.daemon.wait()
        tell(history, sessions=8, steps=10, seed=number, ballast=LARGE)
        sminer.start()
        time.sleep(chance.uniform(0, 1.2))  # the moment of the kill, not a wait for anything
    orphans = children_of(sminer.daemon.pid)
    sminer.daemon.kill()
    until(lambda: not any(map(is_running, orphans)), "the children to end with their parent")
    decided()


def test_kills_while_other_agents_are_at_work(decided, home, repo, sminer):
    chance = random.Random(4)

    def perhaps_kill():
        time.sleep(chance.uniform(0, 0.05))  # the moment of the kill
        if chance.random() < 0.1:
            sminer.daemon.kill()
            sminer.daemon.wait()
            sminer.start()

    with closing(OpenCodeStore(home)) as opencode:
        for seed in range(2):
            tell_other_agents(home, repo, opencode, steps=25, seed=seed, between=perhaps_kill)
        decided()
    assert {one.agent for one in sminer.status().agents} == {"claude-code", "codex", "gemini", "opencode"}


@pytest.mark.parametrize("moment", ["audit.save", "audit.save_fixes"])
def test_a_kill_while_an_audit_is_stored(fault, history, instructions, monkeypatch, sminer, tmp_path, moment):
    tell(history, sessions=4, steps=12)
    monkeypatch.setenv("PYTHONPATH", fault.into(f"store.{moment}", "dies", "is_first")["PYTHONPATH"])
    with sminer.client() as client:
        notes = client.audit().notes  # it starts another temporary daemon, and asks again
        assert all(client.finding(note.finding).ready for note in notes if note.finding)
    fault.mend()
    assert_as_a_clean_run(sminer, tmp_path, result=audited)


@pytest.mark.parametrize("moment", ["tasks.hand_out", "rules.mention", "findings.save_fix", "tasks.close"])
def test_a_kill_during_distill_has_no_task_answered_twice(fault, history, monkeypatch, sminer, tmp_path, moment):
    tell(history, sessions=4, steps=12)
    monkeypatch.setenv("PYTHONPATH", fault.into(f"store.{moment}", "dies", "is_first")["PYTHONPATH"])
    model = Answerer(RULES)
    with sminer.client() as client:
        while tasks := client.next_tasks().tasks:
            assert not client.answer_tasks([TaskAnswer(task.id, model(task.prompt)) for task in tasks]).rejected
    fault.mend()
    assert len(set(model.prompts)) == len(model.prompts)
    assert_as_a_clean_run(sminer, tmp_path, result=distilled)


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=["dies", "hangs"])
@pytest.mark.parametrize("ballast", [0, LARGE], ids=["analysis", "reading"])
def test_a_child_that_dies_or_hangs_is_replaced(decided, history, sminer, blow, ballast):
    sminer.stop()
    tell(history, sessions=20, steps=10, seed=2, ballast=ballast)
    daemon = sminer.start()
    victim = until(lambda: children_of(daemon.pid), "a child")[0]
    with suppress(ProcessLookupError):
        os.kill(victim, blow)
    decided()
    until(lambda: not children_of(daemon.pid), "every child to be reaped")
    assert sminer.status().problems == ()


def test_a_kill_during_classification_loses_no_paid_verdict(classifier, history, sminer):
    correct_differently(history, 250)
    classifier.script.extend([classifier.usual, lambda _: None])
    daemon = sminer.start()
    until(lambda: len(classifier.requests) == 2, "the second call")
    orphans = children_of(daemon.pid)
    daemon.kill()
    until(lambda: not any(map(is_running, orphans)), "the child to end with its parent")
    sminer.start()
    assert sminer.json("run")["findings"][0]["count"] == 250
    first, lost, *later = map(set, classifier.batches())
    assert not any(first & batch for batch in later)
    assert lost in later
    assert sminer.status().classifier.calls == len(classifier.requests)


@pytest.mark.parametrize("victim", ["client", "daemon"])
def test_a_kill_during_apply_is_mended_by_running_it_again(history, repo, sminer, victim):
    original = b"# Shop\n"
    (repo / "CLAUDE.md").write_bytes(original)
    history.correct(3)
    for _ in range(3):
        history.session().bash("pip install httpx").says("No, use uv, not pip.").bash("uv add httpx")
    sminer.start()
    ids = [one["id"] for one in sminer.findings()]

    def files():
        return {path: path.read_bytes() for path in repo.rglob("*") if path.is_file() and ".git" not in path.parts}

    sminer.run("finding", "accept", *ids, "--apply")
    applied, chance = files(), random.Random(3)
    for _ in range(4):
        sminer.run("finding", "undo", *ids)
        assert files() == {repo / "CLAUDE.md": original}
        client = sminer.spawn("sminerctl", "finding", "accept", *ids, "--apply", stdout=subprocess.PIPE)
        client.stdout.readline()  # the diff is shown just before the first write
        time.sleep(chance.uniform(0, 0.02))
        (client if victim == "client" else sminer.daemon).kill()
        client.communicate()
        assert (repo / "CLAUDE.md").read_bytes() in (original, applied[repo / "CLAUDE.md"])
        if victim == "daemon":
            sminer.start()
        sminer.run("finding", "accept", *ids, "--apply")
        assert files() == applied
    assert len(sminer.findings("--status", "accepted")) == 2
