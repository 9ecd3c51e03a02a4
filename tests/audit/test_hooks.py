"""Hooks that fail, time out, say nothing, stop nothing, or are slow."""

import json

from tests.support.transcripts import new_id

COMMAND = 'sh -c "command -v tracker && exec tracker save"'


def stops(session, milliseconds, kind="", **fields):
    """A Stop hook's run, in the summary and perhaps in an attachment too."""
    run = {"command": COMMAND, "durationMs": milliseconds}
    occasion = new_id()
    if kind:
        session.attaches(kind, hookName="Stop", toolUseID=occasion, **run, **fields)
    return session.line("system", subtype="stop_hook_summary", hookInfos=[run, {"command": "x"}], toolUseID=occasion)


def test_a_failing_hook_has_its_cause_and_its_place(project, history, repo):
    settings = json.dumps({"hooks": {"Stop": [{"hooks": [{"command": COMMAND}]}]}}, indent=1)
    project.commit({".claude/settings.json": settings})
    for _ in range(3):
        error = "Failed with non-blocking status code: can't write the state file"
        stops(history.session(), 2_000, "hook_non_blocking_error", exitCode=1, stderr=error)
    (note,) = project.notes("hook")
    assert (note.file, note.line, note.count) == (str(repo / ".claude/settings.json"), 7, 3)
    assert "`tracker save` failed 3 times" in note.message
    assert note.evidence == ("3 × can't write the state file",)
    assert [(cost.seconds, cost.slow_runs, cost.failures) for cost in project.audited().audit.hook_costs] == [(6, 0, 3)]


def test_a_hook_in_the_background_is_named_by_its_error(project, history):
    for error in ("/bin/sh: 1: /mnt/gone/bell: not found", "", ""):
        session = history.session().attaches("async_hook_response", hookName="Stop", exitCode=127, stderr=error)
        session.attaches("async_hook_response", hookName="Stop", exitCode=0)
    (note,) = project.notes("hook")
    assert "`bell` failed 3 times in 3 sessions" in note.message


def test_waiting_adds_up_and_esc_is_no_time_out(project, history):
    for _ in range(3):
        stops(history.session(), 300)
        stops(history.session(), 45_000, "hook_success")
        stops(history.session(), 15_000, "hook_cancelled", timedOut=False)
        stops(history.session(), 60_040, "hook_cancelled")
    messages = sorted(note.message for note in project.notes("hook"))
    assert [("ran for 3 minutes" in one, "timed out 3 times" in one) for one in messages] == [(1, 0), (0, 1)]


def test_blocks_that_say_nothing_or_stop_nothing(project, history):
    for _ in range(3):
        session = history.session().calls("Bash", command="rm x")
        session.result("Hook PreToolUse:Bash denied this tool", error=True)
        session.calls("Bash", command="make").blocked("Are you sure?", "ask.sh").bash("make")
        session.calls("Bash", command="npm i").blocked("Use pnpm.", "pnpm.sh").bash("pnpm i")
    silent, retried = sorted(project.notes("hook"), key=lambda note: note.message)
    assert ("with no reason 3 times" in silent.message, silent.evidence) == (True, ("It blocked `Bash rm x`",))
    assert "`ask.sh` blocked 3 calls" in retried.message


def test_one_bad_session_and_odd_fields_make_no_note(project, history):
    session = history.session()
    for _ in range(5):
        stops(session, 1_500, "hook_non_blocking_error", exitCode="?", stderr=None)
    history.session().line("system", hookInfos="none").attaches("hook_success", durationMs="long", command=7)
    assert project.notes("hook") == []
    assert project.stages.notes().malformed == 0
