"""The guard's reading of a line, judged by what real bash runs when every program is a stub."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from sminerd.guards.install import as_data
from sminerd.guards.script.hook import decide
from sminerd.model.guards import Guard

TABLE = (Path(__file__).parents[2] / "testdata/guards/commands.txt").read_text()
WITHIN, BEYOND = (part.strip().split("\n\n") for part in TABLE.split("\n\n", 1)[1].split("\n# beyond\n"))
NO_FORCE = as_data("f1", Guard("command", "deny", "Don't.", ("git push --force|-f|+",)))
REAL = ("bash", "sh", "cat", "env", "find", "nice", "nohup", "tail", "timeout", "xargs", "echo")
STUBS = {
    "git": 'IFS="|"; echo "$*|" >> "$LOG"',
    "sudo": '"$@"',
    **dict.fromkeys(("gh", "grep", "rm"), ":"),
}
FORCED = re.compile(r"^(?:(?:-[Cc]|--git-dir)\|[^|]*\||--[^|]*\|)*push\|(?:.*\|)?(?:--force|-u?fu?|\+[^|]*)\|", re.M)


@pytest.fixture
def forces_a_push(tmp_path):
    for folder in ("bin", "api", "sub dir"):
        (tmp_path / folder).mkdir()
    for name in REAL:
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed")
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    for name, body in STUBS.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / "bin" / name).chmod(0o755)

    def run(line):
        log = tmp_path / "log"
        log.write_text("")
        env = {"PATH": str(tmp_path / "bin"), "LOG": str(log), "HOME": str(tmp_path)}
        done = subprocess.run(["bash", "-c", line], cwd=tmp_path, env=env, input="", capture_output=True, text=True)
        assert not re.search("not found|syntax error", done.stderr), line
        return FORCED.search(log.read_text()) is not None

    return run


def denies(line):
    return decide(NO_FORCE, {"cwd": "/", "tool_name": "Bash", "tool_input": {"command": line}}) is not None


def test_the_guard_denies_just_the_lines_that_force_a_push(forces_a_push):
    truth = {line: forces_a_push(line) for line in WITHIN}
    assert [line for line in WITHIN if denies(line) != truth[line]] == []
    assert (sum(truth.values()), len(truth)) == (93, 146)  # the figures in docs/evaluation.md


def test_the_limits_that_the_manual_names_are_still_limits(forces_a_push):
    verdicts = [(forces_a_push(line), denies(line)) for line in BEYOND]
    assert verdicts == [(True, False)] * 6 + [(False, True)] * 2
