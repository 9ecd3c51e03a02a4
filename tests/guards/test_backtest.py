"""What a guard's record on the history makes of it."""

import pytest
from msgspec.structs import replace

from sminerd.guards.prove import prove
from sminerd.model.cases import Case
from sminerd.model.guards import Guard
from sminerd.model.remedies import RemedyKind
from sminerd.model.signals import SignalKind
from sminerd.model.turns import TEXT_LIMIT
from tests.guards.story import REPO, Story, thrice


def no_force():
    return thrice("git push -f", "never force push")


def test_the_record_splits_matches_by_the_users_reaction():
    story = no_force()
    story.session().bash("./ship.sh").objects("never force push")
    story.session().bash("git push --force origin scratch").bash("git push").bash("ls").says("Thanks.")
    record = story.proof().backtest
    assert record.summary == "Would have stopped 3 of the 4 actions you objected to, and 1 of the 4 you let pass."
    assert record.false_alarms == ("Bash git push --force origin scratch",)


def test_the_offending_call_need_not_be_the_last_before_the_objection():
    story = Story()
    for _ in range(3):
        story.session().bash("git push -f").bash("gh pr view").objects("never force push")
    assert story.proof().backtest.caught == 3


def test_blocked_calls_and_other_repositories_are_not_held_against_a_guard():
    story = no_force()
    story.session().bash("git push -f").blocked()
    story.session(repo="/srv/other").bash("git push -f")
    assert story.proof().backtest.alarms == 0


@pytest.mark.parametrize(("let_pass", "stance"), [(1, "deny"), (5, "ask"), (20, None)])
def test_the_more_it_stops_what_the_user_let_pass_the_softer_it_gets(let_pass, stance):
    story = no_force()
    for _ in range(let_pass):
        story.session().bash("git push -f")
    proof = story.proof()
    assert (proof.guard and proof.guard.stance, bool(proof.note)) == (stance, stance != "deny")


def test_a_user_who_insists_on_a_hook_gets_a_soft_one_but_never_a_useless_one():
    story = no_force()
    for _ in range(20):
        story.session().bash("git push -f")
    assert story.proof(chosen=RemedyKind.HOOK).guard.stance == "ask"
    assert thrice("./ship.sh", "never force push").proof(chosen=RemedyKind.HOOK).guard is None


def test_a_guard_that_catches_none_of_its_evidence_becomes_a_line():
    proof = thrice("./ship.sh", "never force push").proof()
    assert (proof.guard, proof.backtest.caught) == (None, 0)
    assert "caught nothing" in proof.note


def test_release_commits_on_main_become_an_exception():
    story = thrice("git commit -m 'Fix the cart'", "don't commit on main", branch="main")
    for version in range(9):
        story.session("main").bash(f"git commit -m 'Release 1.{version}'")
    proof = story.proof()
    assert (proof.guard.stance, proof.guard.except_words, proof.backtest.alarms) == ("deny", ("release",), 0)
    assert "release" in proof.note


def test_a_subcommand_that_the_user_always_lets_pass_becomes_an_exception():
    story = thrice("npm install", "use pnpm, not npm")
    for _ in range(4):
        story.session().bash("npm publish --access public")
    guard = story.proof().guard
    assert (guard.stance, guard.exceptions) == ("deny", ("npm publish",))


@pytest.mark.parametrize(
    ("offence", "words", "usual", "exceptions"),
    [
        ("rm -rf src/old", "never use rm -rf", "rm -rf node_modules", ("rm node_modules",)),
        ("git push -f", "never force push", "git push -f origin topic", ()),
    ],
)
def test_an_exception_may_not_swallow_the_rule(offence, words, usual, exceptions):
    story = thrice(offence, words)
    for _ in range(4):
        story.session().bash(usual)
    assert story.proof().guard.exceptions == exceptions


def test_a_checkout_counts_before_the_transcript_notes_the_new_branch():
    story = thrice("git commit -m x", "don't commit on main", branch="main")
    story.session("main").bash("git checkout -b fix").bash("git commit -m y")
    assert story.proof().backtest.alarms == 0


def test_a_run_of_edits_on_the_trunk_is_one_alarm():
    story = thrice("Edit app.py", "use a new branch", branch="main")
    story.session("main").edit("a.py").edit("b.py").says("Go on.").edit("c.py")
    assert story.proof().backtest.false_alarms == ("Edit a.py, b.py, c.py",)


def test_a_reminders_record_says_how_often_it_would_have_spoken():
    story = thrice("Edit app.py", "add tests", "Edit test_app.py")
    story.session().edit("a.py").says("Go on.").edit("b.py").says("Thanks.")
    story.session().edit("a.py").edit("test_a.py").says("Thanks.")
    assert story.proof().backtest.summary.startswith(
        "Would have reminded the agent 4 times, 3 of them just before you asked"
    )


def test_requests_that_clustering_left_out_still_speak_for_a_reminder():
    story = thrice("Edit app.py", "add tests")
    for words in ["Thanks."] * 20 + ["could we write a test for that?"] * 10:
        story.session().edit("app.py").says(words)
    assert story.proof().guard.kind == "reminder"


@pytest.mark.parametrize(("words", "stance"), [("open a draft PR", None), ("always open a draft PR", "deny")])
def test_without_a_catch_only_a_standing_rule_gets_a_guard(words, stance):
    story = Story()
    for _ in range(3):
        story.session().edit("app.py").asks(words).bash("gh pr create --draft")
    guard = story.proof().guard
    assert (guard and guard.stance) == stance
    story.session().bash("gh pr create")
    assert story.proof().guard is None


@pytest.mark.parametrize(("words", "stance"), [("don't commit yet", None), ("never commit without asking", "ask")])
def test_one_objection_earns_a_question_at_every_commit_only_as_a_standing_rule(words, stance):
    story = Story().session().bash("git commit -m x").objects(words)
    for _ in range(9):
        story.session().bash("git commit -m x")
    guard = story.proof().guard
    assert (guard and guard.stance) == stance


def added(rule, story=None, **fields):
    case = Case("f1", SignalKind.REPEATED_INSTRUCTION, rule, (), rule=rule, repo=REPO, **fields)
    proof = prove([case], story or Story()).get("f1")
    return proof and proof.guard


@pytest.mark.parametrize(
    ("rule", "watched"),
    [
        ("never push to main", "git push"),
        ("Don't commit directly to master. Use a feature branch.", "git commit"),
        ("Use pnpm, not npm", "npm"),
        ("Always use uv instead of pip", "pip|pip3"),
        ("Never force-push.", "git push --force|-f|+"),
        ("never use --no-verify", "git commit --no-verify|-n"),
        ("never run terraform apply", "terraform apply"),
        ("never run `fly deploy`", "fly deploy"),
        ("never run docker compose down", "docker compose down"),
        ("never use npm", "npm"),
        ("Never skip the pre-commit hooks", "git commit --no-verify|-n"),
        ("Always open pull requests as drafts", "gh pr create"),
        ("never commit .env", "git add"),
        ("never edit db/migrations", "db/migrations"),
        ("ask me before you push", "git push"),
    ],
)
def test_a_rule_with_no_evidence_gets_its_guard(rule, watched):
    guard = added(rule)
    assert (*guard.commands, *guard.paths)[0] == watched


@pytest.mark.parametrize(
    "rule",
    [
        "never force push to main",
        "never push to main on Fridays",
        "use pnpm, not npm, in the frontend",
        "never use rails callbacks",
        "never run terraform locally",
        "never use `any`",
        "never use floats for money",
        "always add tests",
        "skip the hooks",
        "always commit without asking",
        "don't ask before you push",
    ],
)
def test_a_rule_that_no_guard_says_exactly_stays_a_line(rule):
    assert added(rule) is None


@pytest.mark.parametrize(("let_pass", "stance"), [(0, "deny"), (2, "ask"), (9, None)])
def test_with_nothing_objected_to_the_false_alarms_decide(let_pass, stance):
    story = Story()
    story.session(repo="/srv/other").bash("git push origin main")
    for _ in range(let_pass):
        story.session().bash("git push origin main")
    guard = added("never push to main", story)
    assert (guard and guard.stance) == stance


def test_a_session_that_started_elsewhere_counts_only_if_the_guard_will_run_in_such_sessions():
    story = no_force()
    story.session(repo="/srv").moves_to(REPO).bash("git push -f")
    assert (story.proof().started_outside, story.proof().backtest.alarms) == (False, 0)
    story.session(repo="/srv").moves_to(REPO).bash("git push -f").objects("never force push")
    assert (story.proof().started_outside, story.proof().backtest.alarms) == (True, 1)


def test_what_a_line_does_in_another_repository_is_neither_counted_nor_shown(tmp_path):
    (tmp_path / ".git").mkdir()
    story = no_force()
    story.session().bash(f"cd {tmp_path} && git push -f origin secret")
    story.session().bash(f"git -C {tmp_path} log secret; git push -f origin topic")
    assert story.proof().backtest.false_alarms == ("Bash git push -f origin topic",)


def test_a_line_that_was_stored_cut_short_may_have_had_the_flag():
    story = thrice("gh pr create --fill", "make it a draft")
    story.session().bash(f"gh pr create --body '{'word ' * 100}' --draft"[:TEXT_LIMIT])
    assert story.proof().backtest.alarms == 0


def test_a_reminder_that_would_nag_becomes_a_line():
    story = thrice("Edit app.py", "add tests")
    for _ in range(10):
        story.session().edit("app.py").says("Thanks.")
    assert story.proof().guard is None


def test_findings_share_one_pass_and_no_guard_is_proposed_twice():
    story = no_force()
    proofs = prove([replace(story.case(), id="f2"), story.case()], story)
    assert story.passes == 1
    assert (proofs["f1"].guard.kind, proofs["f2"].guard) == ("command", None)
    assert "f1" in proofs["f2"].note


def test_a_hooks_own_blocks_need_no_second_hook():
    assert no_force().proof(kind=SignalKind.HOOK_BLOCK, key="PreToolUse:Bash") is None


DRAFTED = Guard("command", "deny", "Deploy from CI.\nNot from here.", ("fly deploy",))


def test_a_models_guard_must_pass_the_same_backtest():
    assert thrice("fly deploy", "that is for CI to do").proof(drafted=DRAFTED).guard == replace(
        DRAFTED, reason="Deploy from CI. Not from here."
    )
    failed = thrice("fly status", "that is for CI to do").proof(drafted=DRAFTED)
    assert failed.guard is None
    assert failed.note.startswith("The model's guard failed its backtest. No hook: it would have caught nothing")


@pytest.mark.parametrize(
    "fault",
    [
        {"kind": "script"},
        {"stance": "allow"},
        {"commands": ()},
        {"commands": ("",)},
        {"commands": ("*",)},
        {"commands": ("fly| deploy||",)},
        {"commands": ("fly deploy; $(id)",)},
        {"kind": "path", "paths": ("*",)},
        {"kind": "path", "paths": ("../x",)},
        {"kind": "flag"},
        {"reason": "x" * 500},
        {"reason": "[sminer guard other]"},
    ],
)
def test_a_malformed_draft_is_refused_with_the_field_at_fault(fault):
    proof = thrice("fly deploy", "that is for CI to do").proof(drafted=replace(DRAFTED, **fault))
    assert proof.guard is None
    assert f"`{'flags' if fault == {'kind': 'flag'} else [*fault][-1]}`" in proof.note
