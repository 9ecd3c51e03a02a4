import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.product import Product, git_repository
from tests.support.transcripts import History

settings.register_profile(
    "quick", derandomize=True, max_examples=100, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets an empty HOME and an environment with nothing of the developer's in it."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in os.environ.keys() - {"PATH", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("LANG", "C.UTF-8")
    return folder


@pytest.fixture
def repo(tmp_path):
    return git_repository(tmp_path / "shop")


@pytest.fixture
def history(home, repo):
    """The user's transcripts. Sessions run in `repo` unless told otherwise."""
    return History(home / ".claude" / "projects", repo)


@pytest.fixture
def sminer(home, tmp_path):
    """The real commands. Whatever a test starts is ended with it."""
    product = Product(tmp_path)
    yield product
    product.close()
