import json
import sys

import pytest

from sminerd.agents.codex.script import calls_in
from sminerd.ingest import tail
from tests.support.rollouts import CODE_MODE, DIRECT, LEGACY, STYLES, Rollout, patch_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PNPM = "No, don't use npm, we use pnpm"
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture(params=STYLES)
def codex(request, home, repo):
    return Rollout(home, repo, request.param).says("Add lodash.")


def test_a_correction_has_its_context_and_no_injected_text(codex, stages, repo):
    codex.edits("app.py").runs("npm install lodash").replies("Added.").says(PNPM).runs("pnpm add lodash")
    [found] = (one.evidence for one in stages.occurrences())
    assert (found.kind, found.action.command, found.next_action.command) == (
        "correction",
        "npm install lodash",
        "pnpm add lodash",
    )
    assert (found.scene.agent, found.scene.session, found.scene.branch) == ("codex", codex.id, "work")
    assert stages.typed() == ["Add lodash.", PNPM]
    assert [call.action.edited for call in stages.turns("call")] == [f"{repo}/app.py", "", ""]
    assert stages.notes().unknown_types == {}


def test_a_failure_loop(codex, stages):
    codex.runs("pytest", 2, "ImportError: app").runs("pytest", 2, "ImportError: app")
    assert stages.signals() == [("failure_loop", "pytest failed: ImportError: app")]


def test_hooks_block_a_command_and_a_patch(codex, stages, repo):
    codex.starts("npm install").blocked("Use pnpm").calls("apply_patch", patch_of("go.sum")).blocked("Run go mod tidy")
    found = [(one.evidence.excerpt, one.evidence.action.target) for one in stages.occurrences()]
    assert found == [("Use pnpm", "npm install"), ("Run go mod tidy", f"{repo}/go.sum")]


def test_an_interrupt_names_the_stopped_call(codex, stages):
    codex.starts("make all").escapes().says("Only build the package that you changed")
    [found] = (one.evidence for one in stages.occurrences())
    assert (found.kind, found.action.command) == ("interrupt", "make all")


def test_secrets_are_redacted(codex, stages):
    codex.runs(f"curl -u {TOKEN}", 1, f"error: {TOKEN}").replies(f"It is {TOKEN}").says(f"use {TOKEN}")
    assert len(stages.turns()) == 5
    with stages.db.read() as db:
        assert TOKEN not in repr(stages.turns()) + repr(db.execute("SELECT state FROM files").fetchall())


def test_a_fork_counts_its_parent_once_and_keeps_the_context(codex, stages):
    codex.runs("npm install lodash").says(PNPM).runs("pytest")
    fork = codex.fork().says("No, don't run pytest, we use make test")
    found = [(one.evidence.scene.session, one.evidence.action.command) for one in stages.occurrences()]
    assert found == [(codex.id, "npm install lodash"), (fork.id, "pytest")]


def test_a_rewind(codex, stages):
    codex.replies("Done.").says("Change the greeting").edits("app.py").rewinds().says("Reword it, but keep the name")
    assert stages.signals() == [("rewind", "Reword it, but keep the name")]


def test_archiving_and_compressing_count_nothing_twice(codex, stages, home):
    codex.starts("npm install").blocked("Use pnpm").runs("npm ci").says(PNPM)
    before = stages.turns()
    packed = home / ".codex/archived_sessions" / f"{codex.path.name}.zst"
    packed.parent.mkdir()
    packed.write_bytes(zstd.compress(codex.says("Thanks").path.read_bytes()))
    codex.path.unlink()
    assert stages.turns()[:-1] == before
    assert stages.typed()[-1] == "Thanks"


def test_a_line_at_a_time_gives_the_same_from_a_compressed_file(codex, stages, monkeypatch):
    codex.starts("npm install").blocked("Use pnpm").runs("npm ci").says(PNPM)
    codex.path.with_suffix(".jsonl.zst").write_bytes(zstd.compress(codex.path.read_bytes()))
    codex.path.unlink()
    monkeypatch.setattr(tail, "SLICE_LINES", 0)
    assert stages.signals() == [("hook_block", "Use pnpm"), ("correction", PNPM)]


def test_damaged_compression_is_an_error(codex, stages):
    codex.path.with_suffix(".jsonl.zst").write_bytes(zstd.compress(codex.path.read_bytes())[:-9])
    with pytest.raises(OSError, match="damaged"):
        stages.read()


def test_nothing_of_an_excluded_repository_is_kept(codex, stages, repo):
    stages.excluded = (str(repo),)
    codex.replies("The plan is secret.").starts("make secret", workdir=str(repo))
    assert stages.turns() == []
    with stages.db.read() as db:
        kept = repr(db.execute("SELECT * FROM files").fetchall())
    assert "secret" not in kept
    assert str(repo) not in kept


def test_a_message_typed_while_a_script_runs(home, repo, stages):
    codex = Rollout(home, repo).says("Add lodash.").starts("npm install").output("Script running with cell ID 1")
    codex.adds(PNPM).ran("npm install", 1, "error: offline")
    assert stages.signals() == [("correction", PNPM)]
    assert [turn.kind for turn in stages.turns()] == ["message", "call", "message", "failure"]


def test_a_script_is_blocked_at_its_first_call_without_an_item(home, repo, stages):
    codex = Rollout(home, repo).says("Go.")
    codex.script("await tools.exec_command({cmd: 'ls'}); await tools.exec_command({cmd: `npm i`})")
    codex.ran("ls").blocked("Use pnpm")
    assert [one.evidence.action.command for one in stages.occurrences()] == ["npm i"]


def test_a_script_that_only_quotes_a_call_makes_none():
    assert list(calls_in("""text("try {cmd: 'rm -rf x'}")""")) == []


def test_the_late_item_of_an_interrupted_command_is_no_new_call(home, repo, stages):
    codex = Rollout(home, repo).says("Build.").starts("make all").escapes()
    stopped = codex.turn
    codex.says("Stop.").ran("make all", 137, turn=stopped)
    assert [turn.kind for turn in stages.turns()] == ["message", "call", "interrupt", "message"]


def test_a_slow_command_fails_when_it_is_polled(home, repo, stages):
    codex = Rollout(home, repo, LEGACY).says("Test.").starts("pytest").output("Process running with session ID 7\n")
    codex.calls("write_stdin", {"session_id": 7}).output("Process exited with code 1\nOutput:\n2 failed")
    _, call, failure = stages.turns()
    assert (failure.ref, failure.text, failure.detail) == (call.ref, "2 failed", "1")


def test_only_written_answers_are_messages(home, repo, stages):
    question = {"question": "Which?", "options": [{"label": "Jest"}]}
    answers = {"answers": {"a": {"answers": ["Jest", "user_note: and never snapshots"]}}}
    codex = Rollout(home, repo, DIRECT).says("Plan.").calls("request_user_input", {"questions": [question]})
    codex.output(json.dumps(answers))
    assert stages.typed() == ["Plan.", "and never snapshots"]


@pytest.mark.parametrize(
    ("message", "typed"),
    [
        ("# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nUse tabs\n", ["Use tabs"]),
        ("[Image #1] Centre the logo", ["Centre the logo"]),
        ("<environment_context>\n<cwd>/x</cwd>\n</environment_context>", []),
        ("Implement the plan.", []),
        ("Implement the plan. Never push.", ["Implement the plan. Never push."]),
    ],
)
def test_what_codex_adds_to_a_message_is_left_out(home, repo, stages, message, typed):
    Rollout(home, repo).says(message)
    assert stages.typed() == typed


def test_a_scripts_opening_prompt_is_no_persons(home, repo, stages):
    Rollout(home, repo, source="exec").says("Never use yarn. Add lodash.").runs("npm install")
    assert [turn.kind for turn in stages.turns()] == ["call"]


def test_a_subagent_gives_only_its_own_calls(home, repo, stages):
    header = {"source": {"subagent": {"other": "x"}}, "parent_thread_id": "parent", "subagent_history_start_ordinal": 2}
    Rollout(home, repo, **header).event("turn_aborted", reason="interrupted").says(PNPM).runs("pytest")
    [call] = stages.turns()
    assert (call.text, call.scene.session, call.scene.subagent) == ("pytest", "parent", True)


def test_the_oldest_format(home, repo, stages):
    lines = [
        {"id": "old", "timestamp": "2025-08-01T09:00:00Z", "instructions": None},
        {"record_type": "state"},
        {"type": "message", "role": "user", "content": f"<environment_context><cwd>{repo}</cwd></environment_context>"},
        {"type": "function_call", "name": "shell", "call_id": "1", "arguments": '{"command":["bash","-lc","npm i"]}'},
        {"type": "message", "role": "user", "content": [{"text": PNPM}]},
    ]
    Rollout(home, repo).path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    assert [(one.evidence.excerpt, one.evidence.action.command) for one in stages.occurrences()] == [(PNPM, "npm i")]


def test_an_unknown_format_is_named(home, repo, stages):
    Rollout(home, repo, CODE_MODE, history_mode="sharded").says("Hello").item("Hologram").line("shard", [])
    other = Rollout(home, repo)
    other.path.write_text('{"kind": "header", "thread": 1}\n')
    notes = stages.notes()
    assert notes.unknown_types == {"Codex: history_mode sharded": 1, "Codex: Hologram": 1, "Codex: shard": 1}
    assert [one.path for one in notes.unreadable] == [str(other.path)]
