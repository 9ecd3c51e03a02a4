"""Grouping near each new message gives what the full pass gives, and touches nothing else."""

import random

import pytest
from msgspec.structs import replace

from sminerd.model.distilled import Mention, RuleState
from sminerd.model.findings import Status
from sminerd.model.signals import Source, Verdict
from sminerd.pipeline import analysis, nearby
from sminerd.pipeline.analysis import Due
from sminerd.store import erasure, findings, meta, rules, signals, stored_text, verdicts
from tests.support.analyses import CLUSTERING, SETTINGS
from tests.support.stories import STEPS

TESTIFY = "No, don't use testify. We use table-driven tests."
FLOATS = "No, never use floats for money."
PROCEDURE = (
    "Always reproduce it with a failing test. Keep the patch minimal and leave the public interface alone. "
    "Describe the root cause in the pull request. Label it with the affected component and request a review from ops. "
    "Finally paste the benchmark numbers in a comment."
)


def assert_as_the_full_pass(analyses):
    grown = analyses.findings()
    assert grown, "the story has no finding to compare"
    assert grown == analyses.everything()


@pytest.mark.parametrize("seed", range(6))
def test_a_history_that_grows_step_by_step(history, analyses, seed):
    chance = random.Random(seed)
    sessions = [history.session() for _ in range(4)]
    for _ in range(40):
        chance.choice(STEPS[:9])(chance.choice(sessions))
        analyses.nearby()
    assert_as_the_full_pass(analyses)


def test_only_the_findings_near_a_message_are_made_again(history, analyses):
    history.correct(3, TESTIFY)
    history.correct(3, FLOATS)
    analyses.everything()
    history.session().replies("Done.").says("Thanks. What is next?")
    assert analyses.nearby().findings == set()
    history.correct(1, "No, don't use floats for money")
    assert analyses.nearby().findings == {analyses.stored("floats").id}
    assert analyses.sizes() == [3, 4]


def test_a_message_with_two_rules_stays_in_the_one_that_is_not_near(history, analyses):
    lint, log = "Before committing, always run make lint.", "Always describe the change in the changelog."
    for _ in range(3):
        history.session().says(f"{lint} {log}")
        analyses.nearby()
    history.session().says(lint)
    assert len(analyses.nearby().findings) == 1
    assert analyses.sizes() == [3, 4]
    assert_as_the_full_pass(analyses)


def test_the_third_paste_makes_one_passage_of_all_three(history, analyses):
    for _ in range(4):
        history.session().bash("ls").says(PROCEDURE).bash("go test")
        analyses.nearby()
    assert analyses.sizes() == [4]
    assert_as_the_full_pass(analyses)


def test_a_script_that_gives_itself_away_takes_its_earlier_prompts_with_it(history, analyses):
    history.correct(3, FLOATS)
    for story in range(6):
        history.session(opening=f"Always run the whole review workflow and the linter for story {story}").bash("ls")
        analyses.nearby()
        assert story != 3 or analyses.sizes() == [3, 4]
    assert analyses.sizes() == [3]
    assert_as_the_full_pass(analyses)


def test_a_rule_to_write_down_may_be_in_the_message_before(history, analyses):
    session = history.session().says("Keep functions under twenty lines.").replies("OK.")
    analyses.nearby()
    session.says("Add that to CLAUDE.md")
    analyses.nearby()
    assert analyses.stored("twenty").standing
    assert_as_the_full_pass(analyses)


def test_a_dismissed_rule_takes_in_what_is_said_later(history, analyses):
    history.correct(3, FLOATS)
    analyses.nearby()
    dismissed = replace(analyses.stored("floats"), status=Status.DISMISSED)
    with analyses.db.write() as db:
        findings.decide(db, dismissed)
    history.correct(3, "No, don't use floats for money")
    analyses.nearby()
    assert {name: len(held) for name, (_, held) in analyses.findings().items()} == {dismissed.id: 6}


def test_a_models_rule_gains_the_messages_that_resemble_its_own(history, analyses):
    history.correct(2, FLOATS)
    history.correct(1, "Nein, Geld immer in Cent.")
    with analyses.stages.read().db.write() as db:
        rule = rules.named(db, "Store money as integer cents", RuleState.COMPARED)
        said = [one for one in signals.statements(db) if one.message.text.startswith("N")]
        verdicts.save(db, [Verdict(one.id, Source.CLASSIFIER, pushback=True, lasting=True) for one in said])
        for one in said:
            rules.mention(db, rule, Mention(one.id, one.message.text, standing=False, confidence=0.9))
    analyses.everything()
    for size in (4, 5):
        history.correct(1, FLOATS)
        analyses.nearby()
        assert analyses.sizes() == [size]
    assert analyses.stored("integer cents").by_model
    assert_as_the_full_pass(analyses)


def test_a_full_pass_is_due_after_a_label_a_backfill_or_a_day(history, analyses, monkeypatch):
    history.correct(1)
    assert analyses.due() is Due.NEARBY
    analyses.nearby()
    assert analyses.due() is Due.NOTHING
    with analyses.db.write() as db:
        verdicts.save(db, [Verdict(signals.statements(db)[-1].id, Source.LABEL, pushback=False, lasting=False)])
    assert analyses.due() is Due.EVERYTHING
    analyses.everything()
    with analyses.db.write() as db:
        meta.put(db, meta.GROUPED, meta.get(db, meta.GROUPED) | {"full_pass": 0})
    assert analyses.due() is Due.EVERYTHING
    analyses.everything()
    for module in (analysis, nearby):
        monkeypatch.setattr(module, "MOST_NEARBY", 3)
    history.correct(2)
    assert analyses.due() is Due.EVERYTHING
    with analyses.db.read() as db:
        assert nearby.regroup_nearby(db, CLUSTERING) is None


def test_kept_readings_go_with_their_turns(history, analyses):
    history.session(days_ago=400).says("Always rename the wombat module first").replies("OK.")
    history.session(days_ago=400).says("Should the quokka page use the newer layout engine too?").replies("OK.")
    analyses.nearby()
    with analyses.db.write() as db:
        assert {"wombat"} <= {term for (term,) in db.execute("SELECT term FROM terms")}
        db.execute("DELETE FROM members")
        db.execute("DELETE FROM repeats")
        erasure.prune(db, 4e9)
        assert [db.execute(f"SELECT * FROM {table}").fetchall() for table in ("marks", "passages", "terms")] == [[]] * 3


def test_nothing_is_built_on_a_grouping_that_forget_has_just_dropped(history, analyses):
    history.correct(3)
    with analyses.stages.read().db.write() as db:
        stored_text.drop_kept_work(db)
    with analyses.db.read() as db:
        part = nearby.regroup_nearby(db, CLUSTERING)
    assert analysis.store_grouping(analyses.db, SETTINGS, part) is None
    assert (analyses.findings(), analyses.due()) == ({}, Due.EVERYTHING)
