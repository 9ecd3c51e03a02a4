"""What is said as a rule counts from the first time."""

import pytest

from sminerd.cluster.embed import BUILTIN
from sminerd.cluster.group import group
from tests.support.statements import grouped, titles, typed


def standing(*texts):
    """The rules in one session, in which the judge has noticed nothing."""
    found = group([typed(text, session="one", chance=0.01) for text in texts], BUILTIN)
    return [one.title for one in found if one.standing]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Always use UK English", "Always use UK English"),
        ("Fix the pager. Also, never commit the lock file.", "Never commit the lock file"),
        ("You must always sign the tags", "You must always sign the tags"),
        ("From now on, keep functions short", "Keep functions short"),
        ("Whenever you add a route, document the route", "Whenever you add a route, document the route"),
        ("didn't we go through this? You have no docker here", "You have no docker here"),
        ("I told you, don't use lodash", "Don't use lodash"),
        ("Keep functions short. Add that to CLAUDE.md", "Keep functions short"),
        ("use tabs for indentation, add that to claude.md please", "Use tabs for indentation"),
        ("Use tabs. Please remember this.", "Use tabs"),
        ("How many times do I have to tell you: no emoji in logs", "No emoji in logs"),
        ("add to AGENTS.md: wrap errors with context", "Wrap errors with context"),
        ("以后永远不要删除测试", "以后永远不要删除测试"),
    ],
)
def test_a_rule_said_once(text, rule):
    assert standing(text) == [rule]


def test_in_a_longer_message_the_judge_must_be_sure():
    text = "Branch off, fix each finding in the report, and go on until none is left. Never edit the lock file by hand."
    found = [group([typed(text, chance=chance)], BUILTIN) for chance in (0.6, 0.9)]
    assert [[one.title for one in groups if one.standing] for groups in found] == [
        [],
        ["Never edit the lock file by hand"],
    ]


def test_the_rule_to_write_down_may_be_the_message_before():
    statements = [
        typed("no, run the linter with --strict", session="one"),
        typed("rename the pager", session="other"),
        typed("add that to CLAUDE.md", session="one"),
    ]
    (found,) = group(statements, BUILTIN)
    assert (found.title, found.standing) == ("Run the linter with --strict", True)
    assert [member.id for member in found.members] == [statements[0].id]


@pytest.mark.parametrize(
    "text",
    [
        "don't use lodash",
        "the build always fails on Windows",
        "make the link always visible",
        "keep the menu always open",
        "Carry out the plan, commit after each phase",
        "never mind, rename the pager",
        "we will add exports in the future",
        "I told you to rename the pager",
        "Always push to main",
        "never do that again",
        "Never seen such a slow pager",
        "should we always retry?",
        "Sorting should always keep the totals last",
        "Please revert the last two changes. Add that to AGENTS.md",
        "Couldn't the cart keep one total, and update it as the items come and go? Never store a sum for each row.",
        "add that to CLAUDE.md",
        "Keep functions short. Add that to README.md",
        "```\nAlways use UK English\n```",
        "Build the importer. Never overwrite a row. " + "It reads the ledger and fills the table. " * 10,
    ],
)
def test_no_rule_for_the_future(text):
    assert standing(text) == []


def test_a_rule_said_once_joins_the_times_that_it_was_only_asked_for():
    statements = [typed("use UK English", chance=0.3), typed("always use UK English"), typed("UK English", chance=0.6)]
    assert grouped(statements) == [[0, 1, 2]]
    assert titles(statements) == ["Always use UK English"]


def test_a_label_takes_a_standing_rule_back():
    assert grouped([typed("Always use UK English", lasting=False)]) == []
