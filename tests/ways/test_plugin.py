"""The plugin, driven as Claude Code drives it."""

import json
import os
import re
import subprocess
from fnmatch import fnmatch
from pathlib import Path

import pytest

from tests.support.answerer import TESTIFY, Answerer
from tests.ways.stand_ins import correct_differently


@pytest.fixture
def plugin(sminer):
    return Path(sminer.json("plugin", "install")["path"])


def starts_session(plugin, **env):
    [hook] = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]["SessionStart"][0]["hooks"]
    env = os.environ | {"CLAUDE_PLUGIN_ROOT": str(plugin), "CLAUDE_CODE_ENTRYPOINT": "cli"} | env
    done = subprocess.run(hook["command"], shell=True, env=env, capture_output=True, text=True, check=True)
    return json.loads(done.stdout or "{}")


def subagent(brief):
    *parts, answer = (Path(line) for line in brief.split("\n") if line.startswith("/"))
    assert max(part.stat().st_size for part in parts) <= 30_000
    answer.write_text(json.dumps(Answerer()("".join(part.read_text() for part in parts))))


def test_install_repeats_and_uninstall_leaves_only_what_is_the_users(plugin, home, sminer):
    assert not sminer.json("plugin", "install")["changed"]
    assert [path.name for path in (home / ".claude").iterdir()] == ["skills"]
    (plugin / "notes.txt").write_text("Mine.")
    assert [sminer.json("plugin", "uninstall")["changed"] for _ in range(2)] == [True, False]
    assert [path.name for path in plugin.iterdir()] == ["notes.txt"]
    sminer.run("plugin", "install", expect=5)


def test_no_command_that_decides_for_the_user_is_allowed_in_advance(plugin):
    allowed = re.findall(r"Bash\(sminerctl (.*)\)", (plugin / "skills/review/SKILL.md").read_text())
    assert "plugin tasks" in allowed
    for command in ("plugin agree", "finding accept 3f2a --apply", "finding dismiss 3f2a", "report --json -o x"):
        assert not any(fnmatch(command, rule) for rule in allowed)


def test_nothing_is_shown_to_the_model_without_consent_or_offline(plugin, history, sminer):
    history.correct(3)
    for command in ("tasks", "fixes"):
        assert "instruction files" in sminer.error("plugin", command, expect=5)["message"]
    sminer.run("plugin", "agree")
    sminer.run("plugin", "tasks", env={"SMINER_OFFLINE": "1"}, expect=5)
    sminer.run("plugin", "uninstall")
    sminer.run("plugin", "tasks", expect=5)
    assert not sminer.data.tasks.exists()


def test_tasks_and_answers_go_through_files(plugin, history, sminer):
    correct_differently(history, 200, padding=" " + "長い話" * 20)
    sminer.run("plugin", "agree")
    assert sminer.json("plugin", "tasks") == sminer.json("plugin", "tasks")  # as when a subagent fails
    while tasks := sminer.json("plugin", "tasks")["tasks"]:
        for task in tasks:
            subagent(task["brief"])
    [fix] = sminer.json("plugin", "fixes")["fixes"]
    assert (fix["rule"], fix["count"], f"+- {TESTIFY}" in fix["lines"]) == (TESTIFY, 200, True)
    assert fix["scope"] == "team"
    assert list(sminer.data.tasks.iterdir()) == []


def test_the_hook_tells_an_attended_user_once_a_day_and_the_model_nothing(plugin, history, sminer):
    assert starts_session(plugin) == {}
    history.correct(3)
    sminer.run("distill", "--yes")
    assert starts_session(plugin, CLAUDE_CODE_SESSION_ATTENDED="0") == {}
    assert starts_session(plugin, CLAUDE_CODE_ENTRYPOINT="sdk-cli") == {}
    told = {"systemMessage": "sminer: 1 fix is waiting. Type /sminer:review to look."}
    assert [starts_session(plugin) for _ in range(2)] == [told, {}]
    os.utime(sminer.data.reminded, (0, sminer.data.reminded.stat().st_mtime - 86_401))
    assert [starts_session(plugin) for _ in range(2)] == [told, {}]


def test_the_hook_is_silent_if_sminer_is_broken(plugin, sminer):
    sminer.configure("not toml")
    assert starts_session(plugin) == {}
