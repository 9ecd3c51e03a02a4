"""A proposal and a backtest are each made again only when something that they rest on has changed."""

import time

import pytest

from sminerd.pipeline import analysis, bases, proposing
from sminerd.pipeline.jobs import ProposingJob

FLOATS, NPM = "Never use floats for money", "Use pnpm, not npm"


@pytest.fixture
def backtested(monkeypatch):
    """The titles of the findings that were tried as guards, since the last look."""
    titles, prove = [], bases.prove

    def noting(cases, history):
        titles.extend(case.title for case in cases)
        return prove(cases, history)

    monkeypatch.setattr(bases, "prove", noting)
    return lambda: {titles.pop() for _ in list(titles)}


@pytest.fixture
def proposed(history, analyses, backtested):
    """A line and a guard."""
    history.correct(3, f"No, {FLOATS.lower()}.")
    for _ in range(3):
        history.session().bash("npm install").says("No, use pnpm, not npm.").bash("pnpm install")
    assert analyses.propose() == backtested() == {FLOATS, NPM}
    assert analyses.stored("pnpm").proposal.guard.stance == "deny"
    return analyses


def test_nothing_new_needs_no_work(proposed):
    assert proposed.propose() == set()


def test_work_in_another_repository_keeps_the_line_and_both_backtests(history, proposed, backtested):
    before = proposed.stored("pnpm").proposal
    history.session("/code/other").bash("npm install").says("Thanks.")
    assert FLOATS not in proposed.propose()
    assert backtested() == set()
    assert proposed.stored("pnpm").proposal == before


def test_a_guard_is_tried_again_on_new_work_in_its_repository(history, proposed, backtested):
    for _ in range(10):
        history.session().bash("npm install").replies("Done.").says("Thanks, that is just right.")
    proposed.propose()
    assert backtested() == {NPM}
    after = proposed.stored("pnpm").proposal
    assert after.guard is None or after.guard.stance != "deny"


def test_new_evidence_has_its_own_finding_made_again(history, proposed, backtested):
    history.correct(1, f"No, {FLOATS.lower()}.")
    assert FLOATS in proposed.propose()
    assert FLOATS in backtested()


def test_a_changed_file_keeps_the_backtests(repo, proposed, backtested):
    (repo / "CLAUDE.md").write_text(f"- {FLOATS}.\n")
    assert proposed.propose() == {FLOATS, NPM}
    assert backtested() == set()
    assert "CLAUDE.md" in proposed.stored("floats").proposal.ignored


def test_the_full_pass_keeps_nothing(proposed, backtested):
    proposed.everything()
    assert proposed.propose() == backtested() == {FLOATS, NPM}


def test_in_a_large_history_a_new_finding_is_announced_before_its_backtest(history, analyses, backtested, monkeypatch):
    monkeypatch.setattr(proposing, "MOST_UNASKED_TURNS", 5)
    for _ in range(3):
        history.session().bash("npm install").says("No, use pnpm, not npm.").bash("pnpm install")
    news = analysis.could_be_news(analyses.db, analyses.nearby().findings, min_count=3)
    job = ProposingJob(str(analyses.db.path), 3, time.time(), only=news)
    analysis.store_proposed(analyses.db, job, proposing.propose(job))
    assert (analyses.stored("pnpm").proposal.kind, backtested()) == ("claude_md", set())
    analyses.propose()
    assert analyses.stored("pnpm").proposal.guard
