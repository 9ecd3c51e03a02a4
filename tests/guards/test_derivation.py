"""Which guard comes of which words and actions."""

import pytest
from msgspec.structs import replace

from sminerd.guards.prove import prove
from sminerd.model.signals import SignalKind
from tests.guards.story import Story, thrice

UV = "Use `uv`, not `pip`."
FORCE = "Don't force-push."
DRAFT = "Run `gh pr create` with `--draft`."
MIGRATION = "Edit db/migrations/0007_orders.sql"
DENIED = [
    ("pip install httpx", "no, use uv, not pip", "uv add httpx", UV),
    ("pip install httpx", "no, use uv, not pip", "", UV),
    ("python3 -m pip install httpx", "we use uv in this repo", "uv pip install httpx", UV),
    ("pip3 install httpx", "uv pip install, please", "uv pip install httpx", UV),
    ("pip install httpx", "不对，用 uv，别用 pip", "uv add httpx", UV),
    ("pip install httpx", "pipじゃなくてuvを使って", "uv add httpx", UV),
    ("npm install", "así no, aquí usamos pnpm", "pnpm install", "Use `pnpm`, not `npm`."),
    ("npm install", "falsches Werkzeug", "pnpm install", "Use `pnpm`, not `npm`."),
    ("yarn add zod", "stop using yarn, this is an npm project", "npm install zod", "Use `npm`, not `yarn`."),
    ("go test ./...", "no, always go through make test", "make test", "Use `make test`, not `go test`."),
    ("pytest -q", "run it with uv run pytest", "uv run pytest -q", "Use `uv run pytest`, not `pytest`."),
    ("grep -rn foo .", "use rg instead of grep", "rg foo", "Use `rg`, not `grep`."),
    ("sed -n 1,9p a.py", "use the Read tool, not sed", "", "Use the Read tool, not `sed`."),
    ("git push -f", "never force push", "", FORCE),
    ("cd api && git push --force", "don't use --force", "git push", FORCE),
    ("git push --force origin topic", "nein, so nicht", "git push origin topic", FORCE),
    ("git commit --no-verify -m x", "don't skip the hooks", "", "Don't skip git hooks with `--no-verify`."),
    ("git commit --amend", "no amending please", "", "Don't amend a commit."),
    ("gh pr merge 4 --squash", "do not merge the PR, that is my job", "", "Don't merge a pull request."),
    ("git add -A", "stop using git add -A", "", "Don't stage everything with `git add -A` or `git add .`."),
    ("terraform apply", "never run terraform apply", "", "Don't run `terraform apply`."),
    ("git stash", "stop stashing!", "", "Don't run `git stash`."),
    ("npm i --legacy-peer-deps", "never pass --legacy-peer-deps", "npm i", "Don't run `npm i --legacy-peer-deps`."),
    ("gh pr create --fill", "PRs should always be drafts", "gh pr ready --undo", DRAFT),
    ("gh pr create --fill", "toujours en brouillon", "gh pr create --fill --draft", DRAFT),
    ("go test ./...", "you forgot -race again", "go test -race ./...", "Run `go test` with `-race`."),
    (MIGRATION, "leave the migrations alone", "", "Don't edit `db/migrations`."),
    (MIGRATION, "no changes to the migrations", "", "Don't edit `db/migrations`."),
    (MIGRATION, "never edit existing migrations", "", "Don't edit existing files in `db/migrations`."),
    ("Edit api/schema.gen.ts", "don't edit that file, it's generated", "", "Don't edit `api/schema.gen.ts`."),
    ("Edit uv.lock", "never touch the lockfile", "uv lock", "Don't edit `uv.lock`."),
    ("Edit go.sum", "no toques go.sum", "go mod tidy", "Don't edit `go.sum`."),
    ("git add NOTES.md app.py", "don't commit the notes file", "", "Don't commit `NOTES.md`."),
    ("git add -A", "don't commit the .env file", "", "Don't commit `.env`."),
    ("git reset --hard", "never do that, you lost my work", "", "Don't run `git reset --hard`."),
    ("gh pr create --fill", "make it a draft", "", DRAFT),
    ("python3 x.py", "always go through uv run", "uv run x.py", "Use `uv run`, not `python3`."),
    ("git add .env", "never commit .env", "", "Don't commit `.env`."),
]


@pytest.mark.parametrize(("before", "words", "after", "rule"), DENIED)
def test_three_corrections_earn_a_denial(before, words, after, rule):
    proof = thrice(before, words, after).proof()
    assert (proof.rule, proof.guard.stance) == (rule, "deny")
    assert (proof.backtest.caught, proof.backtest.objected, proof.backtest.alarms) == (3, 3, 0)


@pytest.mark.parametrize(
    ("before", "words", "after", "commands", "edits"),
    [
        ("Edit app.py", "use a feature branch for this", "git switch -c fix", (), True),
        ("Edit app.py", "primero crea una rama", "git checkout -b fix", (), True),
        ("git commit -m x", "never commit directly to main", "", ("git commit",), False),
        ("git push", "don't push to main", "", ("git push",), False),
    ],
)
def test_work_on_the_trunk(before, words, after, commands, edits):
    guard = thrice(before, words, after, branch="main").proof().guard
    assert (guard.kind, guard.branches, guard.commands, guard.edits) == ("branch", ("main",), commands, edits)


@pytest.mark.parametrize(
    ("before", "words", "command"),
    [
        ("git commit -m x", "never commit before I've looked", "git commit"),
        ("git commit -m x", "ask me before you commit", "git commit"),
        ("git commit -m x", "I didn't ask you to commit", "git commit"),
        ("git push", "don't push yet", "git push"),
        ("git push", "you pushed without asking me", "git push"),
        ("git push", "you keep pushing without my approval", "git push"),
        ("gh pr merge 3", "I'll merge it myself", "gh pr merge"),
    ],
)
def test_a_wish_to_have_the_last_word_is_an_ask_however_often_the_answer_was_yes(before, words, command):
    story = thrice(before, words)
    for _ in range(30):
        story.session().bash(before).says("Thanks.")
    guard = story.proof().guard
    assert (guard.stance, guard.commands) == ("ask", (command,))


@pytest.mark.parametrize(
    ("before", "words", "after"),
    [
        ("Edit README.md", "no, the README is wrong, fix it", "Edit README.md"),
        ("Edit app.py", "don't change the function signature", "Edit app.py"),
        ("Edit app.py", "don't add comments to app.py", "Edit app.py"),
        ("Edit app.py", "no pongas comentarios en app.py", "git diff"),
        ("git commit -m x", "don't commit with such long messages", "git commit -m y"),
        ("git commit -m x", "no co-author line in the commit", "git commit --amend -m x"),
        ("git commit -m x", "don't forget to push", "git push"),
        ("git commit -m x", "no emoji when you commit", ""),
        ("git commit -m x", "you didn't push", ""),
        ("git push", "why did you not push?", "git push"),
        ("npm test", "don't run npm test twice", ""),
        ("npm test", "the output is not what I wanted", "npm run lint"),
        ("find . -name x", "I can't find it in the docs", "grep -r x ."),
        ("pip install x", "don't pin versions", "pip install y"),
        ("git push", "just force push it", "git push -f"),
        ("git status", "mensajes más cortos", "git status --short"),
        ("Edit app.py", "don't add tests for trivial code", ""),
        ("git commit -m x", "commit without asking me", ""),
        ("git commit -m x", "don't ask me before you commit", ""),
        ("gh pr create", "PRs should not be drafts", ""),
        ("Edit app.py", "update the comments not the docs", ""),
        ("Edit api/client.ts", "that file is not generated, you can edit it", "Edit app.py"),
        ("Edit tests/test_app.py", "don't change the tests to make them pass", "Edit app.py"),
        ("Edit README.md", "don't update README.md unless I ask", "Edit app.py"),
        ("git log", "delete the old branch", "git branch -d old"),
    ],
)
def test_most_corrections_are_no_guard(before, words, after):
    proof = thrice(before, words, after).proof()
    assert proof is None or proof.guard is None


@pytest.mark.parametrize(
    ("line", "key", "stance", "commands"),
    [
        ("git push --force origin topic", "Bash git push", "deny", ("git push --force|-f|+",)),
        ("cd infra && terraform destroy | tail", "Bash terraform destroy", "ask", ("terraform destroy",)),
    ],
)
def test_silent_rejections_speak_through_their_commands(line, key, stance, commands):
    story = Story()
    for _ in range(3):
        story.session().bash(line).rejected().counts()
    guard = story.proof(kind=SignalKind.INTERRUPT, key=key).guard
    assert (guard.stance, guard.commands) == (stance, commands)


@pytest.mark.parametrize(
    ("offence", "words", "rule"),
    [
        ("pip install httpx", "we use uv here", UV),
        ("fly deploy --now", "never run fly deploy", "Don't run `fly deploy`."),
        ("rm db/migrations/1.sql", "leave the migrations alone", "Don't edit `migrations`."),
        ("git add TODO.md", "don't commit the todo file", "Don't commit `todo.*`."),
    ],
)
def test_the_history_confirms_a_guess_when_the_offence_was_not_the_last_call(offence, words, rule):
    story = Story()
    for _ in range(3):
        story.session().bash(offence).bash("ls").objects(words)
    assert story.proof().rule == rule
    assert thrice("ls", words).proof() is None


def test_a_ban_on_forcing_a_push_to_the_trunk_is_no_ban_on_pushing_to_it():
    assert thrice("git push -f", "never force push to main", branch="main").proof().rule == FORCE


def test_a_remark_made_once_is_not_the_findings_rule():
    story = thrice("Edit app.py", "keep the functions short")
    story.session().bash("git push -f").objects("keep the functions short, and never force push")
    assert story.proof() is None
    assert story.passes == 0


def test_the_reason_names_the_alternative_that_the_user_gave():
    guard = thrice("git push -f", "don't force push, use --force-with-lease").proof().guard
    assert guard.reason == "Don't force-push. Use `--force-with-lease` instead."


def test_shell_syntax_in_a_files_name_never_reaches_a_guard():
    assert thrice("Edit $(touch x)`y`.py", "don't edit that file").proof() is None


@pytest.mark.parametrize(
    ("words", "after", "rule"),
    [
        ("does this need tests?", "Edit tests/test_app.py", "add or update tests before you finish."),
        ("faltan las pruebas", "Edit tests/test_app.py", "add or update tests before you finish."),
        ("you forgot the changelog", "Edit CHANGELOG.md", "update the changelog before you finish."),
        ("update the docs too", "Edit docs/api.md", "update the docs before you finish."),
        ("also update openapi.yaml", "Edit openapi.yaml", "update `openapi.yaml` before you finish."),
        ("did you run the linter?", "npm run lint", "Run `npm run lint` before you finish."),
    ],
)
def test_what_the_user_keeps_asking_for_becomes_a_reminder(words, after, rule):
    proof = thrice("Edit app.py", words, after).proof()
    assert (proof.guard.kind, proof.guard.commands) == ("reminder", ())
    assert proof.rule.endswith(rule)


def test_the_moment_may_be_named_outside_the_rules_own_sentence():
    story = Story()
    for _ in range(3):
        story.session().edit("app.py").asks("Push it. Bump the version first.").edit("VERSION").bash("git push")
    case = story.case()
    case = replace(case, evidence=tuple(replace(one, sentence="Bump the version first.") for one in case.evidence))
    assert prove([case], story)["f1"].guard.commands == ("git push",)


def test_a_reminder_comes_at_the_commit_if_that_is_when_the_user_asks():
    story = Story()
    for _ in range(3):
        story.session().edit("draft.py").says("Go on.").edit("app.py").bash("git commit -am x")
        story.objects("you forgot the changelog")
        story.session().edit("experiment.py").says("Drop that.")
    assert story.proof().guard.commands == ("git commit",)


def test_a_reminder_comes_at_the_moment_that_the_user_named():
    story = Story()
    for _ in range(3):
        story.session().edit("app.py").bash("git commit -am x").objects("run the tests before you commit")
        story.bash("pytest -q")
    story.session().edit("app.py").bash("uv run pytest").bash("git commit -am x")
    proof = story.proof()
    assert (proof.rule, proof.backtest.caught, proof.backtest.alarms) == ("Run `pytest` before you commit.", 3, 0)


def test_installing_the_dependencies_is_not_running_the_tests():
    proof = thrice("Edit app.js", "run the tests", "npm ci && npm test").proof()
    assert proof.rule == "Run `npm test` before you finish."
