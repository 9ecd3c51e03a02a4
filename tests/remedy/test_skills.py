import json
from pathlib import Path

import pytest

from sminerd.model.errors import PreconditionError
from sminerd.model.findings import Finding
from sminerd.model.remedies import Audience, RemedyKind
from sminerd.remedy.procedures import Procedure, procedure
from sminerd.remedy.skills import skill_file, skill_name
from sminerd.report.ranking import Frame, finding_view
from tests.remedy.world import snapshot

PROMPT = (
    "Triage ticket {}. Read the whole thread before you touch the code. Reproduce the fault in a failing test. "
    "Keep the fix as small as it can be. When you are done, summarise the cause in two sentences for the reporter."
)


def skill(world, case):
    proposal = world.proposal(case)
    assert proposal.kind == RemedyKind.SKILL
    world.accept(proposal)
    _, front, body = Path(proposal.target).read_text().split("---\n")
    return dict(line.split(": ", 1) for line in front.splitlines()), body.strip().splitlines()


def test_a_pasted_prompt_becomes_a_skill_with_its_varying_part_as_the_argument(world):
    repo = world.repo()
    messages = [PROMPT.format("#12"), PROMPT.format("#907"), PROMPT.format("#33") + " My laptop is slow today."]
    front, body = skill(world, world.says(*messages, repos=[repo]))
    assert (repo / ".claude/skills" / front["name"] / "SKILL.md").exists()
    assert json.loads(front["argument-hint"]) == "[number]"
    assert body[:2] == ["- Triage ticket $ARGUMENTS.", "- Read the whole thread before you touch the code."]
    assert len(body) == 5


@pytest.mark.parametrize(
    ("message", "ready"),
    [
        (PROMPT, True),
        (PROMPT + " Then merge the branch.", False),
        (PROMPT + " Log in with [REDACTED].", False),
        ("Bump the version to {}, update the changelog, then regenerate the manual", True),
        ("Bump the version to {}, update the changelog, then regenerate the manual. It is late", False),
        (
            "The ticket {} is open. "
            + " ".join(
                f"The {part} is slow on old phones." for part in ["cart", "pager", "menu", "list", "map", "form"]
            ),
            False,
        ),
    ],
)
def test_only_a_harmless_prompt_that_was_pasted_whole_is_ready(world, message, ready):
    case = world.says(*(message.format(n) for n in ("1.1", "1.2", "1.3")), repos=[world.repo()])
    assert procedure(case).ready is ready


def test_a_pasted_prompt_is_titled_by_its_opening(world):
    prompt = PROMPT.format("#12")
    proposal = world.proposal(world.says(prompt, prompt, prompt, repos=[world.repo()]))
    view = finding_view(Finding("f1", title=prompt, proposal=proposal), [], Frame(0, 0, 3, {}))
    assert view.title == "Triage ticket #12. …"


def test_the_skill_follows_the_latest_copies_of_a_prompt(world):
    old, new = PROMPT.format(1), PROMPT.format(1).replace("two sentences", "one paragraph")
    steps = procedure(world.says(*[old] * 20, *[new] * 6, repos=[world.repo()])).steps
    assert "one paragraph" in steps[-1]


def test_a_skills_name_and_description_keep_to_the_formats_limits():
    steps = Procedure((" ".join(letter * 24 for letter in "abc"),))
    assert len(skill_name(steps, "f1") + "-99") <= 64
    description = skill_file("long", "word " * 400, "when " * 400, steps).splitlines()[2]
    assert len(json.loads(description.removeprefix("description: "))) <= 1024


def test_a_preamble_is_no_argument(world):
    prompt = PROMPT.replace("Triage", "Fix")
    messages = [f"@{name}.md {prompt.format(n)}" for n, name in enumerate(["NOTES", "NOTES", "PLAN", "NOTES"])]
    _, body = skill(world, world.says(*messages, repos=[world.repo()]))
    assert body[0] == "- `@NOTES.md` Fix ticket $ARGUMENTS."


def test_steps_that_keep_being_spelled_out_become_a_numbered_skill(world):
    messages = [
        f"ok, bump the version to {v}, update the changelog, then tag and push" for v in ("1.2.0", "1.3.0", "2.0.0")
    ]
    front, body = skill(world, world.says(*messages, repos=[world.repo()]))
    assert front["name"] == "bump-version"
    assert body == ["1. Bump the version to $ARGUMENTS.", "2. Update the changelog.", "3. Tag.", "4. Push."]


def test_long_messages_that_share_one_sentence_become_a_line(world):
    tasks = ["Add a basket page, show totals and link it.", "Fix the login form, run it and report.", "Drop the cache."]
    case = world.says(*(f"{task} Keep functions short." for task in tasks), repos=[world.repo()])
    assert world.proposal(case).kind == RemedyKind.CLAUDE_MD


def test_a_local_path_is_an_argument_even_if_it_never_changed(world):
    front, body = skill(world, world.says(PROMPT.format("/home/kim/queue/a.md"), repos=[world.repo()]))
    assert body[0] == "- Triage ticket $ARGUMENTS."
    assert (front["name"], "kim" in front["description"]) == ("triage-ticket", False)


def test_a_prompt_that_was_sent_twice_is_no_skill(world):
    case = world.says("Keep the fix small", PROMPT.format(1), PROMPT.format(2), repos=[world.repo()])
    assert world.proposal(case).kind == RemedyKind.CLAUDE_MD


def test_a_skill_must_hold_the_rule_that_was_found(world):
    case = world.says(PROMPT.format(1), repos=[world.repo()], title="Sign your commits")
    assert world.proposal(case).kind == RemedyKind.CLAUDE_MD


def test_the_users_choice_decides_between_a_skill_and_a_line(world):
    repo = world.repo()
    assert world.proposal(world.says(PROMPT, repos=[repo], chosen=RemedyKind.CLAUDE_MD)).kind == RemedyKind.CLAUDE_MD
    assert world.proposal(world.says(PROMPT, repos=[repo], chosen=RemedyKind.NONE)).edits == ()
    front, body = skill(world, world.says("不要用全局变量", repos=[repo], chosen=RemedyKind.SKILL))
    assert (front["name"], body) == ("procedure-f1", ["- 不要用全局变量."])


def test_a_skill_never_takes_the_name_of_another_and_undo_removes_its_folders(world):
    case = world.says(PROMPT.format("#1"), repos=[repo := world.repo()])
    first = Path(world.proposal(case).target).parent.name
    world.commit(repo, {f".claude/commands/{first}.md": "Say hello.\n"}, day=1)
    original = snapshot(repo)
    proposal = world.proposal(case)
    assert Path(proposal.target).parent.name == f"{first}-2"
    world.undo(world.accept(proposal))
    assert snapshot(repo) == original


def test_a_prompt_that_is_a_command_already_is_covered(world):
    repo = world.repo({".claude/commands/triage.md": PROMPT.format("$ARGUMENTS")})
    assert "type /triage" in world.proposal(world.says(PROMPT.format("#1"), repos=[repo])).ignored


@pytest.mark.parametrize(
    ("name", "file"),
    [("release", "commands/release.md"), ("ops:cut", "commands/ops/cut.md"), ("cut", "skills/cut/SKILL.md")],
)
def test_corrections_that_follow_a_command_become_a_step_in_it(world, name, file):
    steps = "---\ndescription: Release\n---\n1. Tag\n2. Publish\n"
    repo = world.repo({f".claude/{file}": steps})
    world.accept(world.proposal(world.says("Put the price of $1 in the README", repos=[repo], command=name)))
    added = "\n## Also, every time\n\n- Put the price of \\$1 in the README.\n"
    assert (repo / ".claude" / file).read_text() == steps + added


def test_a_command_that_is_not_the_users_gets_no_step(world):
    repo = world.repo()
    assert world.proposal(world.says("Keep it short", repos=[repo], command="review")).target == str(repo / "CLAUDE.md")


def test_a_draft_says_nothing_of_a_skill_that_it_does_not_show(world):
    messages = [f"ok, bump the version to {v}, update the changelog, then tag and push" for v in ("1.2", "1.3", "2.0")]
    proposal = world.proposal(world.says(*messages, repos=[world.repo()]))
    assert (proposal.kind, proposal.ready, proposal.notes) == (RemedyKind.SKILL, False, ())


def test_a_skill_for_a_repository_that_is_gone_is_offered_as_the_users_own(world):
    with pytest.raises(PreconditionError) as refusal:
        world.accept(world.proposal(world.says(PROMPT, repos=["/nowhere/shop"])))
    assert "--scope me" in refusal.value.hint
    front, _ = skill(world, world.says(PROMPT, repos=["/nowhere/shop"], scope=Audience.ME))
    assert (world.claude / "skills" / front["name"]).is_dir()
