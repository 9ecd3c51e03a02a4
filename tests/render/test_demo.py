import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sminerd.model.signals import SignalKind
from testdata.demo import story

RUN = Path(story.__file__).with_name("run.py")


@pytest.fixture
def demo(home, tmp_path):
    """Runs it among a user's own settings, and checks that it heeds none and leaves nothing."""

    def run(*arguments, expect=0):
        own = {"TMPDIR": home, "XDG_DATA_HOME": home / "data", "CLAUDE_CONFIG_DIR": home / "claude"}
        env = os.environ | own | {"SMINER_MIN_COUNT": "99"}
        done = subprocess.run([sys.executable, RUN, *arguments], env=env, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == expect, done.stderr
        assert list(home.iterdir()) == []
        assert story.DUMMY_SECRET not in done.stdout
        return done.stdout

    return run


def test_the_demo_shows_a_full_report(demo, tmp_path):
    demo("-o", "report.md")
    text, made = (tmp_path / "report.md").read_text(), json.loads((tmp_path / "findings.json").read_text())

    def about(word, among="findings"):
        (found,) = [one for one in made[among] if word in one["title"].lower()]
        return found

    assert [one["ready"] for one in made["findings"]] == [True] * 6 + [False] * 2
    assert not about("comments")["ready"]
    assert about("british", "once")["count"] == 1
    assert all(part in text for part in ("You keep asking for this", "## Said once", "sminerctl distill"))
    assert about("pnpm")["remedy"]["backtest"]["caught"] == about("pnpm")["count"] == 6
    assert about("python")["remedy"]["scope"] == "me"
    assert about("cents")["remedy"]["kind"] == "claude_md"
    assert about("changelog")["remedy"]["kind"] == "skill"
    assert about("testify", "accepted")["trend"]["verdict"] == "worked"
    assert about("default exports", "ignored")["ignored"].startswith("Covered by")
    assert "single session" in about("docker", "ignored")["ignored"]
    assert [rail["count"] for rail in made["guardrails"]] == [3, 1]
    assert made["parser"]["malformed"] == len(made["parser"]["unknown_types"]) == 1
    assert "REDACTED" in text
    assert story.DUMMY_SECRET not in text
    assert "`~/code/storefront/CLAUDE.md`" in text
    assert "sminer-demo-" not in text


def test_the_demo_has_every_kind_of_signal(demo):
    assert {one["kind"] for one in json.loads(demo("signal", "list", "--json"))["signals"]} == set(SignalKind)


def test_the_demo_runs_no_command_that_reaches_beyond_its_home(demo):
    assert demo("watch", expect=2) == ""
