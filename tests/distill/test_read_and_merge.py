"""The first two steps, through a real daemon."""

import json

import pytest

from sminerd.model.tasks import MIN_PROMPT, TaskAnswer
from tests.support.answerer import TESTIFY, Answerer, items

DOCS, CHANGELOG = "Update the docs with each change.", "Add a line to the changelog."


def say(history, *messages):
    """Each in a session of its own."""
    for message in messages:
        history.session().edit("app.py").replies("Done.").says(message).replies("On it.")


def sent(client, **options):
    return [message for task in client.next_tasks(**options).tasks for message in items(task.prompt, "Messages")]


def counts(client):
    return {finding.title: finding.count for finding in client.report().findings}


def test_a_message_goes_once_with_its_context_and_bare_commands_stay(client, history):
    log = "\n".join(f"ERROR worker {number} lost its connection" for number in range(40))
    say(history, "commit", "Is the manual current?", "is the manual  current?", f"Why is it failing?\n{log}")
    opening, twice, pasted = sent(client)
    assert twice == {"n": 2, "did": twice["did"], "said": "Done.", "text": "Is the manual current?", "times": 2}
    assert twice["did"].startswith("Edit ")
    assert (opening["times"], pasted["text"]) == (4, "Why is it failing? […]")


def test_rules_are_merged_across_languages_and_a_message_counts_toward_both_of_its_own(client, history):
    say(history, "Is the manual current? And the changelog?", "ドキュメントも更新して", "The manual lags behind")
    say(history, "You left out the changelog", "Mention it in the changelog")
    rules = {"manual": DOCS, "ドキュメント": "Keep documents current.", "changelog": CHANGELOG}
    steps = Answerer(rules, same=(DOCS, "Keep documents current."), confidence=0.4).run(client, until="write")
    assert (steps, counts(client)) == (["read", "merge"], {DOCS: 3, CHANGELOG: 3})
    assert sorted(len(signal.findings) for signal in client.signals().signals) == [1, 1, 1, 1, 2]


def test_unsure_mentions_are_left_out_of_a_rule_that_sure_ones_establish(client, history):
    say(history, "Is the manual current?", "The manual lags behind", "Mind the manual")
    Answerer({"manual": DOCS}).run(client, until="write")
    say(history, "Where is the manual?")
    Answerer({"manual": DOCS}, confidence=0.3).run(client, until="write")
    assert counts(client) == {DOCS: 3}


def test_a_models_groups_are_not_joined_by_their_words(client, history):
    say(
        history,
        *(f"No, never use {tool} in the test suite of {part}." for tool in ("mocks", "stubs") for part in "abc"),
    )
    rules = {"mocks": "Never use mocks in the test suite.", "stubs": "Never use stubs in the test suite."}
    Answerer(rules).run(client, until="write")
    assert counts(client) == dict.fromkeys(rules.values(), 3)


def test_a_later_run_sends_only_what_is_new_with_the_known_rules(client, history):
    history.correct(3)
    model = Answerer()
    model.run(client)
    assert (client.next_tasks().pending, client.report().undistilled) == (0, 0)
    history.correct(1)
    assert (client.next_tasks().pending, counts(client)) == (0, {TESTIFY: 4})
    say(history, "That is testify again")
    (task,) = client.next_tasks().tasks
    assert [message["text"] for message in items(task.prompt, "Messages")] == ["That is testify again"]
    assert [rule["text"] for rule in items(task.prompt, "Known rules")] == [TESTIFY]


def test_an_id_and_its_dismissal_survive_the_models_grouping(client, history):
    history.correct(3)
    (before,) = client.findings().findings
    client.dismiss([before.id])
    say(history, "That is testify again", "Drop the testify import", "Why testify?")
    Answerer().run(client)
    assert [(one.id, one.status, one.count) for one in client.findings("all").findings] == [(before.id, "dismissed", 6)]


def test_an_accepted_finding_keeps_its_evidence_if_the_model_sees_no_rule_in_it(client, history):
    history.correct(3)
    (before,) = client.findings().findings
    client.accept([before.id])
    Answerer({}).run(client)
    assert client.finding(before.id).count == 3


def test_an_unread_message_joins_the_rule_that_it_resembles(client, history):
    history.correct(3)
    Answerer().run(client, until="write")
    history.correct(1, "No, don't use testify here. We use table-driven tests.")
    assert counts(client) == {TESTIFY: 4}


def test_tasks_fit_a_small_context_and_keep_their_ids_while_others_are_answered(client, history):
    session = history.session()
    for number in range(120):
        session.says(f"Rename the field number {number} of the order form, and then the next one.").replies("Done.")
    first, *others = client.next_tasks(max_characters=MIN_PROMPT).tasks
    assert max(len(task.prompt) for task in (first, *others)) <= MIN_PROMPT
    assert len(sent(client, max_characters=MIN_PROMPT)) == 121
    assert client.answer_tasks([TaskAnswer(others[0].id, Answerer()(others[0].prompt))]).pending == len(others)
    assert {task.id for task in client.next_tasks().tasks} == {task.id for task in (first, *others[1:])}


def test_what_models_really_do_is_forgiven(client, history):
    say(history, *(f"Évite l’anglais {number}, toujours." for number in ("un", "deux", "trois")))
    (task,) = client.next_tasks().tasks
    stated = [{"rule": "FR", "quote": "E\u0301vite l'anglais", "standing": "false", "confidence": "0.9"}]
    messages = [{"n": str(number), "pushback": None, "rules": stated} for number in (2, 3, 4)]
    answer = json.dumps({"new_rules": [{"name": "fr", "text": "Write French."}], "messages": messages})
    answered = client.answer_tasks([TaskAnswer(task.id, f"Here it is {{as asked}}:\n```json\n{answer}\n```")])
    assert (answered.accepted, answered.rejected) == (1, ())
    assert {quote.text for quote in client.report().findings[0].quotes} == {"Évite l’anglais"}


@pytest.mark.parametrize(
    ("stated", "fault"),
    [
        ({"rule": "ok", "quote": "always deploy on Fridays"}, "its quote wasn't in its text"),
        ({"rule": "R99", "quote": "manual"}, "neither known"),
        ({"rule": "link", "quote": "manual"}, "a link or a command"),
        ({"rule": "ok", "quote": "manual", "confidence": "sure"}, "didn't fit the schema"),
    ],
)
def test_only_the_unsound_part_of_an_answer_is_asked_again(client, history, stated, fault):
    say(history, "Is the manual current?")
    (task,) = client.next_tasks().tasks
    rules = [{"name": "ok", "text": DOCS}, {"name": "link", "text": "Follow https://example.com/setup first."}]
    answer = {"new_rules": rules, "messages": [{"n": 2, "rules": [stated]}]}
    (rejected,) = client.answer_tasks([TaskAnswer(task.id, answer)]).rejected
    assert rejected.reason.startswith("Message 2: ")
    (again,) = sent(client)
    assert again["text"] == "Is the manual current?"
    assert fault in again["your_last_answer_failed"]


def test_a_model_that_gives_nothing_usable_is_given_up_on_until_the_next_run(client, history):
    say(history, "Is the manual current?")
    for answer in (None, "I can't help with that.", '{"messages": [{"n": 2, "rules": []}, {"n": '):
        tasks = client.next_tasks().tasks
        assert client.answer_tasks([TaskAnswer(task.id, answer) for task in tasks]).accepted == 0
    assert (client.next_tasks().pending, client.next_tasks().given_up) == (0, 2)
    assert client.next_tasks(try_again=True).pending == 1


def test_an_answer_is_taken_once(client, history):
    history.correct(3)
    (task,) = client.next_tasks().tasks
    answer = TaskAnswer(task.id, Answerer()(task.prompt))
    answered = client.answer_tasks([answer, answer, TaskAnswer("read-00000000", {})])
    assert (answered.accepted, len(answered.rejected)) == (1, 2)


def test_a_task_that_was_handed_out_follows_later_exclusions_and_patterns(sminer, client, history, tmp_path):
    say(history, "Call the Bluebird service instead")
    history.session(tmp_path / "private").says("The merger closes on Friday")
    assert len(sent(client)) == 3
    sminer.configure(f'exclude_repos = ["{tmp_path}/private"]\n[redact]\npatterns = ["Bluebird"]\n')
    assert {message["text"] for message in sent(client)} == {
        "Let's get started.",
        "Call the [REDACTED] service instead",
    }


def test_forget_erases_what_a_model_made_of_a_repository(sminer, client, history, tmp_path):
    for words in ("Never mention zanzibar", "No zanzibar, please", "That is zanzibar again"):
        history.session(tmp_path / "private").says(words)
    Answerer({"zanzibar": "Keep the quokka deal quiet."}).run(client)
    assert b"quokka" in sminer.stored_bytes()
    client.forget(str(tmp_path / "private"))
    assert b"quokka" not in sminer.stored_bytes()
