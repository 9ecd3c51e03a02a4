import os
import signal
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, settings

from tests.support.messages_api import MessagesApi
from tests.support.product import Product, git_repository
from tests.support.stages import Stages
from tests.support.transcripts import IDS, History

settings.register_profile(
    "quick", derandomize=True, max_examples=100, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True, specname="pytest_runtest_setup")
def pytest_skip_setup_without_program():
    with _skipped_without_program():
        return (yield)


@pytest.hookimpl(wrapper=True, specname="pytest_runtest_call")
def pytest_skip_call_without_program():
    with _skipped_without_program():
        return (yield)


@contextmanager
def _skipped_without_program():
    """`make test` needs only Python and make. CI installs these, so nothing is skipped there."""
    try:
        yield
    except FileNotFoundError as error:
        if error.filename not in ("git", "patch", "ps"):
            raise
        pytest.skip(f"needs {error.filename}")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, request):
    """Every test gets an empty HOME and an environment with nothing of the developer's in it."""
    folder = tmp_path / "home"
    folder.mkdir()
    IDS.seed(request.node.name)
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


@pytest.fixture
def client(sminer):
    """A client in this process. It starts a temporary daemon."""
    with sminer.client() as connected:
        yield connected


@pytest.fixture
def stages(history, tmp_path):
    pipeline = Stages(history.root, tmp_path)
    yield pipeline
    pipeline.db.close()


@pytest.fixture
def api(sminer, monkeypatch):
    """A fake classifier that is not enabled yet. It takes any message about testify as the same rule."""
    server = MessagesApi()
    monkeypatch.setenv("SMINER_CLASSIFIER_BASE_URL", server.url)
    yield server
    server.close()


@pytest.fixture
def classifier(api, sminer):
    """The same, enabled: a key alone, which is consent to send messages only."""
    sminer.run("classifier", "enable", stdin="dummy-key-1\n")
    return api
