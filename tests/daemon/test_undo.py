"""An undo says where a fix is, and can take it out for as long as it is anywhere."""

import json
import shutil

import pytest

from tests.support.layouts import git

RULE = "Write table-driven tests without testify."


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Add a rule")


def has_rule(folder):
    return any("table-driven" in path.read_text() for path in folder.glob("*.md"))


@pytest.fixture
def fix(history, repo, sminer):
    """The id of a finding whose line is in CLAUDE.md, on the branch `feature`."""
    git(repo, "switch", "-c", "feature")
    history.correct(3)
    sminer.start()
    name = sminer.findings()[0]["id"]
    sminer.run("finding", "accept", name, "--apply", "--rule", RULE, "--target", repo / "CLAUDE.md")
    return name


def refusal(sminer, name):
    error = sminer.error("finding", "undo", name, expect=5)
    assert sminer.json("finding", "show", name)["status"] == "accepted"
    return f"{error['message']} {error['hint']}"


def test_on_another_branch_it_names_the_branch_that_has_the_fix(fix, repo, sminer):
    commit(repo)
    git(repo, "switch", "main")
    assert "on the branch feature" in refusal(sminer, fix)
    git(repo, "switch", "feature")
    assert "Undone" in sminer.run("finding", "undo", fix).stdout
    assert not has_rule(repo)


def test_a_stashed_fix_is_found(fix, repo, sminer):
    git(repo, "stash", "--include-untracked")
    assert "in stash@{0}" in refusal(sminer, fix)


def test_a_committed_fix_can_be_undone_again_until_its_removal_is_committed(fix, repo, sminer):
    commit(repo)
    assert "in the last commit" in sminer.run("finding", "undo", fix).stderr
    git(repo, "restore", ".")
    sminer.run("finding", "undo", fix)
    assert not has_rule(repo)


def test_a_fix_that_is_out_leaves_no_receipt(fix, repo, sminer):
    sminer.run("finding", "undo", fix)
    (repo / "CLAUDE.md").write_text(f"- {RULE}\n")
    sminer.run("finding", "undo", fix)
    assert has_rule(repo)


def test_under_other_version_control_the_receipt_stays(fix, repo, sminer):
    (repo / ".git").rename(repo / ".hg")
    committed = (repo / "CLAUDE.md").read_text()
    sminer.run("finding", "undo", fix)
    (repo / "CLAUDE.md").write_text(committed)
    sminer.run("finding", "undo", fix)
    assert not has_rule(repo)


def test_another_worktree_is_named_and_changed_only_on_request(fix, repo, sminer, tmp_path):
    commit(repo)
    git(repo, "worktree", "add", tmp_path / "login")
    assert f"--repo {tmp_path / 'login'}" in " ".join(sminer.json("finding", "undo", fix)["warnings"])
    assert (has_rule(repo), has_rule(tmp_path / "login")) == (False, True)
    sminer.run("finding", "undo", fix, "--repo", tmp_path / "login")
    assert not has_rule(tmp_path / "login")


def test_a_renamed_repository_is_found(fix, repo, sminer):
    renamed = repo.rename(repo.with_name("store"))
    assert f"--repo {renamed}" in refusal(sminer, fix)
    sminer.run("finding", "undo", fix, "--repo", renamed / "typo", expect=2)
    assert "Undone" in sminer.run("finding", "undo", fix, "--repo", ".", cwd=renamed).stdout
    assert [path.name for path in renamed.iterdir()] == [".git"]
    assert not repo.exists()


def test_a_repository_that_cannot_be_found_keeps_its_receipt(fix, repo, sminer, tmp_path):
    (tmp_path / "far").mkdir()
    moved = shutil.move(repo, tmp_path / "far/away")
    done = sminer.run("finding", "undo", fix)
    assert (done.stdout.split()[0], "is gone" in done.stderr) == ("Reopened", True)
    sminer.run("finding", "undo", fix, "--repo", moved)
    assert not has_rule(moved)


def test_a_reworded_line_is_pointed_out_and_left(fix, repo, sminer):
    (repo / "CLAUDE.md").write_text("- Be brief.\n- Tests are table-driven, and never use testify.\n")
    assert f"line 2 of {repo / 'CLAUDE.md'}" in refusal(sminer, fix)
    (repo / "CLAUDE.md").write_text("- Be brief.\n")
    assert sminer.json("finding", "undo", fix)["absent"] == [fix]


@pytest.mark.parametrize("name", ["AGENTS.md", ".claude/rules/tests.md", "docs/style.md"])
def test_a_line_that_has_moved_is_pointed_out(fix, repo, sminer, name):
    (repo / name).parent.mkdir(parents=True, exist_ok=True)
    (repo / "CLAUDE.md").rename(repo / name)
    assert f"has moved to {repo / name}" in refusal(sminer, fix)


def test_both_wordings_of_a_fix_that_was_accepted_twice_come_out(fix, repo, sminer):
    sminer.run("finding", "reopen", fix)
    sminer.run("finding", "accept", fix, "--apply", "--rule", "Keep assertions plain.")
    assert "Undone" in sminer.run("finding", "undo", fix).stdout
    assert not (repo / "CLAUDE.md").exists()


def test_a_guard_whose_entry_was_edited_and_moved_comes_out(history, repo, sminer):
    for package in ("zod", "vite", "marked"):
        history.session().bash(f"npm install {package}").says("No, use pnpm, not npm.").bash(f"pnpm add {package}")
    name = sminer.findings()[0]["id"]
    sminer.run("finding", "accept", name, "--apply", "--scope", "team")
    shared, own = repo / ".claude/settings.json", repo / ".claude/settings.local.json"
    settings = json.loads(shared.read_text())
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"] = 30
    own.write_text(json.dumps(settings | {"model": "small"}))
    shared.unlink()
    sminer.run("finding", "undo", name)
    assert json.loads(own.read_text()) == {"model": "small"}


def test_an_import_stays_while_a_later_fix_needs_it(history, repo, sminer):
    (repo / "AGENTS.md").write_text("- Be brief.\n")
    first, second = (sminer.json("finding", "add", rule, "--repo", repo)["id"] for rule in (RULE, "Never use floats."))
    for name in (first, second):
        sminer.run("finding", "accept", name, "--apply", "--target", repo / "CLAUDE.md")
    sminer.run("finding", "undo", first)
    assert not has_rule(repo)
    assert "@AGENTS.md" in (repo / "CLAUDE.md").read_text()
