"""The installed files, run as Claude Code runs them: the registered command, in a shell, on a real repository."""

import ast
import sys

import pytest
from msgspec.structs import replace

from sminerd.guards.bundle import script
from sminerd.model.guards import Guard
from sminerd.model.remedies import Audience
from tests.guards.project import Project
from tests.guards.story import thrice

NO_FORCE = Guard("command", "deny", "Don't.", ("git push --force|-f|+",))
ON_MAIN = Guard("branch", "deny", "Branch first.", ("git commit", "git push"), edits=True, branches=("main",))
TESTS = Guard("reminder", "advise", "Add tests.", paths=("tests", "test_*"))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_no_force_push_passes_a_mention_and_denies_the_act(project):
    project.install(thrice("git push --force", "no force push").proof().guard)
    assert project.bash('git commit -m "explain why git push --force is banned"') is None
    assert project.bash("cd api && git push -f")["permissionDecision"] == "deny"


@pytest.mark.parametrize("told_the_project", [True, False])
def test_from_a_subfolder_it_denies_and_says_what_to_do_instead(project, told_the_project):
    project.install(thrice("pip install x", "no, use uv, not pip").proof().guard, Audience.TEAM)
    if not told_the_project:
        del project.env["CLAUDE_PROJECT_DIR"]
    assert project.bash("pip3 install httpx", cwd="sub dir") == {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": "Use `uv`, not `pip`. Run the equivalent command. [sminer guard f1]",
    }
    assert project.bash("uv pip install httpx", cwd="sub dir") is None


def test_the_users_own_guard_works_from_any_folder_name(project):
    assert project.install(NO_FORCE, everywhere=True).bash("git push -f")


@pytest.mark.parametrize("fault", ["no script", "no data", "bad data", "later format", "bad script", "no python"])
def test_a_broken_guard_lets_the_call_through(project, fault):
    assert project.install(NO_FORCE).bash("git push -f")
    {
        "no script": project.script.unlink,
        "no data": project.data.unlink,
        "bad data": lambda: project.data.write_text("{"),
        "later format": lambda: project.data.write_text(
            project.data.read_text().replace('"format": 1', '"format": 99')
        ),
        "bad script": lambda: project.script.write_text("def"),
        "no python": lambda: project.env.update(PATH=str(project.root)),
    }[fault]()
    assert project.bash("git push -f") is None


@pytest.mark.parametrize("stdin", ["", "[]", '{"tool_name": "Bash", "tool_input": {"command": 7}}'])
def test_a_strange_event_is_let_through(project, stdin):
    assert project.install(NO_FORCE).run(stdin) == {}


def test_a_guard_of_the_first_format_still_works(project):
    project.install(NO_FORCE).data.write_text(
        '{"format": 1, "id": "f1", "kind": "command", "stance": "ask", "reason": "Sure?", "commands": ["git tag"]}'
    )
    assert project.bash("git tag v1")["permissionDecision"] == "ask"


def test_the_script_is_standard_library_python_3_9():
    tree = ast.parse(script(), feature_version=(3, 9))
    imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    imported |= {name.name for node in ast.walk(tree) if isinstance(node, ast.Import) for name in node.names}
    assert imported <= sys.stdlib_module_names
    defined = [node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    defined += [ast.unparse(node.targets[0]) for node in tree.body if isinstance(node, ast.Assign)]
    assert len(defined) == len(set(defined))


def test_a_required_flag(project):
    project.install(Guard("flag", "deny", "Draft.", ("gh pr create",), flags=("--draft", "-d")))
    assert project.bash("gh pr create --title --draft")
    assert not any(map(project.bash, ["gh pr create -d", "gh pr create --help", "gh pr view"]))


def test_a_replaced_filter_may_stay_in_a_pipeline(project):
    project.install(Guard("replacement", "deny", "Use rg.", ("grep",)))
    assert project.bash("grep -rn x .")
    assert project.bash("ps | grep x") is None


def test_a_protected_path_holds_against_edits_and_shell_writes(project):
    project.install(Guard("path", "deny", "Generated.", edits=True, paths=("api/gen",), exceptions=("*.md",)))
    assert project.edit("api/gen/client.ts")
    assert project.answer("Write", cwd="..", file_path=str(project.root / "api/gen/new.ts"))
    assert project.bash("cd api && sed -i s/a/b/ gen/client.ts")
    assert not any(map(project.edit, ["api/general.ts", "api/gen/README.md", "../api/gen/x.ts"]))
    assert project.bash("cat api/gen/client.ts") is None


def test_new_files_may_be_allowed_in_a_protected_folder(project):
    project.install(Guard("path", "deny", "Add one.", edits=True, paths=("migrations",), new_files=True))
    project.write("migrations/1.sql")
    assert project.edit("migrations/1.sql")
    assert project.edit("migrations/2.sql") is None


def test_git_add_is_stopped_only_when_it_would_take_the_file(project):
    project.install(Guard("path", "deny", "Keep it local.", ("git add",), paths=("NOTES.md",)))
    assert project.bash("git add -A") is None
    project.write("NOTES.md")
    assert all(map(project.bash, ["git add -A", "git add .", "git add *.md", "git add app.py NOTES.md"]))
    assert not any(map(project.bash, ["git add app.py", "git add -u", "cd 'sub dir' && git add ."]))


def test_the_wrong_branch(project):
    project.install(ON_MAIN).write(".gitignore", "local.txt")
    assert project.edit("new/app.py")
    assert all(map(project.bash, ["git commit -m x", "git push", "git checkout app.py && git commit"]))
    assert not any(map(project.edit, ["local.txt", "../elsewhere.py"]))
    assert not any(
        map(project.bash, ["git switch -c fix && git commit", "git -C ../other commit", "git push origin v1"])
    )
    project.git("switch -q -c fix")
    assert (project.edit("app.py"), project.bash("git commit -m x")) == (None, None)
    assert all(map(project.bash, ["git push origin HEAD:main", "git checkout main && git commit"]))


def test_a_worktree_has_its_own_branch(project):
    project.install(ON_MAIN).git("worktree add -q -b fix .worktrees/fix")
    assert project.edit(".worktrees/fix/app.py") is None
    assert project.bash("cd .worktrees/fix && git commit") is None


def test_a_softer_guard_speaks_on_the_first_edit_alone(project):
    project.install(replace(ON_MAIN, stance="ask"))
    assert project.edit("app.py")["permissionDecision"] == "ask"
    project.edited("app.py")
    assert project.edit("other.py") is None


def test_a_reminder_at_a_commit_advises_and_decides_nothing(project):
    project.install(replace(TESTS, commands=("git commit",)))
    assert project.bash("git commit -am x") is None
    project.write("app.py", "changed")
    advice = {"hookEventName": "PreToolUse", "additionalContext": "Add tests. [sminer guard f1]"}
    assert project.bash("git commit -am x") == advice
    project.edited("tests/cart.py")
    assert project.bash("git commit -am x") is None


def test_a_reminder_to_run_something_knows_whether_it_ran_since_the_last_edit(project):
    project.install(Guard("reminder", "advise", "Lint.", ("git commit",), needs=("make lint",))).edited("app.py")
    assert project.bash("git commit")
    assert project.bash("make lint && git commit") is None
    project.ran("make lint")
    assert project.bash("git commit") is None
    project.edited("app.py")
    assert project.bash("git commit")


@pytest.mark.parametrize("line", ["gh pr create", "gh pr new -d", "gh pr ready-now"])
def test_a_piece_of_work_ends_at_any_spelling_of_the_reminders_command(project, line):
    project.install(replace(TESTS, commands=("gh pr create|new|ready*",))).edited("app.py")
    assert project.bash(line)
    project.ran(line)
    assert project.bash(line) is None


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("*.test.*", "src/cart.test.ts", "src/cart.test"),
        ("a*a", "aa", "a"),
        ("x*b*c", "x-c-b-c", "x-c-b"),
        ("[id]*", "[id].tsx", "i.tsx"),
        ("what?*", "what?.md", "whats.md"),
    ],
)
def test_only_a_star_is_special_in_a_path(project, glob, inside, outside):
    project.install(Guard("path", "deny", "Leave it.", edits=True, paths=(glob,)))
    assert project.edit(inside)
    assert project.edit(outside) is None


REMINDER = "Add tests. [sminer guard f1]"


@pytest.mark.parametrize(
    "record",
    [
        {
            "type": "attachment",
            "attachment": {"type": "hook_additional_context", "content": [REMINDER], "hookEvent": "Stop"},
        },
        {"type": "user", "message": {"content": f"Stop hook feedback:\n{REMINDER}"}},
    ],
)
def test_a_reminder_at_a_stop_speaks_once_for_each_piece_of_work(project, record):
    assert project.install(TESTS).hook.event == "Stop"
    project.edited("README.md")
    assert project.stop() == {}
    project.edited("app.py")
    answer = project.stop()
    assert answer == {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": REMINDER}}
    assert project.stop(active=True) == {}
    project.log(record)
    project.edited("app.py")
    assert project.stop() == {}
    project.ran("git commit -am x")
    project.edited("next.py")
    assert project.stop() == answer
