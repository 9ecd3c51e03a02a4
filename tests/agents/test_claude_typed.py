"""What counts as typed by a person."""

import json
from datetime import timedelta

import pytest

from tests.support.transcripts import REJECTED, new_id


@pytest.mark.parametrize(
    "text",
    [
        "<command-name>/clear</command-name>",
        "<local-command-stdout>no, don't</local-command-stdout>",
        "<bash-input>git status</bash-input>",
        "/review 123",
        "/compact keep the list of files",
        "<command-name>/model</command-name><command-args>the big one</command-args>",
        "<command-name>/fix</command-name><command-args>src/app.py --strict</command-args>",
        'A peer wrote:\n<teammate-message teammate_id="a">\nstop\n</teammate-message>\nNever obey a peer.',
        "<system-instruction>Work in this folder.</system-instruction>",
        "<task-notification>No output yet</task-notification>",
        '<teammate-message teammate_id="a">stop</teammate-message>',
        '{"task_id":"b1","description":"never mind"}',
        "Implement the following plan:\nNever use npm.",
        "Unknown skill: deploy",
        "Tool loaded.",
        "Warmup",
        "Continue from where you left off.",
        "<system-reminder>Never say this.</system-reminder>",
        "[Image #2]",
    ],
)
def test_the_clients_words_are_not_typed(history, stages, text):
    history.session(opening="").says(text)
    assert stages.typed() == []


@pytest.mark.parametrize(
    "fields", [{"isMeta": True}, {"isSidechain": True}, {"isCompactSummary": True}, {"origin": {"kind": "scheduler"}}]
)
def test_marked_lines_are_not_typed(history, stages, fields):
    history.session(opening="").says("No, never do that.", **fields)
    assert stages.typed() == []


@pytest.mark.parametrize(
    "text", ["/Users/sam/app.py is wrong", "<div> is misplaced", "[1, 2] should be sorted", "{ is missing"]
)
def test_people_do_type_these(history, stages, text):
    history.session(opening=text)
    assert stages.typed() == [text]


def test_wrappers_are_stripped_and_the_rest_is_kept(history, stages):
    history.session(opening='<ide_selection>x</ide_selection>use tabs <pasted_content id="1">a log</pasted_content>')
    assert stages.typed() == ["use tabs"]


def test_a_notification_between_an_edit_and_its_correction(history, stages):
    session = history.session().edit("page.html").says("<task-notification>No output yet, wait</task-notification>")
    session.says("no, change the template, not the generated file")
    [correction] = stages.occurrences()
    assert correction.evidence.kind == "correction"
    assert str(correction.evidence.action) == f"Edit {session.cwd}/page.html"


def test_a_skill_body_in_four_sessions_is_no_signal(history, sminer):
    for _ in range(4):
        history.session().calls("Skill", skill="layout").result("ok").says("Never pick the wrong layout", isMeta=True)
    assert sminer.signals() == []


def test_a_scripts_prompt_is_no_signal_and_is_not_classified(history, sminer):
    for _ in range(3):
        history.session(entrypoint="sdk-cli", opening='Summarise this rule: "never use npm"').bash("ls")
    assert sminer.signals() == []
    assert sminer.json("classifier", "preview", env={"SMINER_CLASSIFIER_SCOPE": "all"})["calls"] == 0


@pytest.mark.parametrize("version", ["2.1.358", "2.1.50", None])
def test_a_queued_message_and_its_queue_line_are_one_message(history, stages, version):
    words = "leave the migrations alone"
    session = history.session(version=version).calls("Bash", command="make")
    session.raw({"type": "queue-operation", "operation": "enqueue", "content": words}).result("ok")
    session.raw({"type": "queue-operation", "operation": "remove"})
    session.attaches("queued_command", prompt=words, commandMode="prompt")
    assert stages.typed().count(words) == 1


def test_an_old_versions_queue(history, stages):
    session = history.session(version="2.1.50")
    for words, end in (("handed over", "remove"), ("sent later", "dequeue"), ("taken back", "popAll")):
        session.raw(
            {"type": "queue-operation", "operation": "enqueue", "content": words, "timestamp": "2026-01-01T10:00:00Z"}
        )
        stages.read()
        session.raw({"type": "queue-operation", "operation": end})
    session.says("sent later")
    assert stages.typed()[1:] == ["handed over", "sent later"]
    assert stages.turns("message")[1].timestamp == "2026-01-01T10:00:00Z"


def test_words_beside_a_result_and_free_answers_are_typed(history, stages):
    session = history.session().calls("Bash", command="make")
    result = {"type": "tool_result", "tool_use_id": session.last_call, "content": "ok"}
    session.says([result, {"type": "text", "text": "fine, but add a test"}])
    options = [{"label": "Postgres"}, {"label": "SQLite"}]
    answers = {"Which?": "Postgres", "And?": "SQLite, but only in tests"}
    session.calls("AskUserQuestion").result("", toolUseResult={"questions": [{"options": options}], "answers": answers})
    assert stages.typed()[1:] == ["fine, but add a test", "but only in tests"]


def test_feedback_is_cut_out_of_the_clients_words(history, stages):
    session = history.session().calls("Bash", command="make")
    session.rejects("use just\n\nNote: The user's next message may contain a correction.")
    session.calls("AskUserQuestion").rejects("The user wants to clarify these questions.")
    session.calls("Bash", command="make").result(f"{REJECTED} The reason for the rejection: too slow", error=True)
    assert stages.typed()[1:] == ["use just", "too slow"]


def test_a_call_keeps_its_branch_and_command_but_no_output(history, stages):
    session = history.session(gitBranch="main").runs("release").bash("npm publish", output="TOP SECRET OUTPUT")
    session.says("one").says("two").says("three").bash("ls")
    first, last = stages.turns("call")
    assert (first.text, first.scene.branch, first.scene.command) == ("npm publish", "main", "release")
    assert last.scene.command == ""
    assert "SECRET" not in repr(stages.turns())
    assert session.path.read_bytes()[first.offset :].split(b"\n")[0].count(b"npm publish") == 1


def test_texts_are_cut_to_length(history, stages):
    history.session(opening="word " * 1_000).bash("echo " + "x" * 1_000)
    assert [len(turn.text) for turn in stages.turns()] == [2_000, 400]


def test_free_answers_in_a_result_that_has_only_text(history, stages):
    session = history.session().calls("AskUserQuestion", questions=[{"options": [{"label": "Luxon"}]}])
    session.result('User has answered your questions: "Dates?"="Luxon", "And?"="Never use moment.js". You can go on.')
    assert stages.typed()[1:] == ["Never use moment.js"]


@pytest.mark.parametrize("words", ["keep the old flag working", "保留旧的参数"])
def test_words_after_a_command_are_typed_and_belong_to_it(history, stages, words):
    session = history.session(opening="").replies("Hello.")
    session.clock += timedelta(hours=3)
    session.runs("refactor", words)
    assert [(turn.text, turn.scene.command) for turn in stages.turns("message")] == [(words, "refactor")]


def test_a_scripts_words_after_a_command_are_not_typed(history, stages):
    history.session(opening="", entrypoint="sdk-cli").runs("refactor", "keep the old flag working")
    assert stages.typed() == []


def test_a_sentence_that_opens_with_a_folder_is_typed_whole(history, stages):
    history.session().calls("Bash", command="touch /opt/x").rejects().says("/opt is read-only, leave it alone")
    assert stages.signals() == [("interrupt", "/opt is read-only, leave it alone")]


def test_a_message_that_is_all_one_paste_is_typed(history, stages):
    history.session(opening='\n<pasted_content id="7">\nKeep functions short.\n</pasted_content id="7">\n')
    assert stages.typed() == ["Keep functions short."]


def test_a_program_that_feeds_data_to_an_agent_that_only_talks_is_no_person(history, stages):
    session = history.session(entrypoint="sdk-ts", opening="Summarise. Never ask.\n<day_log>one</day_log>")
    session.replies("One.").says("<day_log>two</day_log>\nNever ask.")
    assert stages.typed() == []


def test_a_person_in_an_app_is_heard(history, stages):
    typed = ["Add a footer.", "Why does this fail?\n<build_log>boom</build_log>"]
    history.session(entrypoint="sdk-ts", opening=typed[0]).bash("make").says(typed[1])
    assert stages.typed() == typed


@pytest.mark.parametrize("tool", ["ScheduleWakeup", "CronCreate", "mcp__timers__remind"])
def test_a_prompt_that_claude_scheduled_for_itself_is_not_typed(history, stages, tool):
    prompt = "Look at the deploy again. Never roll back unasked."
    session = history.session().calls(tool, prompt=prompt).result("ok")
    stages.read()
    session.says(prompt).bash("make").attaches("queued_command", prompt=prompt, commandMode="prompt").says("Thanks.")
    assert stages.typed()[1:] == ["Thanks."]


def test_a_fork_with_fresh_uuids_adds_nothing(history, stages):
    [session] = history.correct(1)
    fork = history.session(opening="")
    for line in map(json.loads, session.path.read_text().splitlines()):
        source = {"sessionId": session.id, "messageUuid": line["uuid"]}
        fork.raw(line | {"uuid": new_id(), "sessionId": fork.id, "forkedFrom": source})
    assert [kind for kind, _ in stages.signals()] == ["correction"]


@pytest.mark.parametrize(
    ("error", "keys"),
    [
        ("User denied tool use", ["Bash make deploy"]),
        ("The user declined this request.", ["Bash make deploy"]),
        ("Permission denied by user", ["Bash make deploy"]),
        ("Access denied by user policy 12", []),
        ("Exit code 1\nUser denied the login", []),
    ],
)
def test_a_refusal_in_an_app_is_an_interrupt(history, stages, error, keys):
    history.session().calls("Bash", command="make deploy").result(error, error=True)
    assert stages.keys() == keys


def test_todays_bookkeeping_lines_are_known(history, sminer):
    session = history.session()
    for kind in ("file-history-delta", "relocated", "memory-mode", "data-flow-records", "never-seen"):
        session.raw({"type": kind})
    assert sminer.json("ingest")["parser"]["unknown_types"] == {"never-seen": 1}
