"""Corrections, interrupts, rewinds and repeated instructions."""

from datetime import timedelta

import pytest

from sminerd.model.signals import FEEDBACK_SKILL

RULE = "No, don't use testify. We use table-driven tests."


def test_a_correction_follows_a_tool_action(history, stages):
    history.session(opening=RULE).replies("Noted.").edit("a_test.go").says(RULE)
    [signal] = stages.occurrences()
    assert (signal.evidence.kind, signal.evidence.confirmed, signal.lasting) == ("correction", True, True)


@pytest.mark.parametrize(
    "words", ["No problem, carry on", "don't worry about the docs", "Now add pagination", "thanks!"]
)
def test_these_are_no_corrections(history, stages, words):
    history.session().edit("a.go").says(words)
    assert stages.signals() == []


def test_the_reply_and_next_action_are_taken_in_when_they_come(history, stages):
    session = history.session().bash("npm install left-pad").says("no, we use pnpm here")
    [before] = stages.occurrences()
    session.replies("You're right.").bash("pnpm add left-pad")
    [after] = stages.occurrences()
    assert after.evidence.turn == before.evidence.turn
    assert (str(before.evidence.next_action), str(after.evidence.next_action)) == ("", "Bash pnpm add left-pad")


@pytest.mark.parametrize("skill", [FEEDBACK_SKILL, "sminer:review"])
def test_sminers_own_runs_make_no_signals_however_long_they_last(history, stages, skill):
    session = history.session().runs(skill, RULE).fails("sminerctl report").fails("sminerctl report")
    for number in range(8):
        session.bash(f"sminerctl finding show {number}").says(f"No, don't apply number {number}.")
    assert stages.signals() == []


@pytest.mark.parametrize("subagents_first", [False, True])
def test_nor_do_their_subagents(history, stages, subagents_first):
    parent = history.session()

    def subagent(name, command):
        parent.calls("Agent", description="Work")
        own = history.session(name=name, isSidechain=True, sessionId=parent.id, opening="")
        own.clock = parent.clock
        parent.clock = own.fails(command).fails(command).clock
        return own.path

    earlier = subagent("agent-a", "make")
    parent.runs("sminer:review")
    later = subagent("agent-b", "npm test")
    stages.read([earlier, later] if subagents_first else [parent.path])
    assert stages.keys() == ["make"]


@pytest.mark.parametrize(
    "resend",
    [
        lambda session: session.says(RULE),
        lambda session: session.escapes().says(RULE),
        lambda session: session.calls("Bash", command="ls").rejects().says(RULE),
        lambda session: session.says(f"{RULE} Everywhere."),
    ],
    ids=["after a failed request", "after Esc", "after stopping the answer", "with more words"],
)
def test_a_message_sent_again_counts_once_and_keeps_its_context(history, stages, resend):
    session = history.session().edit("a_test.go").says(RULE)
    stages.read()
    resend(session).bash("go test")
    [signal] = stages.occurrences()
    assert (signal.evidence.kind, signal.evidence.action.is_edit) == ("correction", True)
    assert signal.evidence.next_action.command == "go test"


def test_said_again_after_more_work_it_counts_again(history, stages):
    history.session().edit("a_test.go").says(RULE).edit("b_test.go").says(RULE)
    assert stages.signals() == [("correction", RULE)] * 2


def test_a_rejection_with_feedback(history, stages):
    history.session().calls("Bash", command="git push -f").rejects("never force push")
    [signal] = stages.occurrences()
    assert (signal.evidence.kind, signal.evidence.excerpt) == ("interrupt", "never force push")
    assert str(signal.evidence.action) == "Bash git push -f"


def test_a_silent_rejection_becomes_its_message_when_that_comes(history, stages):
    session = history.session().calls("Bash", command="rm -rf ./vendor").rejects()
    assert stages.signals() == [("interrupt", "(interrupted) Bash rm -rf ./vendor")]
    session.says("No, we commit the vendor folder.")
    assert stages.signals() == [("interrupt", "No, we commit the vendor folder.")]


def test_one_keypress_over_parallel_calls_is_one_signal(history, stages):
    session = history.session().calls("Bash", command="make a")
    first, second = session.last_call, session.calls("Bash", command="make b").last_call
    session.last_call = first
    session.rejects().last_call = second
    session.result("<tool_use_error>Cancelled: parallel tool call</tool_use_error>", error=True).escapes()
    assert stages.signals() == [("interrupt", "(interrupted) Bash make a")]


def test_silent_interrupts_group_by_command_and_flags(history, stages):
    for command in ("git push --force origin a", "cd api && git push origin b --force", "git push origin c"):
        history.session().calls("Bash", command=command).rejects()
    assert sorted(stages.keys()) == ["Bash git push", "Bash git push --force", "Bash git push --force"]


def test_what_is_no_interrupt(history, stages):
    history.session().calls("ExitPlanMode").rejects()
    history.session(opening="").escapes(" for tool use").says("Add the export.")
    history.session().bash("cat log", output="[Request interrupted by user]")
    denied = {"permissionDecision": {"source": "config"}, "toolDenialKind": "permission-rule"}
    history.session().calls("Bash", command="git push").result("Permission has been denied.", error=True, **denied)
    assert stages.signals() == []


def test_a_rewind_keeps_the_earlier_prompt_as_context(history, stages):
    session = history.session().replies("Ready.")
    fork = session.parent
    session.says("Change the greeting.")
    for number in range(150):
        session.bash(f"echo {number}")
    stages.read()
    session.rewinds_to(fork).says("Change the greeting, but keep the signature.")
    [signal] = stages.occurrences()
    assert (signal.evidence.kind, signal.evidence.context) == ("rewind", "Change the greeting.")


def test_a_prompt_that_was_cancelled_and_sent_again_is_no_rewind(history, stages):
    session = history.session().replies("Ready.")
    fork = session.parent
    session.says("Change teh greeting.").rewinds_to(fork).says("Change the greeting.").replies("Done.")
    assert stages.signals() == []


def test_a_repeated_instruction_needs_three_sessions_and_counts_once_in_each(history, sminer):
    guidance = "Before committing, always run make lint and make test."
    history.session(opening=f"Fix the typo. {guidance}").replies("Done.").says(guidance)
    history.session(opening=f"Add a docstring. {guidance}")
    assert sminer.findings() == []
    history.session(opening=f"Rename the module. {guidance}")
    signals = sminer.signals()
    assert [signal["kind"] for signal in signals] == ["repeated_instruction"] * 3
    assert len({signal["session"] for signal in signals}) == 3


def test_a_recurring_task_is_no_instruction(history, sminer):
    for _ in range(4):
        history.session(opening="Fix the failing build.").bash("make").says("commit").bash("git commit").says(
            "continue"
        )
    assert sminer.signals() == []


def test_feedback_a_marker_and_a_message_are_one_interrupt(history, stages):
    history.session().calls("Bash", command="git push -f").rejects("never force push").escapes().says("Open a PR.")
    assert stages.signals() == [("interrupt", "never force push")]


def test_a_prompt_that_was_stopped_before_any_answer_and_reworded_is_no_interrupt(history, stages):
    session = history.session().replies("Ready.")
    fork = session.parent
    session.says("Change teh greeting.").escapes().rewinds_to(fork).says("Change the greeting.")
    assert stages.signals() == []


def test_esc_after_a_call_has_finished_counts_toward_no_finding(history, stages):
    history.session().bash("ls").escapes()
    history.session().calls("Bash", command="make").escapes()
    assert sorted((one.key, one.lasting) for one in stages.occurrences()) == [("", False), ("Bash make", True)]


def test_a_task_days_after_a_refusal_is_not_its_excerpt(history, stages):
    session = history.session(days_ago=3).calls("Bash", command="git push -f").rejects()
    session.clock += timedelta(days=2)
    session.says("Add the export.")
    assert stages.signals() == [("interrupt", "(interrupted) Bash git push -f")]


def test_a_correction_that_was_cancelled_for_something_else_was_still_said(history, stages):
    session = history.session().edit("a_test.go")
    fork = session.parent
    session.says(RULE).escapes().rewinds_to(fork).says("Commit it.")
    assert stages.signals() == [("correction", RULE)]
