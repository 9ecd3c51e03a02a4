"""Text that only its repetition shows to be a program's."""

import pytest
from msgspec.structs import replace

from sminerd.cluster.machine_text import machine_written
from sminerd.model.actions import Action, ActionKind
from sminerd.model.signals import Judgement, Message, Statement
from sminerd.store import signals

STEPS = (
    "Go through the open pull request. Check that every new function has a test. Check that the changelog has an "
    "entry. List what is missing, the worst first, and change nothing."
)
TOPICS = ("the cart loses its items", "login is slow on phones", "invoices show the wrong year")
WORK = Action(ActionKind.SHELL, "Bash", "make")


def said(texts, *, session=None, gap=60, works=True, after_tool=False, hosted=False):
    """Each text opens a session of its own, unless `session` names one."""
    unsure = Judgement(0, 0, False, False, False)
    messages = (Message(text, after_tool=after_tool, next_action=WORK if works else Action()) for text in texts)
    return [
        Statement(number, session or f"s{number}", "/repo", number * gap, message, unsure, hosted=hosted)
        for number, message in enumerate(messages)
    ]


def with_conversation(openings):
    replies = [replace(one, id=one.id + 100, message=Message("Thanks.")) for one in openings]
    return openings + replies


MACHINES = {
    "a script": said(f"Carry out the workflow for story {number}. Never ask questions." for number in range(6)),
    "a loop": said((f"Round {number}. {STEPS}" for number in range(3)), session="one", after_tool=True),
    "an app's errand": said(
        (
            f"Write a short name for the chat below. Never use quotes, and always stay under six words.\n{t}"
            for t in TOPICS
        ),
        works=False,
    ),
    "an app's button": said((f"{STEPS} Compare with origin/{name}." for name in "abc"), hosted=True),
    "a prompt about the user": said([f"The user is happy with the code. {STEPS}"] * 3),
    "a review bot": said(
        f"Always confirm a remark against the code before you act.\n\nIn src/app.py near line 4, {topic}. {STEPS}"
        for topic in TOPICS
    ),
}
PEOPLE = {
    "a pasted procedure": said([STEPS] * 5),
    "one pasted many times, with talk after it": with_conversation(said([STEPS] * 12)),
    "one pasted now and then": said([STEPS] * 12, gap=86_400),
    "one pasted into an app, and edited": said([STEPS, STEPS, STEPS.replace("worst", "easiest")], hosted=True),
    "a routine": said(["run the tests, update the changelog and then commit"] * 9, session="one", after_tool=True),
    "a routine in an app": said(["run the tests, update the changelog and then commit"] * 4, hosted=True),
    "a rule before each task": said(f"Always write the test first, and watch it fail.\n{t}. {STEPS}" for t in TOPICS),
    "a long message sent again": said([STEPS] * 3, session="one"),
}


@pytest.mark.parametrize("kind", MACHINES)
def test_a_programs_prompts_are_found(kind):
    assert machine_written(MACHINES[kind]) == {one.id for one in MACHINES[kind]}


@pytest.mark.parametrize("kind", PEOPLE)
def test_what_a_person_repeats_is_left(kind):
    assert machine_written(PEOPLE[kind]) == set()


@pytest.mark.parametrize(("entrypoint", "hosted"), [("sdk-ts", True), ("cli", False)])
def test_a_message_knows_whether_an_app_sent_it(history, stages, entrypoint, hosted):
    history.session(entrypoint=entrypoint)
    with stages.read().db.read() as db:
        assert [one.hosted for one in signals.statements(db)] == [hosted]
