"""Where a line goes, and what it does to the lines that are there."""

import json
import os
import re

import pytest
from msgspec.structs import replace

from sminerd.agents.registry import DEFAULT
from sminerd.instructions.disk import Disk
from sminerd.model.errors import PreconditionError
from sminerd.model.remedies import Operation, RemedyKind
from sminerd.model.turns import Turn, TurnKind
from sminerd.remedy.propose import propose
from tests.remedy.world import DAY, START, snapshot, write

RULE = "Use pnpm, not npm"
LOGS = "Write log messages in lower case"


def test_one_repository_gets_the_line_and_several_share_the_users_file(world):
    shop, blog = world.repo(), world.repo(name="blog")
    proposal = world.proposal(world.says(f"no, {LOGS.lower()}", repos=[shop]))
    assert (proposal.kind, proposal.action, proposal.rule) == (RemedyKind.CLAUDE_MD, Operation.ADD, LOGS)
    world.accept(proposal)
    assert (shop / "CLAUDE.md").read_text() == f"- {LOGS}.\n"

    proposal = world.proposal(world.says(LOGS, repos=[shop, blog]))
    assert (proposal.target, proposal.ignored) == (str(world.claude / "CLAUDE.md"), "")
    assert "only for that repository" in proposal.notes[0]


@pytest.mark.parametrize(
    ("files", "target"),
    [
        ({"AGENTS.md": "- One\n"}, "AGENTS.md"),
        ({"AGENTS.md": "- One\n", "CLAUDE.md": "@AGENTS.md\n"}, "AGENTS.md"),
        ({"AGENTS.md": "- One\n", "CLAUDE.md": "- Two\n"}, "CLAUDE.md"),
        ({".claude/CLAUDE.md": "- One\n"}, ".claude/CLAUDE.md"),
    ],
)
def test_the_line_goes_to_the_file_that_is_loaded_and_creates_no_other(world, files, target):
    repo = world.repo(files)
    names = snapshot(repo).keys()
    world.accept(world.proposal(world.says(LOGS, repos=[repo])))
    assert LOGS in (repo / target).read_text()
    assert snapshot(repo).keys() == names


@pytest.mark.parametrize("gone", ["/nowhere/shop", "C:\\Users\\dev\\shop"])
def test_a_repository_that_is_gone_is_listed_but_never_written_to(world, gone):
    proposal = world.proposal(world.says(LOGS, repos=[gone]))
    assert (proposal.ignored, proposal.target[:-10], proposal.target[-9:]) == ("", gone, "CLAUDE.md")
    with pytest.raises(PreconditionError, match="no longer exists"):
        world.accept(proposal)
    world.accept(world.proposal(world.says(LOGS, repos=[gone], target=proposal.other_targets[0])))
    assert (world.claude / "CLAUDE.md").read_text() == f"- {LOGS}.\n"


def test_the_users_wording_and_a_condition_are_used_as_they_stand(world):
    case = world.says(LOGS, repos=[world.repo()], rule="Please keep logs quiet", condition="When editing the worker")
    assert world.proposal(case).edits[0].line == "- When editing the worker, please keep logs quiet."


@pytest.mark.parametrize(
    ("written", "said", "action", "result"),
    [
        ("- Use npm, not pnpm.\n", RULE, Operation.SUPERSEDE, f"- {RULE}.\n"),
        ("* Use npm, not pnpm. Never log secrets.\r\n", RULE, Operation.SUPERSEDE, f"* {RULE}. Never log secrets.\r\n"),
        ("- Always use npm for installing packages\n", RULE, Operation.SUPERSEDE, f"- {RULE}.\n"),
        ("- Write log messages in English\n", LOGS, Operation.EDIT, f"- Write log messages in English. {LOGS}.\n"),
        ("- Sort the imports\n", "Sort the imports and exports", Operation.EDIT, "- Sort the imports and exports.\n"),
        (
            f"- Never commit secrets; {LOGS.lower()}. It keeps grep simple. Use tabs.\n",
            LOGS,
            Operation.SPLIT,
            f"- Never commit secrets.\n- {LOGS}. It keeps grep simple.\n- Use tabs.\n",
        ),
        (
            "- Wrap lines at 80 columns\n",
            "Wrap lines at 99 columns",
            Operation.SUPERSEDE,
            "- Wrap lines at 99 columns.\n",
        ),
        (
            "- Use pnpm, add types, and keep it short\n",
            RULE,
            Operation.SPLIT,
            f"- {RULE}.\n- Add types.\n- Keep it short.\n",
        ),
        ("- Use yarn, not npm\n", RULE, Operation.SUPERSEDE, f"- {RULE}.\n"),
        ("- Use pnpm.\n", RULE, Operation.EDIT, f"- {RULE}.\n"),
        (f"- {LOGS}.\n", LOGS, Operation.EDIT, f"- IMPORTANT: {LOGS}.\n"),
        (f"```\n{LOGS}\n```\n", LOGS, Operation.ADD, f"```\n{LOGS}\n```\n\n- {LOGS}.\n"),
    ],
)
def test_each_action_changes_only_its_line(world, written, said, action, result):
    repo = world.repo({"CLAUDE.md": written})
    proposal = world.proposal(world.says(said, repos=[repo], chosen=RemedyKind.CLAUDE_MD))
    assert proposal.action == action
    receipt = world.accept(proposal)
    assert (repo / "CLAUDE.md").read_bytes().decode() == result
    world.accept(proposal)
    assert (repo / "CLAUDE.md").read_bytes().decode() == result
    world.undo(receipt)
    assert (repo / "CLAUDE.md").read_bytes().decode() == written


def test_new_words_for_a_line_that_is_not_followed_reach_the_file(world):
    repo = world.repo({"CLAUDE.md": f"- {LOGS}.\n"})
    world.accept(world.proposal(world.says(LOGS, repos=[repo], rule=f"{LOGS}, even errors")))
    assert (repo / "CLAUDE.md").read_text() == f"- {LOGS}, even errors.\n"


def test_one_repository_never_supersedes_the_users_rule_for_all(world):
    write(world.claude, {"CLAUDE.md": "- Use npm, not pnpm.\n"})
    repo = world.repo()
    proposal = world.proposal(world.says(RULE, repos=[repo], chosen=RemedyKind.CLAUDE_MD))
    assert (proposal.action, proposal.target) == (Operation.ADD, str(repo / "CLAUDE.md"))
    assert "says the opposite" in proposal.notes[0]


def settings(**fields):
    return json.dumps(fields, indent=2)


def hooked(command):
    return settings(hooks={"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]})


COVERS = {
    "CLAUDE.md": {"CLAUDE.md": "Use pnpm for installing packages.\n"},
    "CLAUDE.local.md": {"CLAUDE.local.md": f"{RULE}.\n"},
    "AGENTS.md": {"AGENTS.md": f"| Packages | {RULE} |\n"},
    "docs/b.md": {"CLAUDE.md": "See @docs/a.md.\n", "docs/a.md": "@b.md @../CLAUDE.md\n", "docs/b.md": f"- {RULE}\n"},
    ".claude/rules/js/tools.md": {".claude/rules/js/tools.md": "- Use **pnpm**,\n  not npm\n"},
    ".claude/settings.json": {".claude/settings.json": settings(permissions={"deny": ["Bash(npm:*)"]})},
    ".claude/settings.local.json": {
        ".claude/settings.local.json": hooked('"$CLAUDE_PROJECT_DIR"/tools/check.sh'),
        "tools/check.sh": f'echo "{RULE}" >&2\nexit 2\n',
    },
    ".claude/hookify.npm.local.md": {
        ".claude/hookify.npm.local.md": "---\nname: x\nenabled: true\nevent: bash\npattern: \\bnpm\\s\n---\nBlocked.\n"
    },
}


@pytest.mark.parametrize("place", COVERS)
def test_a_covered_rule_is_ignored_with_its_place(world, place):
    repo = world.repo(COVERS[place], day=20)
    proposal = world.proposal(world.says(RULE, repos=[repo], action="Bash npm install"))
    assert str(repo / place) in proposal.ignored
    assert proposal.edits == ()


def test_the_users_own_files_an_ancestor_and_memory_cover_too(world):
    repo = world.repo()
    memory = f"projects/{re.sub('[^A-Za-z0-9]', '-', str(repo))}/memory/MEMORY.md"
    for path in (world.claude / "rules/js.md", world.claude / memory, repo.parent / "CLAUDE.md"):
        before = propose([world.says(RULE, repos=[repo])], world, DEFAULT.setup(Disk()))
        assert {str(path), str(path.parent)} & set(before.consulted)
        write(path.parent, {path.name: f"- {RULE}\n"})
        assert str(path) in world.proposal(world.says(RULE, repos=[repo])).ignored
        path.unlink()


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": f"<!--\n- {RULE}\n-->\nSee `@a.md`\n", "a.md": RULE},
        {"CLAUDE.md": "- `pnpm-lock.yaml` is generated\n- The npm package is called shop\n"},
        {".claude/settings.json": settings(permissions={"deny": ["Bash(npm publish:*)", "Bash(pnpm:*)", 7]})},
        {".claude/settings.json": '{"hooks": 3,', "CLAUDE.md": b"\xff\x00"},
        {".claude/hookify.npm.local.md": f"---\nname: x\nenabled: false\npattern: npm\n---\n{RULE}\n"},
    ],
)
def test_what_merely_touches_the_subject_covers_nothing(world, files):
    proposal = world.proposal(world.says(RULE, repos=[world.repo(files, day=20)], action="Bash npm install"))
    assert (proposal.ignored, proposal.action) == ("", Operation.ADD)


def test_a_list_under_never_is_read_as_forbidding(world):
    repo = world.repo({"CLAUDE.md": "## Never\n\n- Edit the vendored parser\n"}, day=20)
    assert world.proposal(world.says("Don't edit the vendored parser", repos=[repo])).ignored


def test_their_fix_worked_only_if_work_went_on_without_the_rule_coming_up(world):
    repo = world.repo({"CLAUDE.md": f"- {LOGS}\n"}, day=20)
    assert not world.proposal(world.says(LOGS, repos=[repo])).worked
    world.works(repo, range(21, 40))
    proposal = world.proposal(world.says(LOGS, repos=[repo]))
    assert proposal.worked
    assert "2025-07-05: your fix worked" in proposal.ignored


@pytest.mark.parametrize(("day", "not_followed"), [(10.5, True), (11.5, False)])
def test_said_twice_after_the_files_time_is_not_followed(world, day, not_followed):
    write(world.claude, {"CLAUDE.md": f"- {LOGS}\n"})
    os.utime(world.claude / "CLAUDE.md", (0, START + day * DAY))
    proposal = world.proposal(world.says(LOGS, repos=[world.repo()]))
    assert (proposal.not_followed, bool(proposal.ignored)) == (not_followed, not not_followed)


def test_git_dates_the_line_and_not_the_file(world):
    repo = world.repo({"AGENTS.md": f"- {LOGS}\n"})
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    world.commit(repo, {"AGENTS.md": f"- Use tabs\n- {LOGS}\n"}, day=20)
    world.loaded = {"s0": [repo / "CLAUDE.md"], "s1": [repo / "CLAUDE.md"]}
    proposal = world.proposal(world.says(LOGS, repos=[repo]))
    assert proposal.not_followed
    assert "3 times" in proposal.notes[0]
    assert "loaded in 2 of the 2 sessions" in proposal.notes[1]


def test_a_rule_that_was_never_loaded_is_moved(world):
    front = "---\npaths:\n  - worker/**\n---\n"
    repo = world.repo({".claude/rules/logs.md": f"{front}- {LOGS}\n- Use tabs\n", "CLAUDE.md": "- One\n"})
    world.loaded = {"s0": [repo / "CLAUDE.md"]}
    original = snapshot(repo)
    proposal = world.proposal(world.says(LOGS, repos=[repo]))
    assert "loaded in 0 of the 1 sessions" in proposal.notes[1]
    receipt = world.accept(proposal)
    assert (repo / "CLAUDE.md").read_text() == f"- One\n- {LOGS}\n"
    assert (repo / ".claude/rules/logs.md").read_text() == f"{front}- Use tabs\n"
    world.undo(receipt)
    assert snapshot(repo) == original


def test_a_shadowed_agents_md_keeps_its_line_and_claude_md_gets_it_too(world):
    repo = world.repo({"AGENTS.md": f"- {LOGS}\n", "CLAUDE.md": "- One\n"})
    proposal = world.proposal(world.says(LOGS, repos=[repo]))
    assert any("AGENTS.md isn't loaded" in note for note in proposal.notes)
    assert [edit.path for edit in proposal.edits] == [str(repo / "CLAUDE.md")]


def npm_was_corrected(world, repo):
    case = world.says(RULE, repos=[repo], action="Bash npm install")
    for one in case.evidence:
        world.turns += [
            Turn(
                50 + one.turn,
                TurnKind.CALL,
                one.scene,
                "",
                one.time - 1,
                "npm install",
                "Bash",
                "shell",
                ref=50 + one.turn,
            ),
            Turn(one.turn, TurnKind.MESSAGE, one.scene, "", one.time, RULE, "prompt"),
        ]
    return case


def test_a_hook_takes_the_opposite_line_with_it(world):
    repo = world.repo({"CLAUDE.md": "- Use npm, not pnpm\n"})
    proposal = world.proposal(npm_was_corrected(world, repo))
    assert (proposal.kind, proposal.action) == (RemedyKind.HOOK, Operation.SUPERSEDE)
    world.accept(proposal)
    assert (repo / "CLAUDE.md").read_text() == f"- {RULE}.\n"


def test_a_line_that_is_not_followed_becomes_a_guard_where_one_is_proven(world):
    repo = world.repo({"CLAUDE.md": f"- {RULE}\n"})
    case = npm_was_corrected(world, repo)
    original = snapshot(repo)
    proposal = world.proposal(case)
    assert (proposal.kind, proposal.not_followed) == (RemedyKind.HOOK, True)

    receipt = world.accept(proposal)
    assert "the PreToolUse hook" in world.proposal(replace(case, id="a-teammates")).ignored
    world.undo(receipt)
    assert snapshot(repo) == original


def test_a_hook_that_cannot_be_had_falls_back_with_a_note(world):
    repo = world.repo({"CLAUDE.md": f"- {LOGS}\n"}, day=20)
    proposal = world.proposal(world.says(LOGS, repos=[repo], chosen=RemedyKind.HOOK))
    assert (proposal.kind, proposal.ignored) == (RemedyKind.CLAUDE_MD, "")
    assert any("for a hook to check" in note for note in proposal.notes)
