"""The `api` way: the real SDK against a fake server."""

import json
from pathlib import Path

import pytest

from sminerd.distill import api as messages_api
from sminerd.distill.backoff import Backoff
from sminerd.distill.exchange import Answer, CallOutcome, Question
from sminerd.model.classifier import ApiKey
from sminerd.model.tasks import Step, Task
from tests.support.answerer import TESTIFY, items
from tests.support.messages_api import failure, message
from tests.ways.stand_ins import correct_differently

CANDIDATES = Path(__file__).parents[2] / "testdata" / "labels" / "candidates.jsonl"


def test_rules_join_paraphrases_and_are_never_bought_twice(classifier, history, sminer):
    for words in ("No, get rid of testify.", "nein, bitte kein testify", "Stop. Why is testify back in here?"):
        history.correct(1, words)
    [finding] = sminer.json("run")["findings"]
    assert (finding["title"], finding["count"], finding["classifier_confirmed"]) == (TESTIFY, 3, True)
    sminer.run("analyze")
    assert classifier.steps().count("read") == 1


def test_distill_takes_all_steps_with_the_model_that_it_names(classifier, history, sminer):
    history.correct(3)
    done = sminer.json("distill", "--with", "api", "--model", "claude-opus-5-6", "--yes")
    assert (done["findings"][0]["distilled"], done["distill"]["calls"]) == (True, len(classifier.requests))
    history.correct(1, "No, testify is out.")
    sminer.run("run")
    assert {request["body"]["model"] for request in classifier.requests} == {"claude-opus-5-6"}


@pytest.mark.parametrize(("model", "refusals"), [("claude-haiku-4-5-20251001", 0), ("claude-older", 1)])
def test_a_model_that_refuses_effort_is_asked_without(classifier, history, sminer, model, refusals):
    history.correct(3)
    refusal = failure(400, "This model does not support the effort parameter.")
    classifier.answer = lambda one: refusal if "effort" in one["body"]["output_config"] else classifier.usual(one)
    assert sminer.json("run", env={"SMINER_CLASSIFIER_MODEL": model})["findings"][0]["classifier_confirmed"]
    assert sum("effort" in one["body"]["output_config"] for one in classifier.requests) == refusals


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("SSL_CERT_FILE", "/gone/ca.pem", "/gone/ca.pem, which is missing"),
        ("ALL_PROXY", "odd://me:pw@proxy", "ALL_PROXY"),
    ],
)
def test_a_bad_network_setting_is_named(api, monkeypatch, name, value, said):
    """The URL is the fake server's, in a spelling that doesn't count as loopback: there, variables are ignored."""
    monkeypatch.setenv(name, value)
    key = ApiKey("dummy", f"https://127.1:{api.server_port}")
    answer = messages_api.ask(Question(key, "any", 1, Task("read-1", Step.READ, "Hello", {})))
    assert (answer.outcome, said in answer.text, "pw" in answer.text) == (CallOutcome.UNAVAILABLE, True, False)


def test_the_cost_is_that_of_the_model(api, history, sminer):
    history.correct(3)
    planned = sminer.json("classifier", "preview")
    listed = (0.10 * planned["input_tokens"] + 0.50 * planned["output_tokens"]) / 1e6
    assert planned["dollars"] == pytest.approx(listed, abs=0.0001)
    dearer = sminer.json("classifier", "preview", env={"SMINER_CLASSIFIER_MODEL": "claude-opus-5-6"})
    assert dearer["dollars"] > 10 * planned["dollars"]


def test_a_bad_key_stops_the_calls_until_a_key_is_given_again(classifier, history, sminer):
    history.correct(3)
    classifier.script.append(lambda _: failure(401))
    sminer.start()
    for _ in range(2):
        assert len(sminer.json("run")["findings"]) == 1
    assert (len(classifier.requests), sminer.status().classifier.last_error) == (1, "HTTP 401: scripted")
    sminer.run("classifier", "enable", stdin="dummy-key-1")
    assert sminer.json("run")["findings"][0]["classifier_confirmed"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (failure(429, retry_after="7200"), "HTTP 429"),
        (failure(403), "HTTP 403"),
        (failure(529), "HTTP 529"),
        (failure(307, location="/elsewhere"), "HTTP 307"),
        (None, "no answer within 1 s"),
        ((200, {"content-type": "text/html"}, "<html>Log in</html>"), "not from the Messages API"),
    ],
    ids=["rate limit", "blocked region", "overloaded", "redirect", "hang", "HTML"],
)
def test_an_outage_backs_off_and_the_local_judge_carries_on(classifier, history, sminer, reply, cause):
    history.correct(3)
    classifier.script.extend([lambda _: reply] * 2)
    sminer.start(env={"SMINER_CLASSIFIER_TIMEOUT": "1"})
    [finding] = sminer.json("run")["findings"]
    status = sminer.status().classifier
    assert (finding["classifier_confirmed"], len(classifier.requests), status.backlog) == (False, 1, 3)
    assert cause in status.last_error
    assert status.idle_because.startswith("resting")


def test_rests_grow_and_obey_retry_after():
    outage = Answer(CallOutcome.UNAVAILABLE, "HTTP 529")
    assert [Backoff().after(outage, 0).seconds, Backoff().after(outage, 0).after(outage, 10).seconds] == [10, 30]
    limited = Backoff().after(Answer(CallOutcome.UNAVAILABLE, "HTTP 429", retry_after=7_200), 1e6)
    assert [limited.remaining(now) for now in (1e6 + 200, 1e6 + 8_000, 0)] == [7_000, 0, 0]
    assert limited.after(Answer(CallOutcome.ANSWERED, "{}"), 2e6) == Backoff()


@pytest.mark.parametrize(
    "spoiled",
    [message("", "refusal"), message('{"verdicts": [{"id', "max_tokens"), message("Sure! Here you go.")],
    ids=["refusal", "cut off", "malformed"],
)
def test_one_bad_candidate_cannot_block_the_rest(classifier, history, sminer, spoiled):
    correct_differently(history, 15)
    history.correct(1, "No, never use POISON.")
    classifier.answer = lambda request: spoiled if "POISON" in request["raw"] else classifier.usual(request)
    assert sminer.json("run")["findings"][0]["classifier_confirmed"]
    bought = len(classifier.requests)
    sminer.run("run")
    assert len(classifier.requests) == bought


def test_live_eval_scores_the_read_step_and_asks_again_for_what_failed(classifier, sminer):
    rows = [json.loads(line) for line in CANDIDATES.read_text().splitlines() if line.startswith("{")]
    pushing_back = tuple(row["message"] for row in rows if row["correction"])

    def perfect(prompt):
        sent = items(prompt, "Messages")
        return {"messages": [{"n": one["n"], "pushback": one["text"] in pushing_back} for one in sent]}

    classifier.answerer = perfect
    classifier.script.append(lambda _: message("", "refusal"))
    done = sminer.run("eval", "--live", "--labels", CANDIDATES, "--json")
    scores = json.loads(done.stdout)["corrections"]
    assert "in 1 call" in done.stderr
    assert (scores["classifier"]["recall"], scores["pipeline"]["precision"]) == (1, 1)
    assert scores["pipeline"]["recall"] >= scores["local"]["recall"]


def test_live_eval_needs_consent(api, sminer):
    sminer.run("eval", "--live", "--labels", CANDIDATES, expect=5)
    assert api.requests == []


def test_a_dismissed_rule_does_not_return_in_messages_that_await_their_verdict(classifier, history, sminer):
    history.correct(3)
    classifier.answerer.rules = {"testify": "Avoid third-party assertion libraries."}
    [finding] = sminer.json("run")["findings"]
    sminer.run("finding", "dismiss", finding["id"])
    history.correct(4)
    assert [(one["status"], one["count"]) for one in sminer.findings("--status", "all")] == [("dismissed", 7)]
