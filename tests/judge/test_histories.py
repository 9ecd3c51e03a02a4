"""`make evaluate`, on made-up histories."""

import json
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from sminerd.evaluate.__main__ import main
from sminerd.evaluate.histories import HistoryLabel
from sminerd.evaluate.measures import Ratio, pooled, score
from sminerd.evaluate.mining import MinedFinding, MinedSignal
from sminerd.judge.model import PACKAGED
from sminerd.judge.weights import pack, unpack
from sminerd.model.signals import SignalKind
from tests.support.transcripts import Session

ROOT = Path(__file__).parents[2]
WEIGHTS = unpack(PACKAGED.read_bytes())
START = datetime(2024, 3, 1, tzinfo=UTC)
RULE = "No, don't use npm. We always use pnpm"


@pytest.fixture
def folder(tmp_path):
    """Ada states one rule five times. Bo's only correction has no tell-tale word."""
    folder, rows = tmp_path / "my histories", []
    for day, (who, text) in enumerate([("ada", RULE)] * 5 + [("bo", "the footer")]):
        session = Session(folder / who / "projects", tmp_path / "shop", start=START + timedelta(days=day))
        session.says(f"add library {day}").bash("npm install left-pad").says(text).replies("Switching.")
        row = {"history": who, "session": session.id, "message": text, "correction": True}
        rows.append(row | {"groups": ["pnpm"] if text == RULE else []})
    (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder


def evaluate(*words):
    return CliRunner().invoke(main, list(map(str, words)))


def test_each_history_is_scored_apart_from_the_users_own_settings_and_files(folder, home, monkeypatch):
    monkeypatch.setenv("SMINER_MIN_COUNT", "50")
    before = sorted([*folder.rglob("*"), *home.rglob("*")])

    ada, finding, bo, total = evaluate(folder, "-v").output.splitlines()

    assert ada.startswith("ada: precision 5/5 (100%), recall 5/5 (100%), top five real 1/1 (100%)")
    assert finding.split()[0] == "real"
    assert bo.startswith("bo: precision 0/0, recall 0/1 (0%)")
    assert "recall 5/6 (83%)" in total
    assert "big rules found 1/1" in total
    assert sorted([*folder.rglob("*"), *home.rglob("*")]) == before


@pytest.mark.parametrize("given", ["weights", "weights/bo"])
def test_other_weights_are_used(folder, tmp_path, given):
    (tmp_path / "weights").mkdir()
    eager = replace(WEIGHTS, thresholds=replace(WEIGHTS.thresholds, pushback=0.0))
    (tmp_path / "weights/bo").write_bytes(pack(eager))
    assert "all: precision 1/1" in evaluate(folder, "--history", "bo", "--weights", tmp_path / given).output


@pytest.mark.parametrize(
    ("labels", "words", "complaint"),
    [
        (None, [], "labels.jsonl: No such file"),
        ("", [], "has no labels"),
        (
            '{"history": "ada", "message": "a", "correction": true}',
            [],
            "line 1: Object missing required field `session`",
        ),
        ('{"history": "cy", "session": "s", "message": "a", "correction": true}', [], "cy/projects is not a folder"),
        (..., ["--history", "cy"], "Choose from ['ada', 'bo']"),
        (..., ["--weights", "."], "ada as the judge's weights: No such file"),
        (..., ["--weights", "old"], "another version"),
    ],
)
def test_bad_input_is_explained_before_anything_runs(folder, tmp_path, monkeypatch, labels, words, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").write_bytes(pack(replace(WEIGHTS, features="0")))
    if labels is None:
        (folder / "labels.jsonl").unlink()
    elif labels is not ...:
        (folder / "labels.jsonl").write_text(labels)
    result = evaluate(folder, *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert complaint in result.stderr


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize("word", ["my histories", "DIR=my histories", "test"])
def test_make_takes_the_folder_as_a_word_or_as_a_variable(folder, tmp_path, word):
    shutil.copy(ROOT / "Makefile", tmp_path)
    (tmp_path / "test").symlink_to(folder)
    command = ["make", "-o", ".venv/product", f"BIN={Path(sys.executable).parent}", "ARGS=--history bo"]
    done = subprocess.run([*command, "evaluate", word], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert [line.split(":")[0] for line in done.stdout.splitlines() if not line.startswith("make[")] == ["bo", "all"]


def label(minute, *groups, correction=True, **fields):
    return HistoryLabel(
        "ada", "s", f"message {minute}", correction, START + timedelta(minutes=minute), groups=groups, **fields
    )


def signal(minute, *findings, kind=SignalKind.CORRECTION, excerpt="", confirmed=True):
    return MinedSignal(kind, "s", START + timedelta(minutes=minute), excerpt, confirmed, findings)


def test_only_confirmed_pushback_on_a_labelled_message_after_a_tool_counts():
    labels = [*map(label, range(5)), label(5, correction=False), label(6, correction=None), label(7, after_tool=False)]
    signals = [
        signal(0),
        signal(60, excerpt="Message 1!", kind=SignalKind.INTERRUPT),
        signal(2, confirmed=False),
        signal(3, kind=SignalKind.REPEATED_INSTRUCTION),
        signal(4, excerpt="(interrupted) Bash make", kind=SignalKind.INTERRUPT),
        *map(signal, [5, 6, 7, 99]),
    ]
    result = score(labels, [], signals)
    assert (result.measures.precision, result.measures.recall, result.unlabelled) == (Ratio(2, 3), Ratio(2, 5), 1)
    assert pooled([result, result]).measures.recall == Ratio(4, 10)


def test_a_finding_is_real_if_half_of_it_states_a_rule_that_no_higher_one_found():
    labels = [label(n, "big") for n in range(5)] + [label(n, "small") for n in (5, 6)]
    evidence = {
        "loop": [],
        "half": [0, 1, 90, 91],
        "twin": [2, 3, 4],
        "diluted": [5, 6, 92, 93, 94],
        "single": [5],
        "noise": [95, 96],
        "sixth": [5, 6],
    }
    findings = [MinedFinding(name, name, ready=name in ("half", "twin")) for name in evidence]
    signals = [signal(minute, name) for name, minutes in evidence.items() for minute in minutes]

    result = score(labels, findings, [*signals, signal(0, "loop", kind=SignalKind.FAILURE_LOOP)])

    assert [one.finding.id for one in result.findings if one.rules] == ["half", "sixth"]
    assert result.measures[2:] == (Ratio(1, 5), Ratio(2, 6), Ratio(1, 2), Ratio(1, 1), Ratio(2, 2))
