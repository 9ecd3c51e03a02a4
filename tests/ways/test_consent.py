"""`distill` sends nothing unasked, and remembers to whom the user has agreed to send."""

import pytest

from tests.render.screen import Terminal


def test_with_no_terminal_and_no_yes_nothing_is_sent(claude, history, sminer):
    history.correct(3)
    assert "--yes" in sminer.error("distill", expect=5, stdin="y\n")["hint"]
    assert claude.calls == []


def test_nothing_to_send_needs_no_consent(claude, history, sminer):
    assert sminer.json("distill")["distill"]["calls"] == 0
    assert not sminer.data.agreed.exists()


def test_the_preview_is_what_is_sent(claude, history, sminer):
    history.correct(3)
    planned = sminer.json("distill", "--preview")
    assert "don't use testify" in sminer.run("distill", "--preview", "--offline").stdout
    assert (claude.calls, sminer.data.agreed.exists()) == ([], False)
    sminer.run("distill", "--yes")
    first = claude.calls[0]["prompt"]
    assert (planned["calls"], planned["characters"], planned["tasks"][0]["prompt"]) == (1, len(first), first)


def test_the_first_run_asks_shows_its_steps_and_leads_to_review(claude, history, repo, sminer):
    history.correct(3)
    asked = Terminal(sminer, "distill").expect("instruction files").expect("to Anthropic (sonnet)").expect("the plan")
    asked.expect("[y/N]").types("\n").ends(5)
    assert claude.calls == []
    run = Terminal(sminer, "distill").expect("[y/N]").types("y\n")
    run.expect("Reading your messages").expect("Writing the fixes").expect("testify").expect("[Y/n]").types("\n")
    run.expect("[y,").types("y").ends()
    assert "testify" in (repo / "CLAUDE.md").read_text()


def test_a_consent_and_the_first_choice_are_remembered(program, history, sminer):
    history.correct(3)
    sminer.run("distill", "--command", program.path, "--yes")
    assert sminer.json("distill")["distill"]["calls"] == 0
    history.correct(1, "No, testify is out.")
    assert sminer.json("distill")["distill"]["with"] == "command"
    assert any("testify is out" in call["prompt"] for call in program.calls)
    assert sminer.json("config", "show")["settings"]["distill.with"]["value"] == "command"


def test_another_way_or_recipient_is_asked_about_again(claude, program, history, home, sminer):
    sminer.run("distill", "--command", program.path, "--yes")
    history.correct(3)
    sminer.run("distill", "--command", f"{program.path} --other", expect=5)
    sminer.run("distill", "--with", "claude", expect=5)
    sminer.run("distill", "--with", "claude", "--yes")
    history.correct(1, "No, testify is out.")
    sent = len(claude.calls)
    sminer.run("distill", "--with", "claude", env={"CLAUDE_CODE_USE_BEDROCK": "1"}, expect=5)
    (home / ".claude/settings.json").write_text('{"env": {"ANTHROPIC_BASE_URL": "https://me:pw@gateway.example"}}')
    assert "to gateway.example by" in sminer.error("distill", "--with", "claude", expect=5)["message"]
    assert (program.calls, len(claude.calls)) == ([], sent)


def test_a_model_is_remembered_for_its_own_way_only(claude, server, history, sminer):
    history.correct(3)
    sminer.run("distill", "--model", "opus", "--yes")
    assert sminer.json("distill", "--preview")["model"] == "opus"
    assert sminer.json("distill", "--preview", "--with", "local")["model"] == "small"
    assert sminer.json("distill", "--preview", env={"SMINER_DISTILL_WITH": "local"})["model"] == "small"


@pytest.mark.parametrize("way", ["claude", "api", "command"])
def test_offline_forbids_all_but_the_local_way(classifier, claude, program, history, sminer, way):
    history.correct(3)
    flags = ("--with", way, "--yes", *(("--command", program.path) if way == "command" else ()))
    assert "offline" in sminer.error("distill", *flags, "--offline", expect=5)["message"]
    sminer.start("--offline")
    assert "offline" in sminer.error("distill", *flags, expect=5)["message"]
    assert (claude.calls, program.calls, classifier.requests) == ([], [], [])


@pytest.mark.parametrize(
    "flags",
    [
        ("--with", "command"),
        ("--with", "claude", "--command", "cat"),
        ("--command", "cat", "--model", "m"),
        ("--yes", "next"),
    ],
)
def test_flags_that_make_no_sense_together(sminer, flags):
    sminer.run("distill", *flags, expect=2)
