"""Each stage of a real daemon is made to fail. It ends in a counted skip or a clear error, and then nothing is lost."""

import json
import signal
import subprocess
import time

import pytest

from sminerd.detect.session import DETECTORS
from sminerd.model.errors import SminerError
from tests.support.answerer import TESTIFY, Answerer
from tests.support.gemini import Chat
from tests.support.opencode import OpenCodeStore
from tests.support.product import PATIENCE, children_of, git_repository, until
from tests.support.rollouts import Rollout
from tests.support.stories import assert_as_a_clean_run

POISON = "No, never use pip for zebra. We always use uv."
ON_POISON = "'for zebra' in repr(arguments[:2])"
LARGE = 3 << 20  # bytes of a transcript that child processes read
READ = "agents.claude_code.agent.ClaudeCode.read"


@pytest.fixture
def story(history, sminer, fault, tmp_path):
    """Two findings. A fault may cost the one about zebra, and must spare the one about testify."""
    history.correct(3)
    for number in range(3):
        history.session(name=f"zebra-{number}").bash("pip install httpx").says(POISON).bash("uv add httpx")
    return Story(sminer, fault, tmp_path)


class Story:
    def __init__(self, sminer, fault, folder):
        self.sminer, self.fault, self.folder = sminer, fault, folder

    def start(self, *fault, **how):
        return self.sminer.start(env=self.fault.into(*fault, **how))

    def findings(self):
        with self.sminer.client() as client:
            return {"zebra" if "zebra" in one.title else "testify": one for one in client.findings().findings}

    def skips(self, what):
        """Checks that the rest was done, and that `status` tells of the skip. Gives the findings."""
        findings = self.findings()
        assert (findings["testify"].count, findings["testify"].remedy.kind) == (3, "claude_md")
        [problem] = self.sminer.status().problems
        assert problem.message.startswith(f"sminer failed to {what} ("), problem.message
        assert "sminerctl analyze" in problem.hint
        return findings

    def recovers(self):
        """Once the fault is gone, the cure that the hint names brings back all that was left out."""
        self.fault.mend()
        assert_as_a_clean_run(self.sminer, self.folder)
        assert self.sminer.status().problems == ()
        assert self.findings()["zebra"].remedy.kind == "hook"


def past_prompts(home, repo):
    now = int(time.time() * 1000)
    line = {"display": POISON, "timestamp": now, "project": str(repo), "sessionId": "gone"}
    (home / ".claude/history.jsonl").write_text(json.dumps(line) + "\n")


def opencode(home, repo):
    store = OpenCodeStore(home)
    store.session(repo).says("Add httpx.").runs("pip install httpx").says(POISON).replies("OK.")
    store.close()


# For each: a poisoned session, and the functions that list, read and parse it.
OTHER_SOURCES = {
    "codex": (
        lambda home, repo: Rollout(home, repo).says("Add httpx.").runs("pip install httpx").says(POISON),
        "agents.codex.agent.Codex.transcripts",
        "agents.codex.agent.Codex.read",
        "agents.codex.parser.CodexParser.read",
    ),
    "gemini": (
        lambda home, repo: Chat(home, repo).says("Add httpx.").runs("pip install httpx").says(POISON),
        "agents.gemini.agent.Gemini.transcripts",
        "agents.gemini.agent.Gemini.read",
        "agents.gemini.parser.GeminiParser.read",
    ),
    "opencode": (
        opencode,
        "agents.opencode.agent.OpenCode.transcripts",
        "agents.opencode.agent.OpenCode.read",
        "agents.opencode.parser.OpenCodeParser._message",
    ),
    "history.jsonl": (
        past_prompts,
        "agents.claude_code.prompt_history._session_of",
        "agents.claude_code.prompt_history.read",
        "agents.claude_code.prompt_history._as_transcript_line",
    ),
}


@pytest.mark.parametrize("stage", ["scan", "read", "parse"])
@pytest.mark.parametrize("source", OTHER_SOURCES)
def test_one_agent_fails_and_the_others_are_read(story, home, repo, source, stage):
    write, *functions = OTHER_SOURCES[source]
    write(home, repo)
    story.start(functions[["scan", "read", "parse"].index(stage)], when=ON_POISON if stage == "parse" else "True")
    lost = {
        "scan": "list the sessions of 1 agent",
        "read": "read 1 transcript",
        "parse": "parse 1 line of a transcript",
    }
    assert story.skips(lost["read" if (source, stage) == ("history.jsonl", "parse") else stage])["zebra"].count == 3
    story.recovers()
    assert story.findings()["zebra"].count == 4


@pytest.mark.parametrize(
    ("function", "what"),
    [
        (READ, "read 3 transcripts"),
        ("agents.claude_code.lines.decode_all", "parse 3 lines of transcripts"),
        ("ingest.redact.Redactor._redact", "parse 3 lines of transcripts"),
        ("store.turns.add", "read 3 transcripts"),
        ("judge.model.Judge.judge", "judge 3 messages"),
    ],
    ids=["read", "decode", "redact", "store", "judge"],
)
def test_what_a_stage_fails_on_is_counted_and_left_out(story, sminer, function, what):
    story.start(function, when="'zebra' in repr(arguments)" if what.startswith("read") else ON_POISON)
    assert "zebra" not in story.skips(what)
    assert "pip for zebra" not in sminer.log.read_text()  # the error quotes it, and it may not have been redacted
    story.recovers()


@pytest.mark.parametrize("detector", [f"{one.__module__}.{one.__name__}".partition(".")[2] for one in DETECTORS])
def test_a_detector_loses_only_the_turns_that_it_fails_on(story, history, detector):
    history.session().edit("a.go").says("Thanks, zebra.").calls("Bash", command="rm -rf vendor").rejects()
    story.start(detector, when="any('Thanks' in arguments[0].turns[at].text for at in arguments[0].owned('message'))")
    story.skips("look for friction in 1 turn")
    assert "(interrupted) Bash rm -rf vendor" in [one["excerpt"] for one in story.sminer.signals()]
    story.recovers()


def test_a_session_whose_project_cannot_be_looked_up_is_not_stored(story, history, sminer, tmp_path):
    history.correct(1, cwd=git_repository(tmp_path / "okapi"))
    story.start("ingest.checkouts.project_of", when="'okapi' in arguments[0]")
    story.skips("read 1 transcript")
    [unreadable] = sminer.status().parser.unreadable
    assert "okapi" in unreadable.path
    story.recovers()


@pytest.mark.parametrize(("how", "cause"), [("raises", "SabotageError at"), ("dies", "died"), ("hangs", "hung")])
def test_a_file_that_brings_down_its_reader_is_left_alone_for_a_while(story, history, sminer, fault, how, cause):
    history.session(name="okapi").bash("cat build.log", output="x" * LARGE)
    story.start(READ, how, "'okapi' in arguments[1]", {"runtime.readers._DEADLINE": 10})
    story.skips("read 1 transcript")
    assert cause in sminer.status().problems[0].message
    tries = fault.strikes
    sminer.run("ingest")
    assert fault.strikes == tries <= 2
    story.recovers()


def test_a_thread_that_hangs_is_named_with_its_file(story, sminer):
    story.start(READ, "hangs", "'zebra-1' in arguments[1]", {"runtime.ingest_thread.IngestThread.patience": 1})
    until(lambda: story.fault.strikes)
    error = sminer.error("report", expect=1)
    assert all(part in error["message"] for part in ("is stuck in reading", "zebra-1.jsonl", "pipeline/reading.py"))
    assert "service restart" in error["hint"]
    assert [one.message for one in sminer.status().problems] == [error["message"]]
    sminer.stop()
    sminer.start()
    story.recovers()


@pytest.mark.parametrize(
    ("function", "how"),
    [("store.files.bookmark", "raises"), ("store.turns.pending_stretch", "raises"), ("store.turns.finish", "exits")],
)
def test_a_failure_of_the_whole_thread_is_an_error_and_then_made_up_for(story, sminer, function, how):
    story.start(function, how)
    error = sminer.error("report", expect=1)
    assert "failed unexpectedly" in error["message"]
    assert "service logs" in error["hint"]
    story.recovers()


def test_a_message_that_cannot_be_grouped(story):
    story.start("cluster.standing.standing_rules", when="'zebra' in arguments[0].message.text")
    assert "zebra" not in story.skips("group 3 messages")
    story.recovers()


def test_a_finding_whose_proposal_fails_says_so(story):
    story.start("remedy.wording.spoken_rule", when=ON_POISON)
    failed = story.skips("propose a fix for 1 finding")["zebra"]
    assert (failed.count, failed.remedy.kind) == (3, "none")
    assert "failed to work out a fix" in story.sminer.run("finding", "show", failed.id).stdout
    story.recovers()


def test_a_guard_whose_backtest_fails_becomes_a_line(story):
    story.start("guards.backtest.run", when="'pip' in repr([trial.candidate for trial in arguments[0]])")
    assert story.skips("backtest 1 guard")["zebra"].remedy.kind == "claude_md"
    story.recovers()


@pytest.mark.parametrize(("how", "cause"), [("raises", "SabotageError at"), ("dies", "died"), ("hangs", "hung")])
def test_an_analysis_that_fails_is_an_error_and_no_hot_loop(story, history, sminer, fault, how, cause):
    deadline = {"runtime.analysing.DEADLINE": 10} if how == "hangs" else {}
    daemon = story.start("cluster.identity.identify", how, constants=deadline)
    error = sminer.error("report", expect=1)
    assert cause in error["message"]
    assert error["message"] in [one.message for one in sminer.status().problems]
    tries = fault.strikes
    with sminer.client() as client:
        for _ in range(30):
            history.correct(1)
            client.ingest()
    assert fault.strikes < tries + 10  # the pauses double, and no new message cuts one short
    if deadline:  # a busy machine could miss it
        sminer.stop()
        daemon = sminer.start()
    story.recovers()
    until(lambda: not children_of(daemon.pid), "every child to be reaped")


@pytest.mark.parametrize("check", ["broken", "conflict", "hook", "not_loaded", "stale", "unused"])
def test_one_check_of_the_audit_fails_and_the_others_are_made(story, sminer, instructions, check):
    story.start(f"audit.{check}.check")
    assert {note["kind"] for note in sminer.json("audit")["notes"]} == instructions - {check}
    assert "of the audit (SabotageError at" in sminer.run("status").stdout.replace("\n", " ")
    story.recovers()
    assert {note.kind for note in sminer.client().report().audit.notes} == instructions


@pytest.mark.parametrize("how", ["raises", "dies", "hangs"])
def test_without_its_audit_the_report_still_comes(story, sminer, how):
    story.start("pipeline.auditing.audit", how, constants={"runtime.auditing.DEADLINE": 3} if how == "hangs" else {})
    assert "The child process for 'audit'" in sminer.error("audit", expect=1)["message"]
    report = sminer.json("report")
    assert len(report["findings"]) == 2
    assert any(notice.startswith("The audit couldn't be made") for notice in report["notices"])


def test_distill_goes_on_without_a_message_that_it_cannot_prepare(story, sminer):
    story.start("distill.read._shortened", when=ON_POISON)
    model = Answerer()
    with sminer.client() as client:
        model.run(client)
    assert story.skips("write distill's prompt for 1 message, rule or finding")["testify"].rule == TESTIFY
    assert "zebra" not in model.prompts[0]
    story.fault.mend()
    with sminer.client() as client:
        assert "zebra" in client.next_tasks().tasks[0].prompt


def test_an_answer_that_cannot_be_checked_is_given_up_on(story, sminer):
    story.start("distill.read.ReadWork._reading", when=ON_POISON)
    with sminer.client() as client:
        assert Answerer().run(client).count("read") < 10
        assert client.next_tasks().given_up
    assert "of a language model (SabotageError at" in sminer.status().problems[0].message


@pytest.mark.parametrize("job", ["plan_tasks", "check_answers"])
def test_distills_child_dies_and_the_same_task_is_asked_again(story, sminer, job):
    story.start(f"pipeline.distillation.{job}", "dies")
    with sminer.client() as client:
        with pytest.raises(SminerError, match=f"'{job}' died"):
            Answerer().run(client)
        story.fault.mend()
        Answerer().run(client)
    assert story.findings()["testify"].rule == TESTIFY


def test_an_answer_that_cannot_be_taken_is_not_bought_again_and_again(story, classifier, sminer):
    story.start("pipeline.distillation.check_answers", "dies")
    assert "'check_answers' died" in until(lambda: sminer.status().classifier.last_error)
    assert "resting" in sminer.status().classifier.idle_because
    assert len(classifier.requests) == 1


@pytest.mark.parametrize("how", ["raises", "hangs"])
def test_a_notifier_that_fails_holds_up_nothing_else(story, history, sminer, how):
    patience = {"runtime.notifier_thread.NotifierThread.patience": 1} if how == "hangs" else {}
    story.start("notify.wording.announcement", how, constants=patience)
    until(lambda: story.fault.strikes)
    [problem] = until(lambda: sminer.status().problems)
    assert ("SabotageError" if how == "raises" else "stuck in its notifier thread") in problem.message
    history.correct(1)
    assert story.findings()["testify"].count == 4
    story.fault.mend()
    until(lambda: not sminer.status().problems, "the notifier to carry on")


@pytest.mark.parametrize("how", ["raises", "hangs"])
def test_a_nightly_job_that_fails_is_named_and_the_daemon_still_stops(story, sminer, how):
    constants = {"runtime.schedule._PATIENCE": 1, "runtime.schedule._STOP_SECONDS": 1}
    story.start("runtime.upkeep.Upkeep.nightly", how, constants=constants)
    until(lambda: any("The nightly job isn't getting done" in one.message for one in sminer.status().problems))
    until(lambda: story.fault.strikes)
    assert story.findings().keys() == {"testify", "zebra"}
    sminer.stop()


@pytest.mark.parametrize(
    ("function", "what"),
    [("judge.model.Judge.judge", "judge 3 messages"), ("runtime.upkeep.Upkeep.nightly", "do 1 nightly backup")],
)
def test_skips_outlast_a_temporary_daemon(story, sminer, fault, function, what):
    sminer.run("ingest", env=fault.into(function, when=ON_POISON if "judge" in function else "True"))
    [warning] = [check for check in sminer.json("doctor")["checks"] if check["state"] == "warn"]
    assert what in warning["message"]
    assert what in sminer.json("report")["notices"][0]
    sminer.run("analyze")
    assert sminer.run("doctor").stdout.endswith("No problems found.\n")
    assert len(sminer.findings()) == 2


def test_ctrl_c_ends_a_command_that_waits_and_its_temporary_daemon(story, sminer, fault, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", fault.into("cluster.identity.identify", "hangs")["PYTHONPATH"])
    command = sminer.spawn("sminerctl", "report", stderr=subprocess.DEVNULL)
    until(lambda: fault.strikes)
    command.send_signal(signal.SIGINT)
    assert command.wait(PATIENCE) == 130
    until(lambda: not sminer.status().running, "the daemon to end")
