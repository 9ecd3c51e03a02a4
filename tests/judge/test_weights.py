import subprocess
import sys

import pytest
from msgspec.structs import replace

from sminerd.judge.model import PACKAGED, Judge
from sminerd.judge.weights import Head, pack, unpack
from sminerd.model.errors import UsageError
from sminerd.model.signals import Message

DATA = PACKAGED.read_bytes()
WEIGHTS = unpack(DATA)


def test_the_packaged_weights_are_small():
    assert len(DATA) < 2_000_000


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a weights file"),
        (b'{"message": "no"}', "not a weights file"),
        (DATA[: len(DATA) // 2], "damaged"),
        (DATA[:-2], "damaged"),
        (DATA[:-1] + bytes([DATA[-1] ^ 1]), "damaged"),
        (pack(replace(WEIGHTS, lasting=Head(b"\0\0", 0.0))), "damaged"),
        (pack(replace(WEIGHTS, features="0")), "another version"),
    ],
    ids=["empty", "json", "half", "no checksum", "bad checksum", "short table", "other features"],
)
def test_a_bad_file_is_refused_with_cause_and_cure(tmp_path, data, cause):
    (tmp_path / "mine").write_bytes(data)
    with pytest.raises(UsageError, match=f"mine.*{cause}") as raised:
        Judge.load(tmp_path / "mine")
    assert "judge.weights" in raised.value.hint


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"gone.*No such file"):
        Judge.load(tmp_path / "gone")


def test_thresholds_and_version_come_from_the_file(tmp_path):
    (tmp_path / "copy").write_bytes(DATA)
    (tmp_path / "eager").write_bytes(pack(replace(WEIGHTS, thresholds=replace(WEIGHTS.thresholds, pushback=0.0))))
    eager = Judge.load(tmp_path / "eager")
    assert eager.judge(Message("thanks")).is_pushback
    assert Judge.load(tmp_path / "copy").version == Judge.load().version != eager.version


def test_judging_needs_no_numpy():
    script = (
        "import sys; from sminerd.judge.model import Judge, Message;"
        "Judge.load().judge(Message('no')); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_only_weights_for_other_features_give_way_to_the_packaged_ones(tmp_path):
    (tmp_path / "old").write_bytes(pack(replace(WEIGHTS, features="2.0")))
    (tmp_path / "broken").write_bytes(DATA[:-2])
    judge = Judge.load_or_packaged(tmp_path / "old")
    assert judge.version == Judge.load().version
    assert f"{tmp_path}/old" in judge.problem.message
    assert Judge.load_or_packaged(PACKAGED).problem is None
    with pytest.raises(UsageError, match="damaged"):
        Judge.load_or_packaged(tmp_path / "broken")


def test_after_an_upgrade_the_report_comes_and_says_how_to_mend_the_users_weights(sminer, history, tmp_path):
    (tmp_path / "mine.bin").write_bytes(pack(replace(WEIGHTS, features="2.0")))
    sminer.configure(f'judge.weights = "{tmp_path}/mine.bin"')
    history.correct(3)
    done = sminer.run("report")
    said = " ".join((done.stdout + done.stderr).split())
    assert "testify" in said
    assert "The packaged weights are used instead" in said
    assert "sminerd.judge.train" in said
