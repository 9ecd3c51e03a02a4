import pytest

from tests.remedy.world import World


@pytest.fixture
def world(tmp_path, home):
    return World(tmp_path, home)
