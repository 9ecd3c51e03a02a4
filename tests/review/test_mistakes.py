"""What a newcomer types, and what they are told."""

import pytest

from tests.render.screen import Terminal


@pytest.fixture
def finding(sminer, history):
    history.correct(3, days_ago=5)
    sminer.start()
    return sminer.findings()[0]["id"]


@pytest.mark.parametrize(("typed", "meant"), [("undo", "finding undo"), ("reprot", "report"), ("distil", "distill")])
def test_an_unknown_command_names_the_nearest(sminer, typed, meant):
    assert f"Did you mean `sminerctl {meant}`?" in sminer.error(typed, expect=2)["hint"]


def test_a_number_from_the_report_is_not_taken_for_the_start_of_an_id(sminer, finding, repo):
    assert "its number in the report" in Terminal(sminer, "finding", "accept", "1", "--apply").ends(2).text
    assert not (repo / "CLAUDE.md").exists()
    unused = "2" if finding.startswith("1") else "1"
    assert "No finding has the id" in Terminal(sminer, "finding", "show", unused, from_a_script=True).ends(4).text


def test_forget_asks_a_person_and_not_a_script(sminer, finding, repo):
    Terminal(sminer, "forget", "--repo", repo).expect("for good?").types("\n").ends(5)
    assert sminer.findings()
    Terminal(sminer, "forget", "--repo", repo).expect("for good?").types("y\n").ends()
    assert not sminer.findings()
    assert "for good?" not in Terminal(sminer, "forget", "--repo", repo, from_a_script=True).ends().text


def test_undo_does_not_claim_to_have_undone_what_was_never_applied(sminer, finding):
    assert sminer.run("finding", "undo", finding).stdout.startswith(f"Nothing to undo for {finding}")


def test_a_rule_added_without_a_repository_is_said_to_be_for_all(sminer, finding, repo):
    rule = "Never use floats for money."
    added = sminer.run("finding", "add", rule, cwd=repo)
    assert "for all your repositories" in added.stderr
    sminer.run("finding", "dismiss", next(one["id"] for one in sminer.findings() if one["id"] != finding))
    narrowed = sminer.json("finding", "add", rule, "--repo", ".", cwd=repo)
    assert (narrowed["status"], narrowed["repos"]) == ("open", [str(repo)])


def test_what_lies_before_the_window_is_said_to(sminer, finding):
    report = sminer.run("report", "--since", "2d").stdout
    assert "`--since all` takes them in" in report
    assert "##" not in report
    assert "`--since all` takes them in" in sminer.run("finding", "list", "--since", "2d").stderr
    assert "only before the window" in sminer.run("finding", "show", finding, "--since", "2d").stdout


def test_an_audit_of_a_mistyped_repository_is_no_clean_bill(sminer, finding):
    assert "check its path" in sminer.run("audit", "--repo", "nowhere").stdout
    assert "check its path" not in sminer.run("audit").stdout


def test_the_guard_script_is_printed_only_by_a_piped_preview_and_last(sminer, history):
    for package in ("zod", "vite", "marked"):
        history.session().bash(f"npm install {package}").says("No, use pnpm, not npm.").bash(f"pnpm add {package}")
    sminer.start()
    name = sminer.findings()[0]["id"]
    preview = sminer.run("finding", "accept", name, "--preview").stdout
    assert preview.index("settings.local.json") < preview.index("+import ")
    for command in (("accept", name, "--apply"), ("undo", name)):
        shown = sminer.run("finding", *command).stdout
        assert "lines of the script that all guards share" in shown
        assert "import " not in shown
