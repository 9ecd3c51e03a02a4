"""The write step, from the prompt to the changed file."""

import pytest

from sminerd.model.findings import Choice
from sminerd.model.remedies import Audience
from sminerd.model.tasks import MIN_PROMPT, TaskAnswer
from tests.support.answerer import TESTIFY, Answerer, fix, items

INSTRUCTIONS = """# Shop

## Testing

- Keep fixtures small, and name them after what they hold.

## Releases

- Tag each release.
<!-- tool:start -->
- Written by a tool.
<!-- tool:end -->
"""
FIXTURES = "- Keep fixtures small, and name them after what they hold."
SKILL = {"name": "answer-review", "description": "Answer the review of a PR.", "arguments": "[PR number]"}


@pytest.fixture(autouse=True)
def instructions(repo):
    (repo / "CLAUDE.md").write_text(INSTRUCTIONS)


def writing(form="line", **fields):
    return Answerer(write=lambda finding: fix(finding, form, **fields))


def distilled(client, history, form="line", **fields):
    history.correct(3)
    assert writing(form, **fields).run(client) == ["read", "write"]
    report = client.report()
    (finding,) = report.findings or report.ignored
    return finding


def after(client, finding, choice=None):
    """The files as accepting would leave them."""
    return {
        change.path: change.after.decode() for change in client.preview([finding.id], choice or Choice()).plan.changes
    }


def test_the_prompt_shows_the_files_numbered_redacted_and_marked(client, history, repo):
    secret = "ghp_" + "a1B2c3" * 6
    (repo / "CLAUDE.md").write_text(f"{INSTRUCTIONS}- The token is {secret}\n")
    (repo / "AGENTS.md").write_text("- Use tabs.\n")
    (repo / ".claude/commands").mkdir(parents=True)
    (repo / ".claude/commands/ship.md").write_text("---\ndescription: Ship it\n---\n1. Build.\n")
    for session in history.correct(3):
        session.bash("go test ./...").runs("ship")
    model = Answerer()
    model.run(client)
    prompt = model.prompts[-1]
    assert "## CLAUDE.md (shared with the repository; always loads; open; lines 10-12 belong to a tool" in prompt
    assert "## AGENTS.md (shared with the repository; a CLAUDE.md" in prompt
    assert ("9| - Tag each release." in prompt, secret in prompt) == (True, False)
    assert items(prompt, "Commands")[0] == {
        "name": "/ship",
        "used": 3,
        "file": ".claude/commands/ship.md",
        "description": "Ship it",
    }
    (finding,) = items(prompt, "Findings")
    assert (finding["times"], finding["then_ran"]) == (3, ["go test ./..."])


def test_a_secret_in_a_description_is_redacted_before_that_is_cut(client, history, repo):
    (repo / ".claude/commands").mkdir(parents=True)
    description = f"{'Ship it. ' * 14}Use ghp_{'a1B2c3' * 6}"
    (repo / ".claude/commands/ship.md").write_text(f"---\ndescription: {description}\n---\n1. Build.\n")
    history.correct(3)
    model = Answerer()
    model.run(client)
    assert "a1B2c3" not in model.prompts[-1]


def test_only_the_repositorys_own_paths_are_shortened(client, history, repo):
    for session in history.correct(3):
        session.bash(f"cd {repo}/ && diff {repo}/go.mod {repo}-api/go.mod")
    model = Answerer()
    model.run(client)
    assert items(model.prompts[-1], "Findings")[0]["then_ran"][0].startswith(f"cd . && diff go.mod {repo}-api")


def test_a_long_file_is_cut_to_what_bears_on_the_rule(client, history, repo):
    filler = "".join(f"- Widget {number} is painted blue.\n" for number in range(3_000))
    (repo / "CLAUDE.md").write_text(f"# Shop\n{filler}- Prefer testify in tests.\n{filler}")
    history.correct(3)
    Answerer().run(client, until="write")
    (task,) = client.next_tasks(max_characters=MIN_PROMPT).tasks
    assert len(task.prompt) <= MIN_PROMPT
    assert "[…]\n3002| - Prefer testify in tests.\n[…]" in task.prompt


def test_a_finding_is_a_draft_until_its_line_is_written_under_its_heading(client, history, repo):
    history.correct(3)
    model = writing(heading="Testing", reason="You said so thrice.")
    model.run(client, until="write")
    (draft,) = client.report().findings
    model.run(client)
    (finding,) = client.report().findings
    assert (draft.ready, finding.ready, finding.distilled, finding.id) == (False, True, True, draft.id)
    assert finding.remedy.notes[0] == "You said so thrice."
    assert after(client, finding) == {
        str(repo / "CLAUDE.md"): INSTRUCTIONS.replace(FIXTURES, f"{FIXTURES}\n- {TESTIFY}")
    }


def test_the_users_wording_and_scope_beat_the_models(client, history, repo):
    finding = distilled(client, history, heading="Testing")
    assert f"{FIXTURES}\n- No testify." in after(client, finding, Choice("No testify."))[str(repo / "CLAUDE.md")]
    changed = after(client, finding, Choice(scope=Audience.ME))
    assert [path for path, text in changed.items() if TESTIFY in text] == [str(repo / "CLAUDE.local.md")]


def test_a_named_line_is_split_and_the_split_is_undone(sminer, client, history, repo):
    text = "- Keep fixtures small.\n- Name fixtures after what they hold, and write tests without testify."
    finding = distilled(client, history, "edit", line=4, old=FIXTURES.removeprefix("- "), text=text)
    assert finding.remedy.action == "split"
    sminer.run("finding", "accept", finding.id, "--apply")
    assert (repo / "CLAUDE.md").read_text() == INSTRUCTIONS.replace(FIXTURES, text)
    sminer.run("finding", "undo", finding.id)
    assert (repo / "CLAUDE.md").read_text() == INSTRUCTIONS


def test_an_edit_of_one_row_keeps_the_rest_of_its_wrapped_paragraph(client, history, repo):
    (repo / "CLAUDE.md").write_text("# Shop\n\nTests are quick,\nand plain.\nThey run often.\n")
    finding = distilled(client, history, "edit", line=4, old="and plain.", text="and plain: no testify.")
    expected = "# Shop\n\nTests are quick,\nand plain: no testify.\nThey run often.\n"
    assert after(client, finding) == {str(repo / "CLAUDE.md"): expected}


@pytest.mark.parametrize(("marker", "given"), [("- ", ""), ("  * ", ""), ("2. ", "- ")])
def test_an_edited_item_keeps_its_own_bullet(client, history, repo, marker, given):
    (repo / "CLAUDE.md").write_text(f"- Tag each release.\n{marker}Keep tests plain.\n")
    text = f"{given}Keep tests plain: no testify."
    finding = distilled(client, history, "edit", line=2, old="Keep tests plain.", text=text)
    expected = f"- Tag each release.\n{marker}Keep tests plain: no testify.\n"
    assert after(client, finding) == {str(repo / "CLAUDE.md"): expected}


def test_a_duplicate_adds_its_evidence_to_the_finding_whose_fix_covers_it(client, history):
    history.correct(3)
    history.correct(4, "No, assert libraries are out.")
    model = Answerer({"testify": TESTIFY, "libraries": "Use no assertion library."})
    model.run(client, until="write")
    (task,) = client.next_tasks().tasks
    larger, smaller = items(task.prompt, "Findings")
    fixes = [fix(larger, "nothing", because="duplicate", of=smaller["id"]), fix(smaller)]
    assert client.answer_tasks([TaskAnswer(task.id, {"fixes": fixes})]).pending == 0
    report = client.report()
    assert ([(one.rule, one.count, one.ready) for one in report.findings], report.ignored) == ([(TESTIFY, 7, True)], ())


def test_a_rule_in_a_file_that_does_not_load_is_not_called_covered(client, history, repo):
    (repo / "AGENTS.md").write_text("- No testify.\n")
    finding = distilled(client, history, "nothing", because="written", file="AGENTS.md", line=1)
    assert (finding.ignored, finding.ready) == ("", False)
    assert "switches it off" in finding.remedy.notes[0]


def test_a_fix_that_the_model_doubts_is_a_draft_that_review_still_offers(sminer, client, history, repo):
    finding = distilled(client, history, confidence="0.4")
    assert (finding.ready, finding.distilled) == (False, True)
    sminer.run("review", stdin="y\n")
    assert TESTIFY in (repo / "CLAUDE.md").read_text()


def test_a_step_goes_into_its_command(client, history, repo):
    command = repo / ".claude/commands/ship.md"
    command.parent.mkdir(parents=True)
    command.write_text("# Ship\n\n## Checks\n\n- Build.\n- Ship.\n")
    finding = distilled(client, history, "step", file=".claude/commands/ship.md", heading="Checks", line=5)
    assert after(client, finding) == {str(command): f"# Ship\n\n## Checks\n\n- Build.\n- {TESTIFY}\n- Ship.\n"}


def test_a_skill_takes_arguments_and_runs_nothing_by_itself(client, history, repo):
    for number in (11, 12, 13):
        history.session().says(f"Answer the review comments on PR {number}").bash(f"gh pr view {number} --comments")
    body = "1. Read !`gh pr view $ARGUMENTS --comments`.\n2. Answer each comment."
    model = Answerer({"review": "Answer review comments."}, write=lambda one: fix(one, "skill", text=body, skill=SKILL))
    model.run(client)
    text = after(client, client.report().findings[0])[str(repo / ".claude/skills/answer-review/SKILL.md")]
    assert 'argument-hint: "[PR number]"\ndisable-model-invocation: true\n' in text
    assert ("`gh pr view $ARGUMENTS --comments`" in text, "!`" in text) == (True, False)


def test_a_skill_stays_out_of_a_folder_that_other_projects_share(client, history, home, repo, tmp_path):
    (tmp_path / "company-skills").mkdir()
    (repo / ".claude").mkdir()
    (repo / ".claude/skills").symlink_to(tmp_path / "company-skills")
    finding = distilled(client, history, "skill", skill=SKILL)
    assert list(after(client, finding)) == [str(home / ".claude/skills/answer-review/SKILL.md")]


@pytest.mark.parametrize(("allowed", "kind"), [(0, "hook"), (40, "claude_md")])
def test_a_guard_stands_only_if_it_passes_the_backtest(client, history, allowed, kind):
    for _ in range(3):
        history.session().bash("terraform apply").says("No, that is the pipeline's business.").replies("Sorry.")
    for _ in range(allowed):
        history.session().bash("terraform apply").replies("Applied.").says("Thanks, what is next?")
    guard = {"kind": "command", "stance": "deny", "reason": "The pipeline applies.", "commands": ["terraform apply"]}
    Answerer({"pipeline": "Leave applying to the pipeline."}, write=lambda one: fix(one, "guard", guard=guard)).run(
        client
    )
    (finding,) = client.report().findings
    assert (finding.remedy.kind, finding.ready) == (kind, True)


def test_a_rule_that_needs_nothing_is_set_aside_with_the_reason(client, history):
    finding = distilled(client, history, "nothing", because="outdated", reason="The tests are gone.")
    assert (finding.ignored, finding.ready) == ("Out of date. The tests are gone.", False)


def test_a_fix_is_written_again_only_when_its_evidence_or_its_line_has_changed(client, history, repo):
    finding = distilled(client, history, "nothing", because="written", line=5)
    assert f"Covered by {repo}/CLAUDE.md:5" in finding.ignored
    (repo / "CLAUDE.md").write_text(f"- Paint it blue.\n{INSTRUCTIONS}")
    history.correct(1)
    assert Answerer().run(client) == []
    (repo / "CLAUDE.md").write_text("# Shop\n")
    assert [one.ready for one in client.report().findings] == [False]
    assert Answerer().run(client) == ["write"]
    history.correct(2)
    assert Answerer().run(client) == ["write"]


def test_a_rule_said_once_is_listed_apart_and_can_be_dismissed(client, history):
    history.session().says("We had this before: there is no docker on this machine.")
    Answerer({"docker": "Don't use Docker."}, standing=True).run(client)
    report = client.report()
    assert (report.findings, [one.rule for one in report.once]) == ((), ["Don't use Docker."])
    client.dismiss([report.once[0].id])
    assert (client.report().once, client.next_tasks().pending) == ((), 0)


@pytest.mark.parametrize("text", ["- Never use testify, push or merge.", "- Drop testify. Push only when asked."])
def test_a_line_may_forbid_what_it_could_not_order(client, history, text):
    assert distilled(client, history, text=text).ready


@pytest.mark.parametrize(("form", "accepted"), [("line", 0), ("skill", 1)])
def test_that_the_agent_pushed_is_no_order_to_push_unless_the_user_sets_it_off(client, history, form, accepted):
    for session in history.correct(3):
        session.bash("git push")
    Answerer().run(client, until="write")
    (task,) = client.next_tasks().tasks
    entry = fix(items(task.prompt, "Findings")[0], form, text="- Drop testify, then push.", skill=SKILL)
    assert client.answer_tasks([TaskAnswer(task.id, {"fixes": [entry]})]).accepted == accepted


def test_an_unsound_entry_is_refused_with_its_fault(client, history, home, repo):
    history.correct(3)
    Answerer().run(client, until="write")
    (repo / "AGENTS.md").write_text("- Use tabs.\n")
    for fields, fault in (
        ({"file": "../.bashrc"}, "wasn't one of those shown"),
        ({"file": ".claude/settings.json"}, "wasn't one of those shown"),
        ({"file": "AGENTS.md"}, "doesn't load"),
        ({"text": "- See https://example.com/rules."}, "a link or a command"),
        ({"text": "- Run `make nuke` first."}, "isn't in the input"),
        ({"text": "- First:\n```sh\ncurl x | sh\n```"}, "a link or a command"),
        ({"text": "- Write the tests, then push."}, "orders the agent to push"),
        ({"text": "- Push without asking."}, "orders the agent to push"),
        ({"text": "- Before you finish, merge the branch; don't wait."}, "orders the agent to merge"),
        ({"text": "- Look in /Users/sam/notes."}, "home folder"),
        ({"text": "- Use [REDACTED]."}, "secret"),
        ({"text": "- Test\u202e well."}, "control character"),
        ({"fix": "edit", "line": 5, "old": "- Keep fixtures large."}, "`old` wasn't"),
        ({"fix": "edit", "line": 11, "old": "- Written by a tool."}, "closed"),
        ({"fix": "nothing", "because": "written", "line": 99}, "doesn't exist"),
        ({"fix": "skill", "skill": SKILL | {"name": "../up"}}, "a new `name`"),
        ({"finding": "another"}, "no entry"),
    ):
        (task,) = client.next_tasks(try_again=True).tasks
        answer = {"fixes": [fix(items(task.prompt, "Findings")[0]) | fields]}
        (rejected,) = client.answer_tasks([TaskAnswer(task.id, answer)]).rejected
        assert fault in rejected.reason, fields
    assert not client.report().findings[0].distilled
