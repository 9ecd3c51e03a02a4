"""Drafts, rules said once and what `distill` leaves, in every format."""

from html import unescape

import pytest
from msgspec.structs import replace

from sminerctl.render import drafts, html, lists, markdown
from sminerctl.render import report as documents
from sminerd.model.remedies import Audience, CitedLine
from sminerd.model.signals import SignalKind
from sminerd.notify.wording import announcement
from tests.render.samples import finding, report

READY = finding("Use tabs")
DRAFT = finding("why is it so wide", name="1b2c3d4e", ready=False, rule="FALLBACK", condition="INVENTED")
DRAFT = replace(DRAFT, remedy=replace(DRAFT.remedy, lines=("+FALLBACK",)))


@pytest.fixture(params=["markdown", "html"])
def draw(request):
    if request.param == "html":
        return lambda made: unescape(html.draw(made).partition("<body>")[2])
    return lambda made: markdown.draw(documents.report(made))


def test_a_draft_comes_last_with_its_quotes_and_a_next_step_and_no_fix(draw):
    page = draw(report(DRAFT, READY, undistilled=1200))
    assert page.index("Use tabs") < page.index("why is it so wide") < page.index("You keep asking for this")
    assert all(said in page for said in ("1 ready, 1 draft", "sminerctl review 1b2c3d4e", "1,200 unread messages"))
    assert not any(made_up in page for made_up in ("FALLBACK", "INVENTED"))


def test_a_draft_shown_alone():
    page = markdown.draw(documents.finding(DRAFT))
    assert all(said in page for said in ("You keep asking for this", "3 times", "review 1b2c3d4e", "sminerctl distill"))
    assert not any(made_up in page for made_up in ("FALLBACK", "INVENTED", "Fix:"))


def test_nobody_asked_for_a_failure(draw):
    assert "This keeps happening" in draw(report(replace(DRAFT, kind=SignalKind.FAILURE_LOOP)))


def test_a_list_marks_its_drafts():
    assert ["[draft]" in line for line in lists.findings([READY, DRAFT]).splitlines()[1:]] == [False, True]
    assert (drafts.hint([READY]), "sminerctl review" in drafts.hint([READY, DRAFT])) == ("", True)


@pytest.mark.parametrize(
    ("findings", "unread", "is_offered"),
    [
        ((), 7, True),
        ((), 0, False),
        ((READY,), 7, False),
        ((DRAFT,), 0, True),
        ((replace(DRAFT, kind=SignalKind.HOOK_BLOCK),), 0, False),
        ((replace(DRAFT, distilled=True),), 0, False),
    ],
)
def test_distill_is_offered_where_it_would_add_something(draw, findings, unread, is_offered):
    assert ("sminerctl distill" in draw(report(*findings, undistilled=unread))) == is_offered


def test_a_rule_said_once_has_its_fix_and_its_command(draw):
    section = draw(report(once=(READY,))).rpartition("Said once")[2]
    assert all(said in section for said in ("Use tabs", "CLAUDE.md", "sminerctl finding accept 0a1b2c3d --apply"))


def test_a_fix_says_whose_file_it_changes_what_it_may_contradict_and_who_worded_it(draw):
    line = CitedLine("/code/shop/AGENTS.md", 12, "Indent with spaces")
    remedy = replace(READY.remedy, scope=Audience.TEAM, may_conflict=(line,))
    page = draw(report(replace(READY, remedy=remedy, distilled=True)))
    for said in ("shared with your team", "May conflict", "AGENTS.md:12", "Indent with spaces", "worded by a model"):
        assert said in page


def test_many_rules_that_need_no_fix_take_a_few_lines():
    needless = [finding(f"Task {n}", ignored="It was a task.", distilled=True) for n in range(40)]
    made = report(ignored=(*needless, finding("Use tabs", ignored="Covered.")))
    page = markdown.draw(documents.report(made))
    assert page.count("It was a task.") == 3
    assert all(said in page for said in ("Covered.", "40 rules", "37 more"))
    assert html.draw(made).partition('<details class="folded">')[2].count("It was a task.") == 40


def test_a_drafts_notification_says_what_to_do():
    assert announcement([DRAFT]).body == "why is it so wide\nWord it as a rule: sminerctl review 1b2c3d4e"
    assert "Word the drafts" in announcement([READY, DRAFT]).body
    assert "Word" not in announcement([READY, READY]).body


def test_a_rule_of_your_own_has_no_kind_of_friction_and_no_score():
    page = markdown.draw(documents.finding(replace(READY, last_seen="", count=0, score=0)))
    assert "added by you" in page
    assert "score" not in page


@pytest.mark.parametrize(("rule", "is_shown"), [("Use tabs.", True), ("In Makefiles, use tabs.", False)])
def test_a_condition_is_shown_unless_the_rule_has_it(rule, is_shown):
    page = markdown.draw(documents.finding(replace(READY, rule=rule, condition="in Makefiles")))
    assert ("Applies" in page) == is_shown


@pytest.mark.parametrize("scope", list(Audience))
def test_a_report_says_once_how_to_keep_shared_fixes_to_yourself(scope):
    one = replace(READY, remedy=replace(READY.remedy, scope=scope))
    assert markdown.draw(documents.report(report(one, one))).count("--scope me") == (scope is Audience.TEAM)
