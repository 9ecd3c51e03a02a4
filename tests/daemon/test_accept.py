"""Adopting a fix, through the real commands."""

import shlex
import subprocess

import pytest


@pytest.fixture
def finding(history, sminer):
    history.correct(3)
    sminer.start()
    return sminer.findings()[0]["id"]


def test_preview_changes_nothing(finding, repo, sminer):
    assert (
        "+- Say it my way." in sminer.run("finding", "accept", finding, "--preview", "--rule", "Say it my way.").stdout
    )
    shown = sminer.json("finding", "show", finding)
    assert (shown["status"], "my way" in shown["rule"]) == ("open", False)
    assert not (repo / "CLAUDE.md").exists()
    assert not sminer.data.patches.exists()


def test_accept_writes_a_patch_and_says_how_to_apply_it(finding, repo, sminer):
    told = sminer.run("finding", "accept", finding).stdout
    assert not (repo / "CLAUDE.md").exists()
    subprocess.run(shlex.split(next(line for line in told.splitlines() if "patch -p1" in line)), check=True)
    assert "table-driven" in (repo / "CLAUDE.md").read_text()
    [accepted] = sminer.findings("--status", "accepted")
    assert sminer.json("finding", "accept", finding)["findings"][0]["decided_at"] == accepted["decided_at"]


def test_apply_twice_then_undo(finding, repo, sminer):
    (repo / "CLAUDE.md").write_bytes(b"# Shop\r\n")
    for _ in range(2):
        sminer.run("finding", "accept", finding, "--apply", "--rule", "Write table-driven tests.")
    assert (repo / "CLAUDE.md").read_bytes().count(b"- Write table-driven tests.\r\n") == 1
    assert sminer.error("finding", "accept", finding, "--rule", "Other words.", expect=5)["code"] == "precondition"
    sminer.run("finding", "undo", finding)
    assert (repo / "CLAUDE.md").read_bytes() == b"# Shop\r\n"
    assert [(one["status"], one["rule"]) for one in sminer.findings()] == [("open", "Write table-driven tests.")]


def test_a_batch_with_an_unknown_id_does_nothing(finding, repo, sminer):
    assert sminer.error("finding", "accept", finding, "zz", "--apply", expect=4)["code"] == "not_found"
    sminer.run("finding", "dismiss", finding, "zz", expect=4)
    assert [one["status"] for one in sminer.findings()] == ["open"]
    assert not (repo / "CLAUDE.md").exists()


def test_a_rule_that_the_user_writes_down_is_ignored_from_then_on(finding, repo, sminer):
    (repo / "CLAUDE.md").write_text("- Don't use testify. Use table-driven tests.\n")
    report = sminer.json("report")
    assert (report["findings"], [one["id"] for one in report["ignored"]]) == ([], [finding])


def test_a_line_that_is_not_working_is_offered_as_a_guard(history, repo, sminer):
    def pip_again(days):
        for day in days:
            session = history.session(days_ago=day).bash("pip install httpx").says("No, use uv, not pip.")
            session.replies("You're right.").bash("uv add httpx").says("Thanks.").says("Go on.")

    pip_again(range(20, 30))
    [finding] = sminer.findings()
    sminer.run("finding", "accept", finding["id"], "--remedy", "claude_md", "--apply")
    pip_again(range(-1, -21, -1))
    [adopted] = sminer.json("finding", "trend", finding["id"])["findings"]
    assert adopted["trend"]["verdict"] == "not_working"
    assert "--remedy hook" in adopted["next_step"]
    sminer.run("finding", "accept", finding["id"], "--remedy", "hook", "--apply")
    assert (repo / ".claude/settings.local.json").exists()
    sminer.run("finding", "undo", finding["id"])
    assert sorted(path.name for path in repo.iterdir()) == [".git"]


@pytest.mark.parametrize("rule", ["Pass credentials: 'include' to fetch.", "Type it as `token: string`."])
def test_the_users_wording_is_written_as_typed(finding, repo, sminer, rule):
    sminer.run("finding", "accept", finding, "--apply", "--rule", rule)
    assert f"- {rule}\n" in (repo / "CLAUDE.md").read_text()


@pytest.mark.parametrize("secret", ["DB_PASSWORD=" + "h7Gq2LmZx9Pw", "[REDACTED]"])
def test_a_wording_with_a_secret_is_neither_written_nor_stored(finding, repo, sminer, secret):
    error = sminer.error("finding", "accept", finding, "--apply", "--rule", f"Connect with {secret}", expect=5)
    assert "Word the rule without it" in error["hint"]
    assert b"Connect with" not in sminer.stored_bytes()
    assert not (repo / "CLAUDE.md").exists()


@pytest.mark.parametrize("way", [[], ["--apply"]])
def test_a_fix_that_would_write_a_secret_asks_for_the_wording(history, repo, sminer, way):
    name = sminer.json("finding", "add", "Never deploy to ACME-42 on a Friday.", "--repo", repo)["id"]
    sminer.configure("redact.patterns = ['ACME-\\d+']\n")
    assert "--rule" in sminer.error("finding", "accept", name, *way, expect=5)["hint"]
    assert not sminer.data.patches.exists()
    assert [path.name for path in repo.iterdir()] == [".git"]


def test_a_secret_that_the_file_has_already_is_no_obstacle(finding, repo, sminer):
    (repo / "CLAUDE.md").write_text("- The test database has DB_PASSWORD=" + "h7Gq2LmZx9Pw\n")
    sminer.run("finding", "accept", finding, "--apply")
    assert "table-driven" in (repo / "CLAUDE.md").read_text()


def test_replace_takes_the_place_of_the_line_that_conflicts_and_needs_one(finding, repo, sminer):
    assert "can't replace" in sminer.error("finding", "accept", finding, "--replace", expect=5)["message"]
    (repo / "CLAUDE.md").write_text("- Always use testify.\n")
    sminer.run("finding", "accept", finding, "--replace", "--apply")
    assert "Always" not in (repo / "CLAUDE.md").read_text()
    sminer.run("finding", "undo", finding)
    assert (repo / "CLAUDE.md").read_text() == "- Always use testify.\n"


def test_the_scope_chooses_between_own_and_shared_files(finding, repo, sminer):
    sminer.run("finding", "accept", finding, "--scope", "me", "--target", "AGENTS.md", expect=2)
    for scope, name in (("me", "CLAUDE.local.md"), ("team", "CLAUDE.md")):
        remedy = sminer.json("finding", "accept", finding, "--scope", scope, "--preview")["findings"][0]["remedy"]
        assert (remedy["scope"], remedy["target"]) == (scope, str(repo / name))


def test_a_rule_of_ones_own_is_added_and_merged_with_its_twin(finding, repo, sminer):
    added = sminer.json("finding", "add", "Keep assertions plain.", "--repo", ".", cwd=repo)
    assert (added["repos"], added["ready"]) == ([str(repo)], True)
    sminer.run("finding", "merge", finding, expect=2)
    sminer.run("finding", "merge", finding, "zz", expect=4)
    assert sminer.json("finding", "merge", finding, added["id"])["count"] == 3
    sminer.run("finding", "dismiss", finding)
    assert sminer.findings() == []
