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
