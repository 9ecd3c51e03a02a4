"""Hook blocks, failure loops and manual fix-ups."""

import pytest


def test_a_block_is_grouped_by_event_and_script(history, stages):
    history.session().calls("Edit", file_path="yarn.lock").blocked("Run yarn instead.", "no-lockfiles.sh", "Edit")
    assert stages.signals() == [("hook_block", "Run yarn instead.")]
    assert stages.keys() == ["PreToolUse:Edit no-lockfiles.sh"]


def test_without_a_script_the_variable_parts_are_masked(history, stages):
    for reason in ("src/a.py is over 300 lines", "b.test.py is over 500 lines", ".b.py is over 9 lines"):
        history.session().calls("Bash", command="git commit").blocked(reason)
    assert set(stages.keys()) == {"PreToolUse:Bash … is over … lines"}


def test_a_block_with_no_reason_is_only_guardrail_activity(history, stages):
    session = history.session().calls("Bash", command="gh pr merge 7")
    error = {"blockingError": "Blocked by hook", "command": "python3 hooks/check.py"}
    session.attaches(
        "hook_blocking_error", hookName="PreToolUse:Bash", toolUseID=session.last_call, blockingError=error
    )
    session.result("Hook PreToolUse:Bash denied this tool", error=True)
    session.calls("Bash", command="gh pr merge 8").result("Hook PreToolUse:Bash denied this tool", error=True)
    assert stages.signals() == []
    assert [block.hook for block in stages.blocks()] == ["PreToolUse:Bash check.py", "PreToolUse:Bash"]


def test_a_stop_block_on_three_lines_is_one(history, stages):
    session = history.session().says("Stop hook feedback:\nRun the tests.", isMeta=True)
    error = {"blockingError": "Run the tests.", "command": "./hooks/tests-first.sh"}
    session.attaches("hook_blocking_error", hookName="Stop", toolUseID="x", blockingError=error)
    session.line("system", subtype="stop_hook_summary", hookErrors=["Run the tests."])
    assert stages.keys() == ["Stop tests-first.sh"]


def test_what_is_no_block(history, stages):
    session = history.session().fails("git commit", "husky - pre-commit hook error: lint failed")
    session.attaches("hook_non_blocking_error", hookName="Stop").line("system", hookErrors=["command not found"])
    assert (stages.signals(), stages.blocks()) == ([], [])


def test_a_guards_block_is_a_save_and_no_signal(history, stages):
    history.session().calls("Bash", command="pip install x").blocked("[sminer guard 3f2a9c01] Use uv.")
    assert stages.signals() == []
    assert [block.guard for block in stages.blocks()] == ["3f2a9c01"]


def test_a_subagents_block_counts_under_its_parent(history, stages):
    parent = history.session()
    agent = history.session(name="agent-a1", isSidechain=True, sessionId=parent.id, opening="No, never use npm.")
    agent.calls("Bash", command="npm i").blocked("Use pnpm.", "no-npm.sh")
    assert [(one.evidence.kind, one.evidence.scene.session) for one in stages.occurrences()] == [
        ("hook_block", parent.id)
    ]


def test_a_loop_of_any_length_is_one_signal_with_the_error_itself(history, stages):
    session = history.session()
    for _ in range(5):
        session.fails("cd api && go test ./...", "warning: unknown flag\n=== RUN TestA\nFAIL: TestA got 2").read(
            "a.go", "x"
        ).bash("ls")
    assert stages.signals() == [("failure_loop", "go test failed: FAIL: TestA got 2")]
    assert stages.keys() == ["go test"]


@pytest.mark.parametrize(
    "between",
    [lambda s: s.edit("a.go"), lambda s: s.bash("go test"), lambda s: s.bash("sed -i s/a/b/ a.go")],
    ids=["an edit", "a success", "an edit in the shell"],
)
def test_a_change_between_failures_is_ordinary_debugging(history, stages, between):
    between(history.session().fails("go test")).fails("go test")
    assert stages.signals() == []


def test_denials_are_not_failures(history, stages):
    session = history.session()
    for _ in range(2):
        session.calls("Bash", command="touch a").result("This command requires approval", error=True)
    assert stages.signals() == []


def test_a_loop_knows_what_finally_worked(history, stages):
    session = history.session().fails("pytest -q", "command not found").fails("pytest -q", "command not found")
    session.bash("which pytest").bash("uv run pytest -q")
    assert str(stages.occurrences()[0].evidence.next_action) == "Bash uv run pytest -q"


@pytest.mark.parametrize(("path", "key"), [("api/main.go", "*.go"), ("go.mod", "go.mod"), ("Makefile", "Makefile")])
def test_a_file_that_reads_back_different_was_fixed_by_hand(history, stages, path, key):
    history.session().write(path, "a = 1\n").says("Show it.").bash("git status").read(path, "a = 2\n").read(
        path, "a = 2\n"
    )
    assert (stages.signals(), stages.keys()) == ([("manual_fixup", path)], [key])


def test_a_notice_and_the_read_after_it_are_one_fixup(history, stages):
    session = history.session().edit("a.py", "1", "2", original="a = 1\n").says("Show it.")
    session.attaches("edited_text_file", filename=f"{session.cwd}/a.py", snippet="1\ta = 3").read("a.py", "a = 3\n")
    assert stages.keys() == ["*.py"]


@pytest.mark.parametrize(
    "between",
    [
        lambda s: s.bash("ruff format ."),
        lambda s: s.calls("Agent", description="Tidy up").result("done"),
        lambda s: s.says("<bash-input>git checkout main</bash-input>"),
        lambda s: s.attaches("hook_additional_context", content=["PostToolUse hook modified a.py after your edit"]),
    ],
    ids=["a formatter", "a subagent", "the person's own git command", "a formatting hook"],
)
def test_a_change_that_something_explains_is_no_fixup(history, stages, between):
    between(history.session().write("a.py", "a = 1\n")).read("a.py", "a = 2\n")
    assert stages.signals() == []


def test_whitespace_and_files_that_claude_never_wrote_are_no_fixups(history, stages):
    session = history.session().write("a.py", "a = 1\n").read("b.py", "b = 1\n").read("b.py", "b = 2\n")
    session.attaches("edited_text_file", filename=f"{session.cwd}/b.py", snippet="1\tb = 3")
    session.attaches("edited_text_file", filename=f"{session.cwd}/a.py", snippet="1\ta=1").read("a.py", "a=1\r\n\r\n")
    assert stages.signals() == []


@pytest.mark.parametrize(
    ("shown", "keys"), [("10\t  line9\n11\tline 10\n...\n31\tline30", []), ("10\tline9\n11\tline11", ["*.py"])]
)
def test_a_notice_that_shows_only_parts_of_a_file(history, stages, shown, keys):
    session = history.session().calls("Write", file_path="/a.py", content="".join(f"line{n}\n" for n in range(50)))
    session.result("ok")
    stages.read()
    session.says("Go on.").attaches("edited_text_file", filename="/a.py", snippet=shown)
    assert stages.keys() == keys


def test_scripts_are_told_apart_and_a_search_that_finds_nothing_is_no_loop(history, stages):
    for command, error in (("python tools/a.py -v", "boom"), ("python b.py", "boom"), ("grep x a.py", "")):
        history.session().fails(command, error).fails(command, error)
    history.session().fails("python c.py", "python: command not found").fails(
        "python c.py", "python: command not found"
    )
    assert sorted(stages.keys()) == ["python", "python a.py", "python b.py"]


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("git log -1 && rg FIXME lib", []),
        ("make check | grep FAILED", []),
        ("make check && grep ok out.log", ["make check"]),
    ],
)
def test_a_search_that_ends_a_command_and_finds_nothing_is_no_failure(history, stages, command, keys):
    history.session().fails(command, "some output").fails(command, "some output")
    assert stages.keys() == keys


@pytest.mark.parametrize(("version", "keys"), [("2.1.358", []), ("1.0.60", ["make"])])
def test_prose_in_place_of_an_exit_code_is_the_clients_refusal(history, stages, version, keys):
    session = history.session(version=version)
    for _ in range(2):
        session.calls("Bash", command="make").result("That would leave the folder that you may work in.", error=True)
    assert stages.keys() == keys


def test_a_hook_that_feeds_the_persons_task_back_is_no_block(history, stages):
    session = history.session().runs("repeat", '"Get the suite green" --rounds 9').bash("make")
    session.says("Stop hook feedback:\nGet the suite green", isMeta=True)
    session.says("Stop hook feedback:\nRun the linter.", isMeta=True)
    assert stages.signals() == [("hook_block", "Run the linter.")]


def test_a_fixup_names_the_call_that_wrote_the_file(history, stages):
    session = history.session().edit("a.py", "1", "2", original="a = 1\n").read("a.py", "a = 3\n")
    assert str(stages.occurrences()[0].evidence.action) == f"Edit {session.cwd}/a.py"
