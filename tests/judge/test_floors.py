"""Floors on the project's own labelled set. They catch a regression; they don't estimate real precision."""

from pathlib import Path

from sminerd.evaluate.messages import measure
from sminerd.judge.labelled import parse_labels
from sminerd.judge.model import Judge
from sminerd.judge.training.examples import examples
from sminerd.language.cues import has_cue
from sminerd.language.tokens import tokens

FILE = Path(__file__).parents[2] / "testdata/labels/candidates.jsonl"
ROWS = parse_labels(FILE.read_bytes(), FILE.name)
VERDICTS = list(map(Judge.load().judge, (row.message for row in ROWS)))
CORRECTIONS = [row.correction for row in ROWS]


def test_the_set_is_large_enough_and_kept_out_of_training():
    trained_on = {tuple(tokens(row.message.text)) for row in examples()}
    assert len(ROWS) >= 200
    assert [row.message.text for row in ROWS if tuple(tokens(row.message.text)) in trained_on] == []


def test_pushback():
    score = measure((verdict.is_pushback for verdict in VERDICTS), CORRECTIONS)
    assert score.precision >= 0.95
    assert score.recall >= 0.68


def test_lasting_guidance():
    score = measure((verdict.is_lasting for verdict in VERDICTS), (row.durable for row in ROWS))
    assert score.precision >= 0.9
    assert score.recall >= 0.7


def test_candidates_hold_nearly_all_that_matters_and_leave_out_much_else():
    score = measure((verdict.is_candidate for verdict in VERDICTS), (row.correction or row.durable for row in ROWS))
    assert score.recall >= 0.95
    assert score.precision >= 0.62


def test_the_judge_beats_the_cues():
    cues = measure((has_cue(row.message.text) for row in ROWS), CORRECTIONS)
    judge = measure((verdict.is_pushback for verdict in VERDICTS), CORRECTIONS)
    assert judge.precision > cues.precision
    assert judge.recall > cues.recall
