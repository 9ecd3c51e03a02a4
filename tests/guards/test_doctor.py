"""Each fault of a guard is made for real, and where the cure is a command, that is run."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from sminerctl.doctor import guard_files
from sminerctl.doctor.examine import examine
from sminerctl.doctor.guard_trial import trial_fault
from sminerd.model.guards import Guard
from sminerd.model.remedies import Audience
from sminerd.paths import claude_dir
from tests.guards.project import Project


def verdict():
    (check,) = (check for check in examine({}, notify=False) if check.name == "guards")
    return check


def cure(check):
    return re.search("`(sminerctl .*?)`", check.hint)[1].split()[1:]


@pytest.fixture
def guard(sminer, history):
    for _ in range(3):
        history.session().bash("npm install").says("No, use pnpm, never npm.").bash("pnpm install")
    (finding,) = sminer.findings()
    sminer.run("finding", "accept", finding["id"], "--apply")
    assert verdict().message.startswith("1 guard tried")
    return finding["id"]


def test_a_guard_that_has_lost_a_part(sminer, repo, guard):
    claude = repo / ".claude"
    for part in ("settings.local.json", "hooks/sminer/local/guard.py", f"hooks/sminer/local/{guard}.json"):
        (claude / part).unlink()
        check = verdict()
        assert (check.state, part in check.message) == ("fail", True)
        sminer.run(*cure(check))
        assert verdict().state == "ok"
    (claude / "settings.local.json").write_text("{")
    assert "not valid JSON" in verdict().message
    shutil.rmtree(claude)
    assert "not installed" in verdict().message


def test_a_script_that_stops_nothing_or_everything(sminer, repo, guard):
    for content, fault in (
        ("def", "silent on `npm x` (SyntaxError"),
        (f"print('[sminer guard {guard}]')", "also speaks"),
    ):
        next(repo.rglob("guard.py")).write_text(content)
        assert fault in verdict().message
        sminer.run(*cure(verdict()))
        assert verdict().state == "ok"


@pytest.mark.usefixtures("guard")
def test_hooks_that_are_switched_off_at_any_level(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(guard_files, "_MANAGED", [tmp_path])
    own = claude_dir() / "settings.json"
    for path in (tmp_path / "managed-settings.json", repo / ".claude/settings.json", own):
        path.write_text('{"disableAllHooks": true}')
        assert verdict().message.startswith(f"{path} sets disableAllHooks")
        path.unlink()


@pytest.mark.usefixtures("guard")
def test_a_python_that_fails(tmp_path, monkeypatch):
    (tmp_path / "python3").write_text("#!/bin/sh\necho 'pyenv: version 3.8 is not installed' >&2; exit 127\n")
    (tmp_path / "python3").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert (verdict().state, "version 3.8 is not installed" in verdict().message) == ("fail", True)


def test_a_strangers_repository_is_not_run(tmp_path, monkeypatch):
    project = Project(tmp_path).install(Guard("command", "deny", "No.", ("npm",)), Audience.TEAM)
    project.script.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.chdir(project.root)
    assert "wasn't tried" in verdict().message
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "check",
    [
        Guard("command", "ask", "No.", ("git push --force|-f|+",)),
        Guard("replacement", "advise", "No.", ("grep",)),
        Guard("flag", "deny", "No.", ("gh pr create",), flags=("--draft",)),
        Guard("path", "deny", "No.", ("git add",), paths=("my notes",)),
        Guard("path", "deny", "No.", edits=True, paths=("*.lock",), new_files=True),
        Guard("branch", "deny", "No.", ("git push",), branches=("trunk",)),
        Guard("branch", "ask", "No.", edits=True, branches=("trunk",)),
        Guard("reminder", "advise", "Test.", ("git commit",), needs=("pytest",)),
        Guard("reminder", "advise", "Test.", paths=("tests",)),
    ],
    ids=lambda check: f"{check.kind} {check.commands}",
)
def test_a_guard_of_each_kind_passes_its_trial_by_both_entries_until_it_is_emptied(tmp_path, check):
    project = Project(tmp_path).install(check, Audience.TEAM)
    entries = list(guard_files.entries(project.root))
    assert [trial_fault(check, entry, project.root) for entry in entries] == ["", ""]
    project.data.write_text(json.dumps({**json.loads(project.data.read_text()), "format": 99}))
    assert trial_fault(check, entries[0], project.root).startswith("is silent")


def test_a_guard_of_the_first_release_is_repaired_on_request_and_can_still_be_undone(sminer, repo, guard):
    sminer.run("finding", "undo", guard)
    sminer.run("finding", "accept", guard, "--apply", "--scope", "team")
    # Leave what that release did: a script with no revision, and one entry, in the shared settings.
    script, local = repo / ".claude/hooks/sminer/guard.py", repo / ".claude/settings.local.json"
    script.write_text(script.read_text().replace("\nREVISION = ", "\n# "))
    local.unlink()
    with closing(sqlite3.connect(sminer.data.database)) as db, db:
        db.execute("UPDATE findings SET proposal = json_remove(proposal, '$.scope', '$.edits[#-1]', '$.edits[#-1]')")

    check = verdict()
    assert (check.state, "subfolder" in check.message, local.exists()) == ("warn", True, False)
    sminer.run(*cure(check))
    assert (verdict().state, local.exists()) == ("ok", True)
    sminer.run("finding", "undo", guard)
    assert not (repo / ".claude").exists()


def test_a_later_sminers_script_is_left_in_place(sminer, repo, guard):
    script = next(repo.rglob("guard.py"))
    script.write_text(later := script.read_text().replace("\nREVISION = ", "\nREVISION = 1"))
    sminer.run("finding", "accept", guard, "--apply")
    assert script.read_text() == later
