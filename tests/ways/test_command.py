"""The `command` way, and `distill next` and `answer`."""

import json

import pytest

from tests.support.answerer import TESTIFY, Answerer


def test_a_program_takes_a_history_to_a_fix(program, history, sminer):
    history.correct(3)
    done = sminer.run("distill", "--with", "command", "--command", f"cat | {program.path}", "--yes")
    assert TESTIFY in done.stdout
    assert "`sminerctl review`" in done.stderr


@pytest.mark.parametrize(
    ("command", "said"),
    [("echo No key >&2; exit 3", "exited with 3: No key"), ("sleep 600", "within 2 s"), ("yes", "printed over")],
)
def test_a_program_that_fails_costs_no_try_and_is_not_remembered(history, sminer, command, said):
    history.correct(3)
    before = sminer.json("distill", "next")
    error = sminer.error("distill", "--command", command, "--yes", env={"SMINER_DISTILL_TIMEOUT": "2"}, expect=5)
    assert said in error["message"]
    assert sminer.json("distill", "next") == before
    assert sminer.json("distill", "--preview")["with"] == "claude"


def test_nonsense_ends_the_run_and_is_tried_again_once_mended(program, history, sminer):
    history.correct(3)
    program.script(*[(0, "Please log in.")] * 6)
    assert "can't be used" in sminer.error("distill", "--command", program.path, "--yes", expect=5)["message"]
    assert sminer.json("distill", "--command", program.path)["findings"][0]["rule"] == TESTIFY


def test_what_one_model_gave_up_on_is_bought_again_only_from_another(program, history, sminer):
    history.correct(3)
    program.script(None, *[(0, "I refuse.")] * 3)
    assert sminer.json("distill", "--command", program.path, "--yes")["distill"]["given_up"] == 1
    assert sminer.json("distill")["distill"]["calls"] == 0
    assert sminer.json("distill", "--with", "claude", "--yes")["distill"]["given_up"] == 0


def test_any_program_can_drive_the_loop(history, sminer):
    history.correct(3)
    while tasks := json.loads(sminer.run("distill", "next", "--limit", 1, "--offline").stdout)["tasks"]:
        answers = [{"id": tasks[0]["id"], "answer": Answerer()(tasks[0]["prompt"])}, {"id": "\ud800", "answer": 10**30}]
        done = json.loads(sminer.run("distill", "answer", stdin=json.dumps(answers)).stdout)
        assert (done["accepted"], len(done["rejected"])) == (1, 1)
    assert (done["pending"], sminer.findings()[0]["rule"]) == (0, TESTIFY)


@pytest.mark.parametrize("text", ["", "{}", '[{"id": "a"}]', "[" * 100_000], ids=["empty", "object", "half", "deep"])
def test_a_file_that_is_no_list_of_answers(sminer, text):
    assert "not a list of answers" in sminer.error("distill", "answer", stdin=text, expect=2)["message"]


def test_a_run_with_nothing_new_does_not_print_the_report_again(program, history, sminer):
    history.correct(3)
    sminer.run("distill", "--command", program.path, "--yes")
    again = sminer.run("distill")
    assert again.stdout == "1 finding from 3 sessions of the last 90 days. `sminerctl report` shows them.\n"
    assert "Nothing was new" in again.stderr
