import os
import tempfile
from pathlib import Path

import pytest

from tests.service.standins import Desktop, Managers


@pytest.fixture(autouse=True)
def managers(home, tmp_path, monkeypatch):
    standins = Managers(tmp_path / "managers")
    monkeypatch.setenv("PATH", f"{standins.folder}{os.pathsep}{os.environ['PATH']}")
    yield standins
    standins.close()


@pytest.fixture
def bus(home, monkeypatch):
    """A session bus with no notification server on it yet."""
    with tempfile.TemporaryDirectory() as folder:  # short enough for a socket address
        private = Desktop(Path(folder))
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", private.address)
        yield private
        private.close()


@pytest.fixture
def desktop(bus):
    bus.log_in()
    return bus
