"""A corrupt database is moved aside and rebuilt."""

import shutil

import pytest

from tests.support.product import until
from tests.support.stories import tell

DAMAGE = {
    "header": lambda data: b"garbage!" * 512 + data[4_096:],
    "pages": lambda data: data[:16_384] + b"\xff" * (len(data) - 16_384),
    "cut short": lambda data: data[: len(data) // 2],
    "emptied": lambda _: b"",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_decisions_and_evidence_come_back_though_the_transcripts_are_gone(decided, history, sminer, tmp_path, damage):
    sminer.stop()
    shutil.move(history.root, tmp_path / "all")
    sminer.data.database.write_bytes(DAMAGE[damage](sminer.data.database.read_bytes()))
    tell(history, sessions=2, steps=10, seed=1)
    assert "was corrupt" in sminer.json("report")["notices"][0]
    assert list(sminer.data.root.glob("sminer.db.corrupt-*"))
    shutil.copytree(history.root, tmp_path / "all", dirs_exist_ok=True)
    decided(tmp_path / "all")


def test_damage_under_a_running_daemon(decided, sminer):
    sminer.stop()
    daemon = sminer.start()
    sminer.run("analyze")
    with sminer.data.database.open("r+b") as file:
        file.write(DAMAGE["pages"](sminer.data.database.read_bytes()))
    assert "was corrupt" in sminer.json("report")["notices"][0]
    until(lambda: sminer.status().pid == daemon.pid)
    decided()


def test_paid_verdicts_come_back(classifier, history, sminer):
    history.correct(3)
    sminer.run("analyze")
    bought = len(classifier.requests)
    sminer.data.database.write_bytes(DAMAGE["header"](b""))
    assert sminer.json("run")["findings"][0]["classifier_confirmed"]
    assert len(classifier.requests) == bought
