import shutil
import subprocess

import pytest

from tests.support.product import BIN


def completions(sminer, line):
    words = line.split(" ")
    env = {"_SMINERCTL_COMPLETE": "zsh_complete", "COMP_WORDS": line, "COMP_CWORD": str(len(words) - 1)}
    lines = sminer.run(env=env).stdout.splitlines()
    return dict(zip(lines[1::3], lines[2::3], strict=True))


def test_commands_options_and_finding_ids_are_completed(sminer, history):
    history.correct()
    sminer.start()
    (finding,) = sminer.findings()
    assert list(completions(sminer, "sminerctl rev")) == ["review"]
    assert list(completions(sminer, "sminerctl finding accept --ap")) == ["--apply"]
    for command in ("review", "finding show", "finding accept", "finding dismiss"):
        assert completions(sminer, f"sminerctl {command} {finding['id'][:2]}") == {finding["id"]: finding["title"]}
    assert completions(sminer, "sminerctl finding show z") == {}


@pytest.mark.skipif(
    not shutil.which("bash") or subprocess.run(["bash", "-c", "((BASH_VERSINFO > 4))"]).returncode,
    reason="needs bash 5",
)
def test_bash_completes_an_id_with_no_daemon_running(sminer, history):
    history.correct()
    (finding,) = sminer.findings()
    script = f"""
        PATH="{BIN}:$PATH"
        eval "$(_SMINERCTL_COMPLETE=bash_source sminerctl)"
        COMP_WORDS=(sminerctl finding show ""); COMP_CWORD=3
        _sminerctl_completion sminerctl
        echo "${{COMPREPLY[@]}}"
    """
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == [finding["id"]]
    assert not sminer.status().running
