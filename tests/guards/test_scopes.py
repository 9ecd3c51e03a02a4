"""Whose files a guard goes into, and which sessions and folders it then covers."""

import json
import subprocess

import pytest

from sminerd.agents.claude_code.setup import ClaudeSetup
from sminerd.guards.bundle import is_newer_script, script
from sminerd.instructions.disk import Disk
from sminerd.model.guards import Guard
from sminerd.model.remedies import Audience
from tests.guards.project import Project, install

NO_NPM = Guard("replacement", "deny", "Use pnpm.", ("npm",))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def untracked(project):
    status = ["git", "ls-files", "--others", "--exclude-standard"]
    return subprocess.run(status, cwd=project.root, capture_output=True, text=True, check=True).stdout.split()


def test_a_personal_guard_leaves_nothing_to_commit(project):
    assert project.install(NO_NPM).hook.path.endswith("settings.local.json")
    assert untracked(project) == []


def test_the_teams_files_name_no_path_of_this_machine(project, tmp_path):
    project.install(NO_NPM, Audience.TEAM)
    assert untracked(project) == [
        ".claude/hooks/sminer/f1.json",
        ".claude/hooks/sminer/guard.py",
        ".claude/settings.json",
    ]
    assert not any(str(tmp_path) in (project.root / name).read_text() for name in untracked(project))


def test_the_personal_entry_of_a_shared_guard_speaks_only_where_the_shared_one_is_not_read(project):
    project.hook = project.install(NO_NPM, Audience.TEAM).hooks[1]
    assert project.bash("npm i") is None
    project.env["CLAUDE_PROJECT_DIR"] = str(project.root / "sub dir")
    assert project.bash("npm i", cwd="sub dir")


def test_a_personal_guard_outlives_a_move_of_its_checkout(project):
    project.install(NO_NPM)
    project.root = project.root.rename(project.root.with_name("moved"))
    project.env["CLAUDE_PROJECT_DIR"] = str(project.root)
    assert project.bash("npm i")


@pytest.mark.parametrize("why", ["no git", "started outside", "local settings are committed"])
def test_an_entry_in_the_users_own_settings_is_silent_outside_its_project(project, tmp_path, why):
    if why == "no git":
        (project.root / ".git").rename(tmp_path / "gone")
    if "committed" in why:
        project.write(".claude/settings.local.json", "{}")
        project.commit()
    project.install(NO_NPM, started_outside=why == "started outside")
    assert "f1" in json.dumps(json.loads((project.claude / "settings.json").read_text()))
    project.env["CLAUDE_PROJECT_DIR"] = str(tmp_path)
    assert project.bash("npm i", cwd="sub dir")
    assert project.bash("cd 'my repo' && npm i", cwd="..")
    assert project.bash("npm i", cwd="..") is None


@pytest.mark.parametrize(("everywhere", "speaks"), [(False, False), (True, True)])
def test_another_repository_is_covered_only_by_a_guard_for_all(project, everywhere, speaks):
    project.install(NO_NPM, everywhere=everywhere).git("init -q ../other")
    assert bool(project.bash("cd ../other && npm i")) == speaks
    assert project.bash("cd $WEB && npm i")


@pytest.mark.parametrize(("mark", "pointer"), [(".jj/repo", ".jj/repo"), (".hg/sharedpath", ".hg")])
def test_a_workspace_of_jj_or_mercurial_is_part_of_its_project(project, tmp_path, mark, pointer):
    project.install(NO_NPM).write(f"../second/{mark}", str(project.root / pointer))
    project.env["CLAUDE_PROJECT_DIR"] = str(tmp_path / "second")
    assert project.bash("npm i", cwd="../second")


def test_only_a_later_sminers_script_counts_as_newer():
    assert not any(map(is_newer_script, [script(), "FORMAT = 1  # the first release had no revision", ""]))
    assert is_newer_script(script().replace("\nREVISION = ", "\nREVISION = 1"))
    assert is_newer_script(script().replace("\nFORMAT = ", "\nFORMAT = 1"))


@pytest.mark.parametrize("scope", Audience)
def test_an_installed_guard_covers_its_rule_in_its_own_project_alone(tmp_path, scope):
    repo, claude = tmp_path / "next.js", tmp_path / "claude"
    (repo / ".git").mkdir(parents=True)
    (plain := tmp_path / "plain").mkdir()
    for folder in (repo, plain):
        install(NO_NPM, folder, claude, scope)
    setup = ClaudeSetup(Disk(), claude)
    assert {enforcer.messages for enforcer in setup.enforcers(str(repo))} == {("Use pnpm.",)}
    assert setup.enforcers("") == []
