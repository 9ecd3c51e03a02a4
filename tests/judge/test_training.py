import json
import os
import subprocess
import sys
import zlib

import numpy as np
import pytest
from click.testing import CliRunner

from sminerd.judge.model import Judge
from sminerd.judge.train import main
from sminerd.judge.training import thresholds
from sminerd.judge.training.regression import Sparse, intercept, probability, regress
from sminerd.model.signals import Message

ODD_PHRASE = "blorp the snarf"


@pytest.fixture
def labels(tmp_path):
    """Ada says an odd phrase as a correction. Bo never does."""
    rows = [{"history": "ada", "message": f"{ODD_PHRASE} {n}", "correction": True} for n in range(15)]
    rows += [{"history": who, "message": f"open page {n}", "correction": False} for who in ("ada", "bo") for n in "123"]
    rows += [{"history": "bo", "message": "no, not that one", "correction": True, "reply": "Sorry."}]
    path = tmp_path / "labels.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def train(*words, hash_seed):
    environment = os.environ | {"PYTHONHASHSEED": hash_seed, "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-m", "sminerd.judge.train", *map(str, words)], env=environment, check=True)


def test_leaving_a_history_out_unlearns_it_and_is_reproducible(labels, tmp_path):
    train(labels, "--each-history", tmp_path / "each", hash_seed="1")
    train(labels, "--without", "ada", "-o", tmp_path / "again", hash_seed="2")

    assert sorted(path.name for path in (tmp_path / "each").iterdir()) == ["ada", "bo"]
    assert (tmp_path / "again").read_bytes() == (tmp_path / "each/ada").read_bytes()
    assert Judge.load(tmp_path / "each/bo").judge(Message(ODD_PHRASE)).is_pushback
    assert b"snarf" not in zlib.decompress((tmp_path / "each/bo").read_bytes().partition(b"\n")[2])
    assert not Judge.load(tmp_path / "each/ada").judge(Message(ODD_PHRASE)).is_pushback


@pytest.mark.parametrize(
    ("content", "words", "complaint"),
    [
        (None, ["-o", "out"], "No such file"),
        ("", ["-o", "out"], "No labelled rows"),
        ("{", ["-o", "out"], "line 1"),
        ('{"message": "a", "correction": true}', [], "-o FILE"),
        ('{"message": "a", "correction": true}', ["-o", "out", "--without", "cy"], "'cy'"),
        ('{"message": "a", "correction": true, "history": "../up"}', ["--each-history", "out"], "can't name a file"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(tmp_path, monkeypatch, content, words, complaint):
    monkeypatch.chdir(tmp_path)
    if content is not None:
        (tmp_path / "labels").write_text(content)
    result = CliRunner().invoke(main, ["labels", *words])
    assert result.exit_code == 2
    assert complaint in result.output
    assert not (tmp_path / "out").exists()


def test_regression_recovers_the_weights_that_made_the_data():
    random = np.random.default_rng(0)
    present = random.random((20_000, 3)) < 0.4
    odds = present @ [2.0, -1.0, 0.0]
    truth = random.random(len(odds)) < probability(odds - 0.5)
    rows, columns = np.nonzero(present)
    matrix, importance = Sparse(rows, columns, np.ones(len(rows)), *present.shape), np.ones(len(odds))

    assert regress(matrix, truth, importance, penalty=1.0) == pytest.approx([2, -1, 0], abs=0.1)
    assert intercept(odds, truth, importance) == pytest.approx(-0.5, abs=0.05)


def test_thresholds_keep_their_promises_on_calibrated_probabilities():
    random = np.random.default_rng(0)
    pushback, lasting = random.beta(0.2, 1.2, (2, 20_000))
    is_pushback, is_lasting = random.random((2, 20_000)) < [pushback, lasting]

    assert 0.85 < is_pushback[pushback >= thresholds.precise(pushback, is_pushback)].mean() < 0.9
    assert 0.25 < thresholds.balanced(lasting, is_lasting) < 0.4
    least_pushback, least_lasting = thresholds.wide(pushback, is_pushback, lasting, is_lasting)
    assert 0.42 < ((pushback >= least_pushback) | (lasting >= least_lasting)).mean() < 0.5
