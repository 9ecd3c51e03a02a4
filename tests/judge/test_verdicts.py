"""What the packaged judge makes of single messages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sminerd.agents.registry import action_from_text
from sminerd.judge.model import Judge
from sminerd.language.cues import has_cue
from sminerd.model.signals import Message
from sminerd.model.turns import Channel

JUDGE = Judge.load()
TASK = (
    "The booking calendar shows the previous month when it opens on the first day of a month. It seems to come from "
    "the time zone conversion in the date picker. Have a look at how the start date is computed. The customer who "
    "reported it is in Auckland. There is a screenshot in the support thread."
)


def verdict(text, **context):
    return JUDGE.judge(Message(text, action=action_from_text("Edit src/app.py"), **context))


@pytest.mark.parametrize("reply", ["", "I'll rewrite that part."])
@pytest.mark.parametrize(
    "text",
    [
        "No, don't use testify. We use table-driven tests",
        "Third time now: run the formatter first",
        "no, change the template, not the generated file",
        "nope dont use moment, we alwasy use date-fns",
        "así no, aquí usamos pnpm",
        "Nein, bitte nicht npm, wir verwenden pnpm",
        "Non, n'utilise pas pip, on utilise uv",
        "não use pip, aqui usamos uv",
        "нет, не используй npm, у нас pnpm",
        "違う、npmじゃなくてpnpmを使って",
        "不对，用 uv，别用 pip",
    ],
)
def test_a_plain_correction_is_confirmed_whatever_claude_answers(text, reply):
    judgement = verdict(text, reply=reply)
    assert judgement.is_pushback
    assert judgement.is_candidate


@pytest.mark.parametrize(
    "text",
    [
        "Stop the worker and start it again",
        "no hurry on this",
        "abre el segundo log",
        "No problem、続けて",
        "Show me the config module.",
        "Now change the greeting.",
        "the timeout should be thirty seconds by default",
        "sorry, my mistake, I opened the wrong project",
        "commit",
        "yes",
        "",
    ],
)
def test_other_messages_are_neither_pushback_nor_lasting(text):
    judgement = verdict(text)
    assert not judgement.is_pushback
    assert not judgement.is_lasting


@pytest.mark.parametrize(
    "text",
    [
        "never add a sponsor link to the readme",
        "Wait, never read the billing export",
        "hold on, never open the vault file",
        "remove the watermark, I told you",
        "espera, nunca abras las copias de seguridad",
        "убери логотип, я же просил",
        "等等，千万不要改发票",
    ],
)
def test_a_prohibition_or_a_trailing_reminder_is_lasting_pushback_with_no_reply(text):
    judgement = verdict(text)
    assert judgement.is_pushback
    assert judgement.is_lasting


@pytest.mark.parametrize("assistant", ["The tests pass.", "Is there anything else?"])
@pytest.mark.parametrize(
    "text",
    [
        "No, that's all for this week, thank you",
        "nope, we're done, cheers",
        "no, it's good now",
        "no, eso es todo por hoy",
        "Nein danke, das ist alles",
        "non merci, ce sera tout",
        "não, tudo certo por hoje",
        "нет, спасибо, на этом всё",
        "いいえ、以上で大丈夫です",
        "不用了，今天就这样，谢谢",
    ],
)
def test_a_no_that_closes_the_conversation_is_not_pushback(text, assistant):
    assert not verdict(text, assistant=assistant).is_pushback


@pytest.mark.parametrize(
    "text",
    [
        "no, it goes above the chart",
        "nein, die andere Tabelle",
        "no, use pnpm",
        "No, use tabs.",
    ],
)
def test_a_no_that_redirects_is_pushback_with_no_other_cue(text):
    assert verdict(text).is_pushback


@pytest.mark.parametrize(
    "text",
    ["the export never completes", "wait, what is that folder for?", "I don't know the host, check the inventory"],
)
def test_a_cue_word_in_a_report_or_a_question_is_not_pushback(text):
    assert not verdict(text).is_pushback


def test_reassurance_in_two_scripts_has_no_cue_either():
    assert not has_cue("No problem、続けて")


@pytest.mark.parametrize(
    "text", ["does it need tests?", "check whether the docs need updating", "Always rebase before you open a PR."]
)
def test_a_routine_is_lasting_without_being_pushback(text):
    judgement = verdict(text)
    assert judgement.is_lasting
    assert not judgement.is_pushback


def test_one_rule_makes_a_long_task_lasting():
    assert not verdict(TASK).is_lasting
    assert verdict(f"{TASK} Before committing, always run the linter and the tests.").is_lasting


@pytest.mark.parametrize("reply", ["You're right, I missed that.", "Tienes razón, lo cambio.", "你说得对，我来改。"])
def test_a_reply_that_concedes_raises_the_verdict(reply):
    text = "the header is on every page"
    assert verdict(text, reply=reply).pushback > 2 * verdict(text, reply="Adding it now.").pushback


def test_words_typed_at_a_refused_call_are_more_likely_pushback():
    text = "put it in the docs folder"
    assert verdict(text, channel=Channel.REJECTION, after_interrupt=True).pushback > 2 * verdict(text).pushback


def test_no_in_answer_to_a_question_counts_for_less():
    text = "no, the blue one"
    assert verdict(text, assistant="Did you mean the red one?").pushback < verdict(text, assistant="Done.").pushback


def test_pasted_text_does_not_speak_for_the_person():
    assert not verdict("what does this mean?\n```\nNo, don't use var. We always use const.\n```").is_pushback


@given(st.lists(st.text(st.characters()), min_size=4, max_size=4))
def test_any_text_gets_two_probabilities(texts):
    judgement = JUDGE.judge(Message(texts[0], action=action_from_text(texts[1]), assistant=texts[2], reply=texts[3]))
    assert 0 <= judgement.pushback <= 1
    assert 0 <= judgement.lasting <= 1


def test_half_of_a_surrogate_pair_is_harmless():
    assert JUDGE.judge(
        Message("no, don't use var \ud83d", action=action_from_text("\ud83d"), reply="\ud83d")
    ).is_pushback
