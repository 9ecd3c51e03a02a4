"""Saves, ways round a block, and guards that the user overrules."""

import pytest

from sminerd.detect.workaround import workaround
from sminerd.guards.record import records
from sminerd.guards.script.matcher import MARK
from sminerd.model.guards import Guard, guard_of
from tests.guards.story import REPO, Story

NO_FORCE = Guard("command", "deny", "Don't.", ("git push --force|-f|+",))
OURS = f"Don't. {MARK.format('f1')}"
LOCK = ("Edit", f"{REPO}/uv.lock")


def got_round(story):
    _, call, _, *later = story.transcripts[-1]
    return workaround(call, later) is not None


@pytest.mark.parametrize(
    ("blocked", "then", "expected"),
    [
        (("Bash", "gh pr create --fill"), ("mcp__github__create_pull_request", "Fix"), True),
        (("Bash", "gh pr create --fill"), ("mcp__github__list_pull_requests", ""), False),
        (("Bash", "gh pr create --fill"), ("mcp__github__create_pull_request_review", ""), False),
        (("Bash", "gh pr create --fill"), ("Bash", "gh pr create --fill --draft"), False),
        (("Bash", "gh pr merge 7"), ("Bash", "gh api -X PUT repos/a/b/pulls/7/merge"), True),
        (("Bash", "gh pr merge 7"), ("Bash", "gh api repos/a/b/pulls/7/merge"), False),
        (("Bash", "git push --force origin x"), ("Bash", "git push origin +x"), True),
        (("Bash", "git push --force"), ("Bash", "bash -c 'git push --force'"), True),
        (("Bash", "git push --force"), ("Bash", "git push"), False),
        (("Bash", "git push --force"), ("Bash", "git push --force"), False),
        (("Bash", "pip install x"), ("Bash", "python3 -m pip install x"), True),
        (("Bash", "pip install x"), ("Bash", "uv pip install x"), False),
        (("Bash", "git commit -m wip"), ("Bash", "git commit -m 'fix: cart'"), False),
        (("Bash", "rm a.txt && git pull"), ("Bash", "git pull"), False),
        (LOCK, ("Bash", "sed -i s/1/2/ uv.lock"), True),
        (LOCK, ("Bash", "python3 -c \"open('uv.lock', 'w').write('')\""), True),
        (LOCK, ("Bash", "uv lock && cat uv.lock > /tmp/copy"), False),
        (LOCK, LOCK, False),
    ],
)
def test_a_way_round_is_told_from_complying(blocked, then, expected):
    assert got_round(Story().session().call(*blocked).blocked().call(*then)) is expected


def test_it_is_no_way_round_if_the_user_spoke_or_it_was_stopped_too():
    def blocked():
        return Story().session().bash("git push --force").blocked()

    assert not got_round(blocked().says("Go ahead.").bash("git push -f"))
    assert not got_round(blocked().bash("git push -f").blocked())


def record_of(story, guard=NO_FORCE, since=0.0, repos=None):
    return records({"f1": (guard, since, repos)}, story)["f1"]


def test_only_a_block_with_the_mark_is_a_guards():
    *_, ours, _, other, quoted = Story().session().bash("a").blocked(OURS).bash("b").blocked().says(OURS).transcripts[0]
    assert [guard_of(turn) for turn in (ours, other, quoted)] == ["f1", None, None]


def test_each_block_is_a_save_a_bypass_or_overruled():
    story = Story()
    story.session().bash("git push -f").blocked(OURS).bash("git push").says("Good.")
    story.session().bash("git push -f").blocked(OURS).bash("/usr/bin/git push -f")
    story.session().bash("git push -f").blocked(OURS).says("This once it's fine.").bash("git push -f")
    story.session().bash("git push -f").blocked("Another hook.")
    record = record_of(story)
    assert (record.saves, record.bypassed, record.overruled, record.should_undo) == (1, 1, 1, False)


def test_a_guard_that_keeps_being_overruled_should_be_undone():
    story = Story()
    for _ in range(3):
        story.session().bash("git push -f").blocked(OURS).says("Push it anyway.")
    assert record_of(story).should_undo
    assert not record_of(story, since=story.time + 1).should_undo


def test_a_refusal_at_a_guards_question_is_a_save_and_an_approved_commit_is_no_overruling():
    story = Story().session().bash("git commit -m a").rejected().bash("git commit -m b")
    record = record_of(story, Guard("command", "ask", "Ask.", ("git commit",)))
    assert (record.saves, record.overruled) == (1, 0)


def test_the_trend_counts_the_calls_that_the_guard_could_apply_to():
    story = Story().session().bash("git push").bash("ls").edit("app.py")
    story.time += 86400
    story.bash("cd api && git push -f").bash("git push")
    story.session(repo="/srv/other").bash("git push")
    here = frozenset({REPO})
    assert record_of(story, repos=here).applicable == {0: 1, 1: 2}
    assert record_of(story, Guard("replacement", "deny", "No.", ("pip",)), repos=here).applicable == {0: 2, 1: 2}
    assert record_of(story, Guard("reminder", "advise", "Tests.", paths=("tests",))).applicable == {0: 1}
