import json
from pathlib import Path

import pytest

SETS = Path(__file__).parents[2] / "testdata" / "labels"


@pytest.fixture
def mixed(history):
    history.correct(3)
    for task in ("Now add pagination.", "Thanks, commit it.", "What does this function return?", "Add a changelog."):
        history.session().bash("make").says(task)


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.usefixtures("mixed")
def test_half_of_a_sample_is_flagged_and_no_message_is_offered_twice(sminer):
    sample = rows(sminer.run("label", "--export", "--limit", "4").stdout)
    assert sum("testify" in row["message"] for row in sample) == 2
    assert {row["correction"] for row in sample} == {None}
    sminer.run("label", stdin="y\ns\nq\n")
    answered = rows(sminer.data.labels.read_text())
    assert [row["correction"] for row in answered] == [True, None]
    assert {row["id"] for row in answered}.isdisjoint(row["id"] for row in rows(sminer.run("label", "--export").stdout))


@pytest.mark.usefixtures("mixed")
def test_a_label_overrules_the_judge_and_is_scored(sminer):
    assert len(sminer.findings()) == 1
    assert sminer.error("eval", expect=5)["hint"].startswith("Run `sminerctl label`")
    sminer.run("label", stdin="n\n" * 7)
    assert sminer.findings() == []
    assert [(signal["confirmed"], signal["lasting"]) for signal in sminer.signals()] == [(False, False)] * 3
    local = sminer.json("eval")["corrections"]["local"]
    assert (local["flagged"], local["precision"]) == (3, 0)
    sminer.data.labels.unlink()
    assert len(sminer.findings()) == 1


def test_eval_on_the_projects_own_sets(sminer):
    scores = sminer.json("eval", "--labels", SETS / "candidates.jsonl", "--pairs", SETS / "pairs.jsonl")
    assert scores["corrections"]["local"]["precision"] > scores["corrections"]["cues"]["precision"]
    assert scores["pairs"]["precision"] > 0.9


def test_a_bad_line_is_named(sminer, tmp_path):
    (tmp_path / "bad.jsonl").write_text('// mine\n{"action": "Bash ls", "message": "no", "correction": true}\n{oops\n')
    assert "line 3" in sminer.error("eval", "--labels", tmp_path / "bad.jsonl", expect=2)["message"]


@pytest.mark.usefixtures("mixed")
def test_labels_that_an_editor_saved_as_utf_16_still_count(sminer):
    sminer.run("label", stdin="n\n" * 6)
    sminer.data.labels.write_text(sminer.data.labels.read_text().strip(), encoding="utf-16", newline="\r\n")
    assert sminer.json("label", stdin="n\n" * 7)["labelled"] == 1
    assert (len(rows(sminer.data.labels.read_text())), sminer.findings()) == (7, [])


@pytest.mark.usefixtures("mixed")
def test_labels_count_in_a_database_that_is_built_after_them(sminer):
    sminer.run("label", stdin="n\n" * 7)
    sminer.data.database.unlink()
    sminer.start()
    assert sminer.findings() == []
