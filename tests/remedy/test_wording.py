"""A finding made of words is ready only if the person's own sentence is a rule as it stands."""

import pytest
from msgspec.structs import replace

from sminerd.agents.registry import action_from_text
from sminerd.language.rules import as_rule
from sminerd.model.cases import Case, Evidence
from sminerd.model.signals import SignalKind
from sminerd.model.turns import Scene
from sminerd.remedy.wording import spoken_rule


def said(*quotes, corrected=False, **fields):
    """A finding whose title is its first quote. One quote stands for three times."""
    kind = SignalKind.CORRECTION if corrected else SignalKind.REPEATED_INSTRUCTION
    evidence = tuple(
        Evidence(n, kind, Scene(f"session-{n}", "/shop"), n, quote, quote, confirmed=corrected)
        for n, quote in enumerate(quotes * 3 if len(quotes) == 1 else quotes)
    )
    return Case("f1", kind, as_rule(quotes[0]), evidence, **fields)


@pytest.mark.parametrize(
    ("quote", "rule"),
    [
        ("never use floats for money", "Never use floats for money"),
        ("No, I told you: use pnpm, not npm!", "Use pnpm, not npm"),
        ("no. don't use testify. we use table-driven tests", "Don't use testify. We use table-driven tests"),
        ("No, always import from @/components please", "Always import from @/components"),
        ("Before you push, run the linter", "Before you push, run the linter"),
        ("Always list the merged pull requests", "Always list the merged pull requests"),
        ("never push to main", "Never push to main"),
        ("Don't edit go.sum by hand, regenerate it", "Don't edit go.sum by hand, regenerate it"),
        ("never commit unless I ask", "Never commit unless I ask"),
        ("npm is not allowed in this repo", "npm is not allowed in this repo"),
        ("rule.json must not be edited by hand", "rule.json must not be edited by hand"),
        ("don't run the slow tests again", "Don't run the slow tests again"),
        ("never use yarn, as I said", "Never use yarn"),
        ("You have no docker here", "You have no docker here"),
        ("不对，不要删除测试", "不要删除测试"),
    ],
)
def test_a_sentence_that_is_a_rule_is_ready_in_its_own_words(quote, rule):
    found = spoken_rule(said(quote))
    assert (found.text, found.ready) == (rule, True)


@pytest.mark.parametrize("corrected", [True, False])
@pytest.mark.parametrize(
    "quote",
    [
        "does it need tests?",
        "don't commit",
        "DO NOT GUESS",
        "no, revert the migration",
        "Always finish by pushing the branch",
        "always commit with --amend",
        "don't touch that file",
        "Don't show it to the designer",
        "don't bump the version yet",
        "never close #412 by hand",
        "Always read /home/kim/notes.md first",
        "always copy the build to ~/Desktop",
        "Always push when you are done",
        "Always amend the last commit",
        "Never ask, just merge the branch",
        "always subagent",
        'Never print "done',
        "Never log [REDACTED]",
        "不要改这个文件",
        "登录页面太慢",
        "the header — not the footer — looks pale",
        "Never rename the " + ", ".join(f"column{n}" for n in range(25)),
    ],
)
def test_what_needs_its_context_or_is_hard_to_undo_is_a_draft(quote, corrected):
    assert not spoken_rule(said(quote, corrected=corrected)).ready


def test_a_draft_gets_no_invented_condition():
    found = spoken_rule(said("ok, update the docs"))
    assert (found.sentence, found.condition, found.ready) == ("Update the docs.", "", False)


def test_a_plain_order_is_a_rule_if_it_keeps_being_a_correction():
    case = said("no, keep the functions short", corrected=True)
    assert spoken_rule(case).ready
    one_session = tuple(replace(one, scene=case.evidence[0].scene) for one in case.evidence)
    assert not spoken_rule(replace(case, evidence=one_session)).ready


def test_a_rule_said_once_needs_no_other_quote():
    case = said("Keep functions short", "shorter functions", standing=True)
    assert spoken_rule(replace(case, evidence=case.evidence[:1])).ready
    assert spoken_rule(case).ready


@pytest.mark.parametrize(
    "quotes",
    [
        ("Update the docs before you push", "update the docs", "update the docs too"),
        ("No mocks in cart_test.go", "no mocks", "never use mocks"),
        ("Never mock the slow billing queue", "never mock the queue", "don't mock a queue"),
    ],
)
def test_a_rule_that_says_more_than_the_other_quotes_is_a_draft(quotes):
    assert not spoken_rule(said(*quotes)).ready


def test_a_swap_of_commands_is_ready_whatever_the_words():
    case = said("wrong tool", corrected=True)
    calls = {"action": action_from_text("Bash npm install x"), "next_action": action_from_text("Bash pnpm add x")}
    case = replace(case, title="Use `pnpm add` instead of `npm install`")
    assert not spoken_rule(case).ready
    assert spoken_rule(replace(case, evidence=tuple(replace(one, **calls) for one in case.evidence))).ready


def test_the_users_or_a_models_wording_is_ready_as_it_stands():
    found = spoken_rule(said("push it", rule="Push the branch", condition="When the checks pass"))
    assert (found.sentence, found.ready) == ("When the checks pass, push the branch.", True)
