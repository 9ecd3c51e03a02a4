import json
from hashlib import sha256

import pytest

from tests.support.gemini import Chat

PNPM = "No, don't use npm, we use pnpm"


@pytest.fixture(params=[False, True], ids=["lines", "document"])
def chat(request, home, repo):
    return Chat(home, repo, document=request.param).says("Add lodash.")


def test_a_correction_has_its_context_and_no_injected_text(chat, stages):
    chat.runs("npm install lodash").message("user", "I ran the following shell command:\nls").says(PNPM)
    [found] = (one.evidence for one in stages.occurrences())
    assert (found.kind, found.action.command, found.scene.agent) == ("correction", "npm install lodash", "gemini")
    assert [turn.kind for turn in stages.turns()] == ["message", "reply", "call", "command", "message"]
    assert stages.notes().unknown_types == {}


def test_a_command_fails_by_its_exit_code_alone(chat, stages):
    chat.runs("cat log", 0, "Exit Code: 3\nand more").runs("pytest", 2, "ImportError: app").starts("pytest")
    assert len(stages.turns("failure")) == 1
    chat.ends("success", output="Output: ImportError: app\nExit Code: 2")
    assert stages.signals() == [("failure_loop", "pytest failed: ImportError: app")]


def test_a_hook_blocks_and_a_policy_denies(chat, stages):
    chat.starts("npm i").ends("error", error="Tool execution blocked: Use pnpm")
    chat.starts("rm x").ends("error", error="Tool execution denied by policy.")
    assert stages.signals() == [("hook_block", "Use pnpm")]
    assert len(stages.turns("denial")) == 1


def test_a_refusal_is_no_rewind(chat, stages):
    prompt = chat.last
    chat.starts("git push -f").ends("cancelled", error="Reason: User denied execution.").cancels().rewinds_to(prompt)
    chat.says("Never force push")
    assert stages.signals() == [("interrupt", "Never force push")]


def test_a_rewind(home, repo, stages):
    chat = Chat(home, repo).says("Hello").replies("Hi.").says("Change the greeting")
    prompt = chat.last
    chat.replies("Changed.").rewinds_to(prompt).says("Reword it, but keep the name")
    assert stages.signals() == [("rewind", "Reword it, but keep the name")]


def test_a_document_that_lost_its_end_goes_on(home, repo, stages):
    chat = Chat(home, repo, document=True).says("One").says("Two")
    stages.read()
    chat.messages.popitem()
    chat.says("Three")
    assert stages.typed() == ["One", "Two", "Three"]


def test_scripts_and_agents_are_no_people(home, repo, stages):
    parent = Chat(home, repo, headless=True).says("Never use yarn.").runs("ls")
    Chat(home, repo, parent=parent.id).says("Only run the tests.").runs("pytest")
    assert stages.typed() == []
    found = sorted((call.text, call.scene.session, call.scene.subagent) for call in stages.turns("call"))
    assert found == [("ls", parent.id, False), ("pytest", parent.id, True)]


def test_a_session_is_read_only_once_its_folder_is_known(chat, home, repo, stages):
    (chat.project / ".project_root").unlink()
    chat.project.rename(chat.project.with_name(sha256(str(repo).encode()).hexdigest()))
    with pytest.raises(OSError, match="no record of its project's folder"):
        stages.read()
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(repo): "shop"}}))
    assert [turn.scene.repo for turn in stages.turns()] == [str(repo)]


def test_an_unknown_record_is_named(chat, stages):
    chat.message("hologram", "")
    assert stages.notes().unknown_types == {"Gemini CLI: hologram": 1}
