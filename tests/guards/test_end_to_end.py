"""From transcripts to an installed guard and back, through the real daemon and client."""

import json
import subprocess

import pytest

from tests.support.product import git_repository


def run_hook(repo, line):
    [entry] = json.loads((repo / ".claude/settings.local.json").read_text())["hooks"]["PreToolUse"]
    event = {"cwd": str(repo), "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": line}}
    command = ["sh", "-c", entry["hooks"][0]["command"]]
    return subprocess.run(command, input=json.dumps(event), cwd=repo, capture_output=True, text=True, check=True).stdout


def test_three_corrections_become_a_hook_whose_blocks_are_no_new_finding(sminer, history, repo):
    for package in ("httpx", "rich", "attrs"):
        history.session().bash(f"pip install {package}").says("no, use uv, not pip").bash(f"uv add {package}")
    [finding] = sminer.findings()
    assert finding["remedy"]["kind"] == "hook"

    sminer.run("finding", "accept", finding["id"], "--apply")
    assert run_hook(repo, "uv pip install x") == ""
    reason = json.loads(run_hook(repo, "pip install x"))["hookSpecificOutput"]["permissionDecisionReason"]
    for _ in range(3):
        history.session().calls("Bash", command="pip install x").blocked(reason)
    assert [found["id"] for found in sminer.findings("--status", "all")] == [finding["id"]]

    sminer.run("finding", "undo", finding["id"])
    assert not (repo / ".claude/hooks").exists()


def test_three_silent_rejections_of_a_force_push_become_a_hook(sminer, history):
    for branch in ("cart", "login", "search"):
        history.session().calls("Bash", command=f"git push --force origin {branch}").rejects()
    [finding] = sminer.findings()
    assert finding["remedy"]["guard"]["commands"] == ["git push --force|-f|+"]


@pytest.mark.parametrize("accepted", [False, True])
def test_an_excluded_repositorys_commands_leave_the_backtest(sminer, history, repo, tmp_path, accepted):
    for folder in (repo, repo, git_repository(tmp_path / "blog")):
        history.session(folder).bash("pip install rich").says("no, use uv, not pip").bash("uv add rich")
    history.session(git_repository(tmp_path / "client")).bash("pip install quokka")
    [finding] = sminer.findings()
    assert finding["remedy"]["backtest"]["false_alarms"] == ["Bash pip install quokka"]
    if accepted:
        sminer.run("finding", "accept", finding["id"], "--apply")
    sminer.configure("exclude_repos = ['client']\n")
    assert "quokka" not in json.dumps(sminer.json("finding", "show", finding["id"]))


def test_a_rule_that_the_user_adds_becomes_a_guard_with_no_history(sminer, repo):
    sminer.run("finding", "add", "never push to main", "--repo", repo)
    [finding] = sminer.findings()
    sminer.run("finding", "accept", finding["id"], "--apply")
    assert "deny" in run_hook(repo, "git push origin HEAD:main")
    assert run_hook(repo, "git push origin topic") == ""
