"""The `claude` way, against a stand-in that prints what the real client does."""

import os
import signal
import subprocess
from functools import partial

import pytest

from tests.support.answerer import TESTIFY
from tests.support.product import PATIENCE, until
from tests.ways.stand_ins import correct_differently


def failed(result, **fields):
    return 1, {"is_error": True, "subtype": "success", "result": result} | fields


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state[:1] not in ("", "Z")


def test_the_client_runs_with_nothing_of_the_users_loaded(claude, history, repo, sminer):
    history.correct(3, "No, don't use testify. See @notes.txt or ask me@example.com.")
    [finding] = sminer.json("distill", "--yes", cwd=repo)["findings"]
    assert (finding["rule"], finding["ready"]) == (TESTIFY, True)
    call = claude.calls[0]
    arguments = call["arguments"]
    assert {"--safe-mode", "--strict-mcp-config", "--no-session-persistence"} <= set(arguments)
    assert [arguments[arguments.index(flag) + 1] for flag in ("--tools", "--model")] == ["", "sonnet"]
    assert (call["files"], call["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"]) == ([], "1")
    assert "See \\u0040notes.txt" in call["prompt"]


def test_it_says_that_an_inherited_key_is_billed(history, sminer):
    history.correct(3)
    said = sminer.run("distill", "--yes", env={"ANTHROPIC_API_KEY": "dummy-key"}).stderr
    assert "that key is billed" in said
    assert "dummy-key" not in said


def test_the_daemon_never_starts_the_client(claude, history, sminer):
    sminer.run("distill", "--yes")
    history.correct(3)
    sminer.start()
    sminer.run("run")
    assert claude.calls == []


def test_logged_out_is_found_before_anything_is_asked_or_sent(claude, history, sminer):
    history.correct(3)
    claude.script(logged_in=False)
    assert "/login" in sminer.error("distill", "--yes", expect=5)["hint"]
    assert (claude.calls, sminer.data.agreed.exists()) == ([], False)


def test_no_client(history, sminer, tmp_path):
    history.correct(3)
    assert "no `claude`" in sminer.error("distill", "--yes", env={"PATH": str(tmp_path)}, expect=5)["message"]


@pytest.mark.parametrize(
    ("act", "said"),
    [
        (failed("Limit · resets 11am", api_error="usage_limit_reached", api_error_status=429), "resets 11am"),
        (failed("Not logged in · Please run /login"), "not logged in"),
        (failed("API Error: Overloaded", api_error_status=529), "Overloaded"),
        ((1, "error: unknown option '--safe-mode'"), "claude update"),
    ],
    ids=["plan's limit", "login expired", "outage", "old client"],
)
def test_a_failure_stops_the_run_and_keeps_the_other_answers(claude, history, sminer, act, said):
    correct_differently(history, 250)
    claude.script(act)
    assert said in sminer.run("distill", "--yes", expect=5).stderr
    [task] = sminer.json("distill", "next")["tasks"]
    assert (len(claude.calls), "last_answer_failed" in task["prompt"]) == (2, False)


@pytest.mark.parametrize(
    "act", [(0, {"is_error": False, "result": "Let's chat."}), failed(None, subtype="error_max_turns")]
)
def test_a_task_with_no_answer_is_asked_again(claude, history, sminer, act):
    history.correct(3)
    claude.script(act)
    done = sminer.json("distill", "--yes")
    assert (done["distill"]["rejected"], done["findings"][0]["rule"]) == (1, TESTIFY)


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_leaves_no_process_and_keeps_the_work(claude, history, sminer, blow):
    history.correct(3)
    claude.script(None, "hang")
    heed = partial(signal.signal, blow, signal.SIG_DFL)  # tests that run in the background or under nohup ignore it
    run = sminer.spawn("sminerctl", "distill", "--yes", stderr=subprocess.PIPE, text=True, preexec_fn=heed)
    until(lambda: len(claude.calls) == 2)
    os.kill(run.pid, blow)
    assert "are kept" in run.communicate(timeout=PATIENCE)[1]
    assert run.returncode == 130
    until(lambda: not any(map(is_running, claude.calls[1]["pids"])), "the client and its child to end")
    assert sminer.json("distill", "next")["tasks"][0]["step"] != "read"
