"""A title states the rule, without what belonged to one occasion."""

import pytest

from sminerd.cluster.embed import BUILTIN
from sminerd.cluster.group import group
from sminerd.cluster.trimming import Trimmer
from sminerd.language.sentences import sentences
from sminerd.model.turns import MESSAGE_LIMIT
from tests.support.statements import corrected, titles, typed


@pytest.mark.parametrize(
    ("texts", "title"),
    [
        ([f"bump the chart version to {number}" for number in ("1.4.0", "1.5.0", "2.0.0")], "Bump the chart version"),
        ([f"always pin node to 22.1 in {name}" for name in ("web", "web", "web")], "Always pin node to 22.1 in web"),
        ([f"update the changelog for {what}" for what in ("this", "the pager", "PR #41")], "Update the changelog"),
        (
            [f"use golden files ({aside})" for aside in ("the old ones are a mess", "see billing", "like yesterday")],
            "Use golden files",
        ),
        (["create from a topic branch", "create a topic branch", "do it in a topic branch"], "Create a topic branch"),
        (["open a stacked pr", "stacked PR please", "a stacked PR please"], "Open a stacked PR"),
        (['run it by @"security (agent)"'] * 3, "Consult the security agent"),
        (["记得用 pnpm"] * 3, "记得用 pnpm"),
    ],
    ids=str,
)
def test_the_title_of_a_routine(texts, title):
    assert titles([typed(text, chance=0.6) for text in texts]) == [title]


@pytest.mark.parametrize(
    ("text", "others"),
    [
        ("Keep the docs up to date", ["keep the docs fresh", "update the docs"]),
        ("Limit the line length to 100", ["limit the line length", "mind the line length"]),
        ("Use python 3.12", ["use the newer python", "wrong python"]),
        ("Never upgrade to 2.0.0", ["don't upgrade to 2.1.0", "don't upgrade yet"]),
        ("Run the linter on each commit", ["run the linter", "lint it"]),
    ],
)
def test_trimming_leaves_what_a_rule_needs(text, others):
    assert Trimmer([text, *others]).trimmed(text) == text


def test_a_prohibition_keeps_its_scope():
    texts = [f"don't use mocks for {what}" for what in ("the ledger", "the ledger code", "that")]
    assert titles([corrected(text) for text in texts])[0].startswith("Don't use mocks for")


def test_a_quote_keeps_the_prohibition_before_its_alternative():
    texts = ["Never write to the live bucket, use the sandbox.", "no, use the sandbox", "use the sandbox!"]
    (found,) = group([corrected(text) for text in texts], BUILTIN)
    assert found.members[0].sentence == texts[0]


def test_a_sentence_does_not_end_inside_a_quotation():
    assert sentences('Print "Saved. Bye" at the end. A 5" disk. Or a 3" one') == [
        'Print "Saved. Bye" at the end.',
        'A 5" disk.',
        'Or a 3" one',
    ]


def test_the_sentence_at_which_a_message_was_cut_is_never_quoted():
    tail = "Always list the manuals under"
    texts = [f"{(f'Filler {n}. ' * 400)[: MESSAGE_LIMIT - len(tail) - 1]}\n{tail}" for n in range(3)]
    assert titles([typed(text, chance=0.4) for text in texts]) == []
    assert titles([typed(text[20:], chance=0.4) for text in texts]) == [tail]


def test_a_pasted_prompt_is_titled_without_its_local_path():
    rest = (
        "Keep every patch minimal. Describe the root cause in the pull request. Label the affected component for ops."
    )
    texts = [f"Triage the reports in /home/kim/queue/today. {rest} Mind the {n} rule." for n in ("a", "b", "c")]
    assert titles([typed(text, chance=0.6) for text in texts])[0].startswith("Triage the reports. Keep every patch")
