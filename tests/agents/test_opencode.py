import os
import sqlite3
from contextlib import closing

import pytest

from sminerd.agents.opencode.sessions import PAGE
from sminerd.agents.registry import AGENTS
from sminerd.runtime.settling import Settling
from tests.support.opencode import FILES, LAYOUTS, VERSION_1, VERSION_2, OpenCodeStore

PNPM = "No, don't use npm, we use pnpm"
OPENCODE = AGENTS["opencode"]


@pytest.fixture(params=LAYOUTS)
def store(request, home):
    with closing(OpenCodeStore(home, request.param)) as opened:
        yield opened


@pytest.fixture
def database(home):
    with closing(OpenCodeStore(home)) as opened:
        yield opened


@pytest.fixture
def session(store, repo):
    return store.session(repo).says("Add lodash.")


def listed():
    return OPENCODE.transcripts(OPENCODE.folders(()))


def test_a_correction_has_its_context_and_no_injected_text(session, stages):
    session.runs("npm install lodash").replies("Added.").says(PNPM).runs("pnpm add lodash")
    [found] = (one.evidence for one in stages.occurrences())
    assert (found.action.command, found.next_action.command) == ("npm install lodash", "pnpm add lodash")
    assert (found.kind, found.scene.agent, found.scene.session) == ("correction", "opencode", session.id)
    assert stages.typed() == ["Add lodash.", PNPM]
    assert all(map(OPENCODE.exists, listed()))


def test_a_call_is_read_once_it_has_its_outcome(session, stages):
    session.runs("pytest", 2, "ImportError: app").starts("pytest")
    before = listed()
    assert [turn.kind for turn in stages.turns()] == ["message", "call", "failure"]
    session.finishes({"status": "completed", "output": "ImportError: app", "metadata": {"exit": 2}})
    assert listed() != before
    assert stages.signals() == [("failure_loop", "pytest failed: ImportError: app")]


def test_a_call_that_was_never_finished_holds_nothing_up(session, stages):
    session.starts("npm install").says(PNPM).replies("Right.")
    assert stages.signals() == [("correction", PNPM)]


def test_an_interrupt_and_a_refusal(session, stages):
    refusal = "The user rejected permission to use this specific tool call with the following feedback: Never force"
    session.starts("make all").escapes().says("Only one package").starts("git push -f").errs(refusal)
    found = [(one.evidence.kind, one.evidence.excerpt, one.evidence.action.command) for one in stages.occurrences()]
    assert found == [("interrupt", "Only one package", "make all"), ("interrupt", "Never force", "git push -f")]


def test_a_guards_block_is_no_failure(session, stages):
    session.starts("npm i").errs("Use pnpm [sminer guard f-1a2b]", "unknown")
    assert [block.guard for block in stages.blocks()] == ["f-1a2b"]


def test_a_patch_names_its_files(session, stages, repo):
    session.calls("apply_patch", {"patchText": "*** Add File: a.py\n+x\n*** Delete File: b.py"}, {})
    assert [call.action.edited for call in stages.turns("call")] == [f"{repo}/a.py", f"{repo}/b.py"]


def test_a_fork_leaves_its_parent_what_it_copied(session, stages):
    fork = session.runs("npm install").says(PNPM).runs("pytest").copy().says("No, don't run pytest, we use make test")
    assert [one.evidence.scene.session for one in stages.occurrences()] == [session.id, fork.id]


def test_an_undo_is_a_rewind(session, stages):
    session.replies("Done.").says("Change the greeting").replies("Changed.")
    stages.read()
    session.undoes(2).says("Reword it, but keep the name")
    assert stages.signals() == [("rewind", "Reword it, but keep the name")]


def test_scripts_and_agents_are_no_people(store, repo, stages):
    store.session(repo, headless=True).says('"Never use yarn."').runs("ls")
    store.session(repo, parent="ses_1").says("Never use yarn.").runs("pwd")
    assert sorted((turn.text, turn.scene.subagent) for turn in stages.turns()) == [("ls", False), ("pwd", True)]


def test_a_long_session_is_read_in_slices(database, repo, stages):
    session = database.session(repo)
    for number in range(PAGE + 5):
        session.says(f"Step {number}")
    assert len(stages.typed()) == PAGE + 5


def test_upgrades_count_nothing_twice(home, repo, stages):
    with closing(OpenCodeStore(home, FILES)) as files, closing(OpenCodeStore(home, VERSION_1)) as store:
        session = files.session(repo).says("Add lodash.").runs("npm install").says(PNPM)
        store.clock = files.clock
        stages.read()
        session = session.copy(store, session.id).says("Thanks")
        stages.read()
        store.upgrade(VERSION_2)
        session.copy(store, session.id).says("Bye")
        assert stages.typed() == ["Add lodash.", PNPM, "Thanks", "Bye"]


@pytest.mark.parametrize(("name", "variable"), [("opencode-beta.db", ""), ("mine.sqlite", "mine.sqlite")])
def test_other_databases_are_found(home, repo, stages, monkeypatch, name, variable):
    monkeypatch.setenv("OPENCODE_DB", variable)
    with closing(OpenCodeStore(home, name=name)) as store:
        store.session(repo).says("Hello")
        assert stages.typed() == ["Hello"]


def test_reading_goes_on_while_opencode_writes(database, repo, stages):
    session = database.session(repo).says("Hello")
    database.db.execute("BEGIN EXCLUSIVE")
    session.says("Not yet committed")
    assert stages.typed() == ["Hello"]
    database.db.execute("COMMIT")
    assert database.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0  # no reader is left
    assert len(stages.typed()) == 2


def test_a_closed_database_is_left_as_it_is_and_not_opened_again(database, repo, stages, monkeypatch):
    database.session(repo).says("Hello")
    database.close()
    os.utime(database.path, (1e9, 1e9))
    content = database.path.read_bytes()
    assert stages.typed() == ["Hello"]
    assert ([*database.folder.iterdir()], database.path.read_bytes()) == ([database.path], content)
    monkeypatch.delattr(sqlite3, "connect")
    assert len(listed()) == 1
    assert OPENCODE.changed_by(str(database.path)) == {}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("ALTER TABLE session RENAME TO threads", "not a layout"),
        ("ALTER TABLE message DROP COLUMN data", "not a layout"),
        ("CREATE TABLE session_v3 (id)", "session_v3 is from a later OpenCode"),
    ],
)
def test_an_unknown_layout_is_named(database, repo, stages, change, words):
    database.session(repo).says("Hello")
    database.db.execute(change)
    with pytest.raises(OSError, match=words):
        stages.read()


def test_an_unknown_part_is_named(session, stages):
    session.add("assistant", [{"type": "hologram"}])
    assert stages.notes().unknown_types == {"OpenCode: hologram": 1}


def test_the_last_of_many_writes_gets_a_look_of_its_own(monkeypatch):
    settling = Settling()

    def at(moment):
        monkeypatch.setattr("sminerd.runtime.settling.time.monotonic", lambda: moment)
        return settling

    at(0).add("db", 10)
    at(9).add("db", 10)
    assert [at(moment).take_due() for moment in (9, 10, 11, 19, 30)] == [[], ["db"], [], ["db"], []]
    assert settling.next_due() is None
