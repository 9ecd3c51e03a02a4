import pytest

from tests.support.analyses import Analyses


@pytest.fixture
def analyses(stages):
    """After a first full pass, over nothing."""
    started = Analyses(stages)
    started.everything()
    return started
