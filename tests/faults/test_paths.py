"""Folders whose names aren't UTF-8, which Linux allows."""

import os
import subprocess
import sys

import pytest

from tests.support.product import PATIENCE, git_repository

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")


@pytest.fixture
def latin(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    return folder


@pytest.mark.parametrize(
    "variable", ["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "SMINER_ROOTS"]
)
def test_a_folder_that_sminer_needs_is_refused_by_name(latin, sminer, variable):
    env = {variable: str(latin)}
    error = sminer.error("report", expect=2, env=env)
    assert "isn't UTF-8" in error["message"]
    assert r"caf\xe9" in error["message"]
    assert variable.replace("SMINER_ROOTS", "roots") in error["hint"]
    assert r"caf\xe9" in sminer.run("doctor", expect=1, env=env).stdout
    assert not sminer.json("doctor", expect=1, env=env)["ok"]
    daemon = sminer.spawn("sminerd", env=os.environ | env, stderr=subprocess.PIPE, text=True)
    assert r"caf\xe9" in daemon.communicate(timeout=PATIENCE)[1]
    assert daemon.returncode == 2


def test_so_is_one_on_the_command_line_or_behind_a_link(latin, sminer, tmp_path):
    (tmp_path / "link").symlink_to(latin)
    for command in (["report", "--root", latin], ["report", "--root", tmp_path / "link"], ["audit", "--repo", latin]):
        assert r"caf\xe9" in sminer.error(*command, expect=2)["message"]


def test_a_data_directory_that_only_lies_in_one_works(history, latin, sminer, tmp_path):
    history.correct(3)
    (tmp_path / "link").symlink_to(latin)
    assert len(sminer.json("report", env={"XDG_DATA_HOME": str(tmp_path / "link")})["findings"]) == 1


@pytest.mark.parametrize("spelling", ["link", "caf\ufffd", os.fsdecode(b"caf\xe9")], ids=ascii)
def test_the_sessions_of_a_repository_in_one_count(history, latin, sminer, tmp_path, spelling):
    (git_repository(latin / "shop") / "CLAUDE.md").write_text("- The linters are in `.lint.yml`.\n")
    (tmp_path / "link").symlink_to(latin)
    history.correct(3, cwd=tmp_path / spelling / "shop")
    report = sminer.json("report")
    assert ([one["count"] for one in report["findings"]], report["notices"]) == ([3], [])


def test_files_with_such_names_in_a_repository_stop_nothing(history, repo, sminer):
    history.correct(3)
    for name in (b".claude/rules/caf\xe9.md", b"caf\xe9/CLAUDE.md", b".claude/skills/caf\xe9/SKILL.md"):
        (repo / os.fsdecode(name)).parent.mkdir(parents=True)
        (repo / os.fsdecode(name)).write_text("- Don't use testify: see `docs/gone.md`.\n")
    subprocess.run(["git", "add", "."], cwd=repo, check=True)
    assert sminer.json("report")["notices"] == []
    assert sminer.json("distill", "next")["tasks"]
