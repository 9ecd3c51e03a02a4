import os

import pytest

from tests.ways.stand_ins import LocalServer, Program


@pytest.fixture(autouse=True)
def claude(home, tmp_path, monkeypatch):
    """It comes first on PATH in every test here, so that none can start the developer's own."""
    program = Program(tmp_path / "claude-bin", "claude")
    monkeypatch.setenv("PATH", f"{program.folder}{os.pathsep}{os.environ['PATH']}")
    return program


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path / "model-bin", "model")


@pytest.fixture
def server(home, monkeypatch):
    local = LocalServer()
    monkeypatch.setenv("SMINER_DISTILL_URL", local.url)
    yield local
    local.shutdown()
    local.server_close()
