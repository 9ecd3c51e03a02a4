import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.stories import assert_as_a_clean_run, tell


@pytest.fixture
def decided(history, sminer, tmp_path):
    """A running daemon with one finding dismissed and one accepted. Gives the check that every fault must end with."""
    tell(history, sessions=6, steps=12)
    sminer.start()
    with sminer.client() as client:
        dismissed, accepted, *_ = (one.id for one in client.findings().findings if one.remedy.kind != "none")
        client.dismiss([dismissed])
        client.accept([accepted])

    def nothing_is_lost(root=None):
        assert_as_a_clean_run(sminer, tmp_path, root)
        with sminer.client() as client:
            assert [client.finding(name).status for name in (dismissed, accepted)] == ["dismissed", "accepted"]

    return nothing_is_lost


@pytest.fixture
def instructions(repo):
    """Files in which the audit finds something. Gives the kinds of its notes."""
    (repo / "CLAUDE.md").write_text("- The linters are in `.lint.yml`.\n")
    (repo / "AGENTS.md").write_text("- Keep each function short.\n")
    (repo / ".lint.yaml").touch()
    subprocess.run(["git", "add", "."], cwd=repo, check=True)
    return {"stale", "not_loaded"}


class Fault:
    """A function of sminer's that goes wrong, in any process that is started with `environment`."""

    def __init__(self, folder):
        folder.mkdir()
        shutil.copy(Path(__file__).with_name("sabotage.py"), folder / "sitecustomize.py")
        self._folder = folder
        self.environment = {"PYTHONPATH": str(folder)}

    def into(self, function, how="raises", when="True", constants=None):
        """`when` is an expression on `arguments` and `is_first`. `constants` are set as well, such as a deadline."""
        constants = {f"sminerd.{name}": value for name, value in (constants or {}).items()}
        fault = {"function": f"sminerd.{function}", "how": how, "when": when, "constants": constants}
        (self._folder / "fault.json").write_text(json.dumps(fault))
        return self.environment

    def mend(self):
        assert self.strikes, "the broken function was never called"
        (self._folder / "fault.json").unlink()

    @property
    def strikes(self):
        """How often it has gone wrong."""
        path = self._folder / "strikes"
        return len(path.read_text()) if path.exists() else 0


@pytest.fixture
def fault(tmp_path):
    return Fault(tmp_path / "fault")
