"""Written rules against what the agent did. A false accusation is worse than a miss."""

import json

import pytest

from sminerd.model.turns import TEXT_LIMIT

RULE = "- Run `cargo test` before committing\n"
COMMIT = "git commit -m 'feat: more'"


def work(history, *commands, sessions=3, path="src/lib.rs", **options):
    for _ in range(sessions):
        session = history.session(**options).edit(path)
        for command in commands:
            session.bash(command)


def test_a_skipped_step_is_counted_and_gets_a_backtested_reminder(project, history):
    project.commit({"CLAUDE.md": f"# Rules\n\n{RULE}"})
    work(history, COMMIT)
    work(history, f"cargo test --all && {COMMIT}", sessions=2)
    work(history, f"{COMMIT} && cargo test", sessions=1)
    (note,) = project.notes("broken")
    assert (note.line, note.count, note.sessions) == (3, 4, 4)
    assert "4 of 6 commits" in note.message
    fix = project.fix()
    assert (fix.guard.needs, fix.guard.commands) == (("cargo test",), ("git commit",))
    assert (fix.backtest.caught, fix.backtest.alarms) == (4, 0)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Always run `cargo test` before you commit.", 1),
        ("Never commit without running `cargo test`.", 1),
        ("Run the tests before each commit.", 1),
        ("Before committing:\n\n1. `cargo test`", 3),
        ("Before you commit, run:\n\n```sh\ncargo test\n```", 1),
        ("## Before every commit\n\n```bash\ncargo fmt # tidy\ncargo test\n```", 5),
        ("Don't forget to run `cargo test` before committing.", 1),
        ("Never commit without running these:\n\n- `cargo test`", 3),
        ("## Before committing (do NOT skip)\n\n- `cargo test`", 3),
        ("At the end of any task, run `cargo test`.", 1),
    ],
)
def test_the_ways_to_write_a_step(project, history, text, line):
    project.commit({"CLAUDE.md": text})
    work(history, "cargo fmt", COMMIT)
    assert [(note.line, note.count) for note in project.notes("broken")] == [(line, 3)]


@pytest.mark.parametrize(
    "text",
    [
        "If you change the parser, run `cargo test` before committing.",
        "Consider running `cargo test` before committing.",
        "Don't run `cargo test` before committing.",
        "The hook runs `cargo test` before each commit.",
        "Run `cargo test` or `cargo nextest run` before committing.",
        "For the server, run `cargo test` before committing.",
        "Run `npm test` before committing.",
        "## Before committing\n\n**Engine:**\n\n```sh\ncargo test\n```",
        "Before committing, run:\n\n```sh\ncd engine\ncargo test\n```",
        "<!-- Run `cargo test` before committing -->",
    ],
)
def test_a_step_that_may_not_apply_is_not_checked(project, history, text):
    project.commit({"CLAUDE.md": text})
    work(history, COMMIT)
    assert project.notes("broken") == []


@pytest.mark.parametrize(
    "files",
    [
        {".husky/pre-commit": "cargo test\n"},
        {".pre-commit-config.yaml": "- id: cargo-test\n"},
        {".claude/settings.json": json.dumps({"hooks": {"Stop": [{"hooks": [{"command": "cargo test"}]}]}})},
        {"src/CLAUDE.md": "This crate has its own steps.\n"},
    ],
)
def test_a_step_that_is_met_elsewhere_is_not_broken(project, history, files):
    project.commit({"CLAUDE.md": RULE, **files})
    work(history, COMMIT)
    assert project.notes("broken") == []


def test_work_that_the_rule_is_not_about_is_no_chance(project, history, tmp_path):
    project.commit({"CLAUDE.md": RULE}, days_ago=5)
    work(history, COMMIT, days_ago=10)
    work(history, COMMIT, path="README.md")
    work(history, COMMIT, cwd=tmp_path)
    work(history, f"cd /tmp/trial && {COMMIT}")
    assert project.notes("broken") == []


def test_a_step_that_may_have_run_unseen_is_not_broken(project, history):
    project.commit({"CLAUDE.md": RULE})
    work(history, "make check", COMMIT)
    work(history, f"echo {'x ' * 250}; cargo test", COMMIT)
    for _ in range(3):
        history.session().edit("src/lib.rs").calls("Task", description="Verify").result("ok").bash(COMMIT)
        history.session().edit("src/lib.rs").says("<bash-input>cargo test</bash-input>").bash(COMMIT)
    assert (project.notes("broken"), project.kept()) == ([], [])


def test_a_step_that_a_subagent_ran_is_kept(project, history):
    project.commit({"CLAUDE.md": RULE})
    for _ in range(5):
        session = history.session().edit("src/lib.rs")
        session.fields["isSidechain"] = True
        session.bash("cargo test").fields["isSidechain"] = False
        session.bash(COMMIT)
    assert (project.notes("broken"), project.kept()) == ([], [(1, 5)])


def test_a_ban_is_broken_unless_the_user_asked(project, history):
    project.commit({"CLAUDE.md": "- Use pnpm, not npm.\n"})
    work(history, "npm install", "pnpm install")
    work(history, "npm install", opening="Try it with npm this once.")
    (note,) = project.notes("broken")
    assert "3 of 6" in note.message
    assert project.fix().guard.kind == "replacement"


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "- Use pnpm, not npm.\n\n```sh\ncd site && npm install\n```\n"},
        {"CLAUDE.md": "- Use pnpm, not npm.\n", "site/package-lock.json": "{}"},
        {"CLAUDE.md": "- Never use npm for the backend.\n"},
        {"CLAUDE.md": "- Never use npm. It is fine in scripts.\n"},
    ],
)
def test_a_ban_that_holds_only_somewhere_is_not_checked(project, history, files):
    project.commit(files)
    work(history, "npm install")
    assert project.notes("broken") == []


@pytest.mark.parametrize(
    "text",
    [
        "## Common mistakes\n\n- Using `npm` instead of `pnpm`",
        "## Don't\n\n- Use npm instead of pnpm",
        "- ❌ Use npm instead of pnpm",
        "- ~~Never use pnpm~~",
        "Never:\n\n- Run `cargo test` before committing",
        "Do NOT run these before committing:\n\n- `cargo test`",
        "## Before committing\n\n- Never: `cargo test`",
        "## Before committing\n\n- `cargo test` is not required",
        "## Before committing\n\n```sh\ncargo test # skip it, it is slow\n```",
        "Avoid running `cargo test` before committing.",
        "You shouldn't run `cargo test` before committing.",
        "CI will run `cargo test` before each commit.",
        "- ~~Run `cargo test` before committing~~",
        "## Don't\n\n- Use conventional commits",
        "Conventional commits aren't used here.",
        "When you release:\n\n- Use conventional commits",
    ],
)
def test_a_line_is_not_taken_for_its_opposite(project, history, text):
    project.commit({"CLAUDE.md": text})
    work(history, "pnpm install", "git commit -m 'More things'")
    assert project.notes("broken") == []


@pytest.mark.parametrize("text", ["## Don't\n\n- Never use npm.", "- ❌ Don't use npm."])
def test_a_ban_in_its_own_words_holds_under_any_heading(project, history, text):
    project.commit({"CLAUDE.md": text})
    work(history, "npm install")
    assert [note.count for note in project.notes("broken")] == [3]


def test_kept_bans_are_named_and_untested_ones_are_not(project, history):
    rules = "- Never run `git commit --no-verify`.\n- Never run `git push --force`.\n- **Package manager**: pnpm\n"
    project.commit({"CLAUDE.md": rules})
    work(history, "pnpm add zod", "npm install -g tsx", COMMIT, sessions=5)
    assert [line for line, _ in project.kept()] == [1, 3]


def test_names_of_commits_and_branches(project, history):
    project.commit({"CLAUDE.md": "- Use conventional commits.\n- Branch names: `feature/<what>`, `fix/<what>`\n"})
    work(history, "git checkout -b feat/x", "git commit -m 'More things'", sessions=2)
    work(history, "git switch -c fix/y", "git commit -m \"$(cat <<'EOF'\nfix(api): a thing\nEOF\n)\"")
    work(history, "git checkout -b other/z origin/other/z", "git checkout -b scratch")
    assert [(note.line, note.count, note.finding) for note in project.notes("broken")] == [(1, 2, None), (2, 2, None)]


def test_a_commit_message_that_is_only_partly_known_is_not_judged(project, history):
    project.commit({"CLAUDE.md": "- Use conventional commits.\n"})
    add = "git add ".ljust(TEXT_LIMIT - len(" && git commit -m 'feat(c"), "x")
    work(history, 'git commit -m "fix($scope): a thing"', f"{add} && git commit -m 'feat(cart): a thing'")
    assert project.notes("broken") == []


def test_a_step_is_met_by_either_of_its_spellings(project, history):
    project.commit({"CLAUDE.md": "Run `make test-all` (alias: `make ta`) before committing."})
    work(history, "make test-all", COMMIT)
    work(history, "make ta", COMMIT)
    work(history, COMMIT, sessions=2)
    (note,) = project.notes("broken")
    assert "2 of 8 commits" in note.message
    assert project.fix().guard.needs == ("make test-all", "make ta")
