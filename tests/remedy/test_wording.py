import pytest
from msgspec.structs import replace

from sminerd.model.remedies import RemedyKind

MOMENTS = [
    # the rule, the message around it, what Claude had just done, the condition
    ("Refresh the fixtures", "{} before you deploy", "", "before you deploy"),
    ("Update the docs", "ok, {} and push", "", "before you push"),
    ("Update the docs", "{}", "Bash git add . && git commit -m x", "before you commit"),
    ("Update the docs", "{}", "Edit /shop/a.py", "before you call a change done"),
    ("Run a review", "{}", "Bash gh pr create --fill", "after you open a pull request"),
    ("Delete the branch", "it's merged. {}", "", "after a pull request is merged"),
    ("Open a stacked PR", "{}", "", "when asked for a pull request"),
    ("Use a separate worktree", "{}", "", "before you start a change"),
    ("Run the tests with nextest", "{} and push", "", ""),
    ("Add type hints", "{}", "Bash git commit", ""),
    ("Never update the snapshots", "{} and push", "", ""),
]


@pytest.mark.parametrize(("rule", "message", "action", "condition"), MOMENTS)
def test_a_request_gets_the_moment_at_which_it_was_made(world, rule, message, action, condition):
    case = world.says(rule, repos=["/shop"], action=action, chosen=RemedyKind.CLAUDE_MD)
    case = replace(case, evidence=tuple(replace(one, excerpt=message.format(rule)) for one in case.evidence))
    proposal = world.proposal(case)
    assert (proposal.rule, proposal.condition) == (rule, condition)
    assert proposal.edits[0].line.lower() == f"- {condition}{', ' * bool(condition)}{rule}.".lower()


def test_a_rule_that_leans_on_its_context_says_so(world):
    assert '"it" refers to nothing' in world.proposal(world.says("Show it to the designer", repos=["/shop"])).notes[0]


@pytest.mark.parametrize(
    ("said", "rule"),
    [
        ("You missed the man page again", "Don't forget the man page"),
        ("You skipped it again. Regenerate the man page", "Regenerate the man page"),
    ],
)
def test_a_complaint_becomes_an_order(world, said, rule):
    assert world.proposal(world.says(said, repos=["/shop"])).rule == rule
