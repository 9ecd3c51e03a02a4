import shutil
import subprocess

import pytest

from sminerd.ingest.repos import Exclusions, fingerprint, git_root, guess_root


def add_worktree(repo, path):
    subprocess.run(["git", "worktree", "add", "-q", str(path)], cwd=repo, check=True)
    return path


def test_subfolders_and_worktrees_are_one_repository(repo, tmp_path):
    (repo / "src").mkdir()
    assert git_root(str(repo / "src")) == git_root(str(add_worktree(repo, tmp_path / "feature"))) == str(repo)
    assert git_root(str(tmp_path)) is None


def test_a_worktree_is_remembered_once_it_is_gone(history, repo, sminer, tmp_path):
    worktree = add_worktree(repo, tmp_path / "feature")
    history.correct(2, cwd=worktree)
    sminer.run("ingest")
    shutil.rmtree(worktree)
    history.correct(1, cwd=worktree)
    assert sminer.findings()[0]["repos"] == [str(repo)]


@pytest.mark.parametrize(
    ("cwd", "origin", "repo"),
    [
        ("/code/shop/.claude/worktrees/fix/src", "", "/code/shop"),
        ("/code/shop/.worktrees/team/fix", "", "/code/shop"),
        ("/code/shop-worktrees/fix", "", "/code/shop"),
        ("D:\\shop\\.claude\\worktrees\\fix", "", "D:\\shop"),
        ("/home/sam/conductor/workspaces/shop/oslo", "", "/home/sam/conductor/workspaces/shop"),
        ("/home/sam/worktrees/fix", "", "/home/sam/worktrees/fix"),
        ("/home/sam/worktrees/shop/team/fix", "", "/home/sam/worktrees/shop"),
        ("/code/shop/worktrees/fix", "", "/code/shop"),
        ("/code/trees/oak", "", "/code/trees/oak"),
        ("/code/shop/src", "/code/shop", "/code/shop"),
        ("/tmp/try", "/code/shop", "/code/shop"),
        ("/code/blog", "/code/shop", "/code/blog"),
        ("/home/sam/blog", "/home/sam", "/home/sam/blog"),
    ],
)
def test_folders_that_git_no_longer_knows(cwd, origin, repo):
    assert guess_root(cwd, origin) == repo


@pytest.mark.parametrize(
    ("glob", "covered"),
    [
        ("/code/shop", True),
        ("/code", True),
        ("/code/sh*", True),
        ("shop", True),
        ("/code/shop/**", True),
        ("/code/shop/*", True),
        ("/code/shop/docs", False),
        ("/code/sho", False),
        ("hop", False),
    ],
)
def test_a_glob_matches_a_repository_or_a_parent(glob, covered):
    assert Exclusions([glob], []).cover("/code/shop", "/code/shop/src") is covered


def test_a_forgotten_folder_covers_what_lies_under_it():
    forgotten = Exclusions([], [fingerprint("/code")])
    assert forgotten.cover("/code/shop", "/elsewhere")
    assert not forgotten.cover("/codex", "/codex")
