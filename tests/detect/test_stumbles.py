"""Each kind of cause has a story that shows it, with the line that it earns, and stories that only look like it."""

import re

import pytest

from sminerd.cluster.keyed import group_by_key
from sminerd.cluster.stumbles import cause_key
from sminerd.detect.stumbles.causes import CAUSES, advice_for


def mends(command, error, *then):
    def story(session):
        session.fails(command, error)
        for one in then:
            session.bash(one)

    return story


def refuses(session, error, tool="Bash", **arguments):
    return session.calls(tool, **arguments).result(f"<tool_use_error>{error}</tool_use_error>", error=True)


def misreads(wrong, right, error="File does not exist."):
    return lambda session: refuses(session, error, "Read", file_path=f"{session.cwd}/{wrong}").read(right, "text")


def stays_in_web(session):
    top = session.bash("cd web && make").cwd
    session.cwd = f"{top}/web"
    session.fails("git add web/a.ts", "fatal: pathspec 'web/a.ts' did not match any files")
    session.bash(f"cd {top} && git add web/a.ts")


def sleeps(session):
    refuses(session, "Blocked: sleep 60 followed by: cat log", command="sleep 60; cat log")
    session.calls("Bash", command="until grep -q done log; do sleep 2; done", run_in_background=True).result("ok")


def times_out(command):
    def story(session):
        session.fails(command, "Command timed out after 2m 0s")
        session.calls("Bash", command=command, run_in_background=True).result("started")

    return story


def leaves_the_sandbox(command, error="open /var/run/x.sock: operation not permitted", retry=""):
    def story(session):
        session.fails(command, error)
        session.calls("Bash", command=retry or command, dangerouslyDisableSandbox=True).result("ok")

    return story


def edits_a_link(*looks):
    def story(session):
        link = f"{session.cwd}/GUIDE.md"
        session.calls("Edit", file_path=link).result(f"Won't write through a symlink: {link}", error=True)
        for one in looks:
            session.bash(one)
        session.calls("Edit", file_path=f"{session.cwd}/docs/guide.md").result("ok")

    return story


def cannot_start(session):
    session.calls("Bash", command="yarn lint").result("Exit code 126\nshim: nothing provides `eslint`", error=True)
    session.bash("yarn install").bash("yarn lint")


def denied(error):
    return lambda session: session.calls("Bash", command="cd api && terraform apply").result(error, error=True)


IGNORED = "The following paths are ignored by one of your .gitignore files:\n"
NO_PYTHON = "zsh:1: command not found: python"
NO_PYTEST = "bash: line 1: pytest: command not found"
NO_CART = "ImportError: cannot import name 'Cart' from 'shop'"
RIGHT_IMPORT = "python -c 'from shop.carts import Cart'"
NO_CORE = "# Error while loading\nCannot find module '@shop/core'\n0 pass\n1 fail\nRan 1 file"
READY = [
    ("build", mends("pnpm test", NO_CORE, "pnpm build", "pnpm test"), "PROJECT", "run `pnpm build` first"),
    ("install", cannot_start, "PROJECT", "run `yarn install`"),
    ("sandbox", leaves_the_sandbox("kit sync", "error -600"), "MACHINE", "ask to run `kit` commands outside it"),
    ("symlink", edits_a_link("readlink GUIDE.md"), "PROJECT", "is a symlink: to change it, edit `docs/guide.md`"),
    ("import", mends("python -c 'from shop import Cart'", NO_CART, RIGHT_IMPORT), "PROJECT", "no `shop.Cart`: use"),
    (
        "import",
        mends("python -c 'import shop; shop.Cart'", "module 'shop' has no attribute 'Cart'", RIGHT_IMPORT),
        "PROJECT",
        "use `from shop.carts import Cart`",
    ),
    ("program", mends("python a.py", NO_PYTHON, "python3 a.py"), "MACHINE", "Run `python3` instead of `python`"),
    ("program", mends("pytest -q", NO_PYTEST, "which pytest", "uv run pytest -q"), "PROJECT", "Run `uv run pytest` "),
    ("program", mends("pytest", NO_PYTEST, "python3 -m pytest"), "MACHINE", "Run `python3 -m pytest` "),
    ("program", mends("pytest", NO_PYTEST, "env/bin/pytest"), "PROJECT", "Run `env/bin/pytest` "),
    (
        "program",
        mends("pytest", NO_PYTEST, ". env/bin/activate && pytest"),
        "PROJECT",
        "`. env/bin/activate && pytest`",
    ),
    ("program", mends("rg x", "sh: 1: rg: not found", "grep -r x ."), "MACHINE", "Run `grep` instead of `rg`"),
    ("program", mends("timeout 9 make", "zsh: command not found: timeout", "make"), "MACHINE", "without `timeout`"),
    ("module", mends("python3 a.py", "No module named 'yaml'", "uv run python a.py"), "PROJECT", "as `uv run python`"),
    ("module", mends("python -m tox", "No module named tox", "pdm run tox"), "PROJECT", "as `pdm run python`"),
    ("program", mends("v/bin/tox", "bash: v/bin/tox: No such file or directory", "tox"), "PROJECT", "isn't there"),
    ("program", mends("tox", "sh: tox: not found", "/srv/env/bin/tox"), "CHECKOUT", "Run `/srv/env/bin/tox`"),
    ("program", mends("tox", "sh: tox: not found", "~/.local/bin/tox"), "MACHINE", "Run `~/.local/bin/tox`"),
    (
        "option",
        mends("kit ls --json a,b", 'Unknown field: "b"', "kit ls --json a"),
        "MACHINE",
        "`b` to `kit ls --json`",
    ),
    ("option", mends("kit --json a,b", 'Unknown field: "b"', "kit --json a,bAt"), "MACHINE", "no `b`: use `bAt`"),
    ("install", mends("npm test", "sh: jest: command not found", "npm ci", "npm test"), "PROJECT", "run `npm ci`"),
    ("environment", mends("npm test", "Error: too old", "nvm use && npm test"), "PROJECT", "as `nvm use && npm`"),
    ("environment", mends("go vet", "denied", "GOCACHE=.cache go vet"), "PROJECT", "as `GOCACHE=.cache go`"),
    (
        "script",
        mends("npm run lint", 'Missing script: "lint"', "npm run lint:all"),
        "PROJECT",
        "use `npm run lint:all`",
    ),
    (
        "option",
        mends("kit log 1 --tall", "unknown flag: --tall", "kit log 1 --full"),
        "MACHINE",
        "use `kit log --full`",
    ),
    ("option", mends("cat -A a", "cat: illegal option -- A", "cat a"), "MACHINE", "Don't pass `-A` to `cat`"),
    ("option", mends("via bun ci", "unrecognized subcommand 'bun'", "bun ci"), "MACHINE", "Run `bun …` directly"),
    ("folder", mends("go test ./...", "cannot find main module", "cd src && go test ./..."), "PROJECT", "in `src/`"),
    ("cd", stays_in_web, "PROJECT", "(often in `web/`)"),
    ("zsh", mends("cat a/[id].ts", "zsh: no matches found: a/[id].ts", "cat 'a/[id].ts'"), "MACHINE", "holds `[ ]`"),
    ("zsh", mends("curl x?a=1", "(eval):1: no matches found: x?a=1", 'curl "x?a=1"'), "MACHINE", "quote a URL"),
    ("zsh", mends("echo ===", "(eval):1: == not found", "echo '==='"), "MACHINE", "starts with `=`"),
    ("zsh", mends("status=$(ci)", "(eval):1: read-only variable: status", "s=$(ci)"), "MACHINE", "is read-only"),
    ("zsh", mends("if a; b; end", "(eval):1: parse error near `end'", "if a; then b; fi"), "MACHINE", "not fish"),
    ("ignored", mends("git add a notes/b", f"{IGNORED}notes", "git add a"), "PROJECT", "Leave `notes` out"),
    ("path", misreads(".lint.yml", ".lint.yaml"), "PROJECT", "no `.lint.yml`: the file that you want is `.lint.yaml`"),
    (
        "path",
        misreads("app/lib/a.py", "app/a.py"),
        "PROJECT",
        "no `app/lib/`: what you would look for there is in `app/`",
    ),
    ("path", mends("cat ci.yml", "cat: ci.yml: No such file or directory", "cat ci.yaml"), "PROJECT", "is `ci.yaml`"),
    ("directory", misreads("tasks", "tasks/a.sh", "EISDIR: illegal operation"), "PROJECT", "`tasks/` is a folder"),
    ("sleep", sleeps, "MACHINE", "A long `sleep` before a command is refused"),
    ("timeout", times_out("until ci; do sleep 9; done"), "MACHINE", "Run a polling loop"),
    ("timeout", times_out("cargo build"), "PROJECT", "Run `cargo build` in the background"),
    ("sandbox", leaves_the_sandbox("docker ps"), "MACHINE", "ask to run `docker ps` commands outside it"),
    (
        "skill",
        lambda session: refuses(session, "Unknown skill: push", "Skill", skill="push").bash("git push"),
        "CHECKOUT",
        "no skill named `push`: when that job comes up, use `git push` directly",
    ),
]
DRAFTS = [
    ("build", mends("pnpm test", NO_CORE, "pnpm build")),
    ("symlink", edits_a_link()),
    ("script", mends("npm run build", 'Missing script: "build"', "rm -rf build")),
    ("script", mends("npm test", 'Missing script: "test"', "find . -name '*.test.ts'", "git add tests")),
    ("protected", leaves_the_sandbox("rm .kit/a", "rm: .kit/a: Operation not permitted")),
    ("sandbox", leaves_the_sandbox("open a.html", "error -600")),
    ("sandbox", leaves_the_sandbox("bun a.ts")),
    ("sleep", sleeps),
    ("program", mends("python a.py", NO_PYTHON)),
    ("ignored", mends("git add notes/b", f"{IGNORED}notes", "git add -f notes/b")),
    ("option", mends("kit drop --all", "unknown flag: --all", "kit drop --force")),
    ("sandbox", leaves_the_sandbox("python3 a.py")),
    ("refused", mends("kit test a b", "error: unexpected argument 'b' found", "kit test a")),
    ("refused", mends("kit send 1", "error: --to is required", "kit send 1 --to me")),
    ("refused", denied("This session may only change files inside its own worktree, so that was not run.")),
    ("forbidden", denied("Hook PreToolUse:Bash denied this tool")),
    ("forbidden", denied("Permission to use Bash with command cd api && terraform apply has been denied.")),
]
NO_STUMBLES = {
    "a package that nobody builds": mends("pnpm test", NO_CORE, "pnpm lint"),
    "another test, outside the sandbox": leaves_the_sandbox("pytest a", "1 failed", retry="pytest b"),
    "a protected file, with no sandbox": mends("rm .kit/a", "rm: .kit/a: Operation not permitted"),
    "a wrong import in the project's code": mends("python a.py", NO_CART, RIGHT_IMPORT),
    "a failing test, then an install": mends("npm test", "1 failed", "npm ci", "npm test"),
    "a look at the help": mends("kit send 1", "error: --to is required", "kit send --help"),
    "a test on work in progress": lambda s: s.fails("pytest", "1 failed").edit("a.py").bash("uv run pytest"),
    "a narrower test": mends("go test ./...", "FAIL: x must be 1", "go test ./api"),
    "a linter whose output is cut": mends("npm run lint", "error: x is required", "npm run lint | tail"),
    "a module that isn't written yet": mends("python -m pytest", "No module named 'shop.cart'"),
    "a conflict": mends("git merge main", "Automatic merge failed; fix conflicts", "git merge --abort"),
    "the network": mends("gh pr view", "error connecting to api.github.com", "gh pr view"),
    "a probe for a program": mends("which python; python --version", NO_PYTHON, "python3 --version"),
    "a probe for a file": misreads("NOTES.md", "Makefile"),
    "a probe for files": mends("ls *.log", "zsh: no matches found: *.log"),
    "a check that was switched off": mends("git commit", "hook failed", "HUSKY=0 git commit"),
    "more rights": mends("make install", "Permission denied", "sudo make install"),
    "a cancelled call": denied("<tool_use_error>Sibling tool call errored</tool_use_error>"),
}


def stumbles(history, stages, story, sessions=3):
    for _ in range(sessions):
        story(history.session())
    found = [one for one in stages.occurrences() if one.evidence.kind == "stumble"]
    keys = [cause_key(key.removeprefix("stumble:")) for key in group_by_key(found)]
    return {key.split()[0]: advice_for(key, [one.evidence for one in found]) for key in keys}


@pytest.mark.parametrize(("cause", "story", "holds", "words"), READY, ids=[one[3] for one in READY])
def test_the_line_says_what_worked(history, stages, cause, story, holds, words):
    advice = stumbles(history, stages, story, sessions=5)[cause]
    assert words in advice.rule
    assert (advice.ready, advice.holds.name) == (True, holds)
    assert all(re.search(pattern, advice.rule, re.IGNORECASE) for pattern in advice.written_if)


@pytest.mark.parametrize(("cause", "story"), DRAFTS)
def test_it_is_a_draft_if_nothing_worked_or_only_force_did(history, stages, cause, story):
    assert not stumbles(history, stages, story)[cause].ready


def test_every_cause_has_a_story():
    assert {cause.name for cause in CAUSES} == {one[0] for one in READY + DRAFTS}


@pytest.mark.parametrize("name", NO_STUMBLES)
def test_these_are_no_stumbles(history, stages, name):
    assert stumbles(history, stages, NO_STUMBLES[name]) == {}


def test_a_cause_is_no_signal_until_a_third_session_has_it(history, stages):
    assert stumbles(history, stages, mends("python a.py", NO_PYTHON, "python3 a.py"), sessions=2) == {}
    assert stages.signals() == []
    history.session().fails("python b.py", NO_PYTHON)
    assert [kind for kind, _ in stages.signals()] == ["stumble"] * 3


def test_cures_that_disagree_leave_a_draft(history, stages):
    for cure in ("python3", "uv run python", "env/bin/python"):
        history.session().fails("python a.py", NO_PYTHON).bash(f"{cure} a.py")
    assert not stumbles(history, stages, None, sessions=0)["program"].ready


def test_a_cure_that_has_failed_too_leaves_a_draft(history, stages):
    history.session().fails(". env/bin/activate && pytest", NO_PYTEST)
    assert not stumbles(history, stages, mends("pytest", NO_PYTEST, ". env/bin/activate && pytest"))["program"].ready


def test_repositories_with_cures_of_their_own_get_a_stumble_each(history, stages):
    for repo, runner in [("/code/shop", "uv"), ("/code/blog", "pdm")] * 3:
        history.session(repo).fails("pytest", NO_PYTEST).bash(f"{runner} run pytest")
    assert [len(group.members) for group in group_by_key(stages.occurrences()).values()] == [3, 3]


def test_a_protected_folder_is_one_stumble_whichever_program_meets_it(history, stages):
    for command, error in [
        ("cd ~/.kit && rm a", "rm: a: Operation not permitted"),
        ("mkdir .kit/b", "mkdir: cannot create directory ‘.kit/b’: Read-only file system"),
        ("echo c > .kit/c", "zsh:1: operation not permitted: .kit/c"),
    ]:
        leaves_the_sandbox(command, error)(history.session())
    assert "under `.kit/`" in stumbles(history, stages, None, sessions=0)["protected"].rule


@pytest.mark.parametrize("runner", ["npx", "bunx", "npm run", "cargo"])
def test_no_line_sends_a_whole_runner_out_of_the_sandbox(history, stages, runner):
    for word in ("fetch", "fetch", "publish"):
        leaves_the_sandbox(f"{runner} {word}")(history.session())
    assert f"`{runner} fetch` and `{runner} publish` " in stumbles(history, stages, None, sessions=0)["sandbox"].rule


def test_a_refusal_is_put_down_to_the_command_in_its_usage_line(history, stages):
    story = mends("kit up && pack a b", "error: unexpected argument 'b' found\nUsage: pack [FILE]", "pack a")
    title = stumbles(history, stages, story)["refused"].title
    assert title == "`pack` keeps refusing the agent's first try: unexpected argument … found"


def test_a_failure_in_a_loop_is_no_stumble_too(history, stages):
    for _ in range(3):
        history.session().fails("python a.py", NO_PYTHON).fails("python a.py", NO_PYTHON).bash("python3 a.py")
    assert [kind for kind, _ in stages.signals()] == ["failure_loop"] * 3


def test_a_path_is_the_same_in_every_worktree_and_another_in_another_repository(history, stages):
    story = misreads(".lint.yml", ".lint.yaml")
    for folder in ("/code/shop/.claude/worktrees/a", "/code/shop/.worktrees/b/c", "/code/blog"):
        story(history.session(folder))
    assert stumbles(history, stages, None, sessions=0) == {}
    story(history.session("/code/shop"))
    assert list(stumbles(history, stages, None, sessions=0)) == ["path"]
