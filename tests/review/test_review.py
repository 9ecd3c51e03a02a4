import json
import shutil
import subprocess

import pytest

from tests.render.screen import Terminal

FLOATS = "No, never use floats for money. Use integer cents."
PROMPT = "Apply this fix?"


@pytest.fixture
def ids(sminer, history):
    """Two findings that each want a line in the repository's CLAUDE.md: testify, then floats."""
    history.correct(4)
    history.correct(3, FLOATS)
    sminer.start()
    with sminer.client() as client:
        return [one.id for one in client.findings().findings]


@pytest.fixture
def hook(sminer, history):
    for package in ("zod", "vite", "marked"):
        history.session().bash(f"npm install {package}").says("No, use pnpm, not npm.").bash(f"pnpm add {package}")
    sminer.start()


def review(sminer, *answers, arguments=(), **options):
    done = sminer.run("review", *arguments, stdin="".join(f"{answer}\n" for answer in answers), **options)
    return done.stdout, " ".join(done.stderr.split())


def finding(sminer, name):
    with sminer.client() as client:
        return client.finding(name)


def editor(tmp_path, script):
    (tmp_path / "editor").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "editor").chmod(0o755)
    return {"EDITOR": str(tmp_path / "editor")}


def test_what_is_applied_is_what_was_shown(sminer, ids, repo):
    shown, _ = review(sminer, "y", "y")
    added = [line[1:] for line in shown.splitlines() if line.startswith("+") and not line.startswith("+++")]
    assert added == (repo / "CLAUDE.md").read_text().splitlines()
    assert "in shop, after Edit api_test.go" in shown
    assert [finding(sminer, name).status for name in ids] == ["accepted", "accepted"]
    assert shown.endswith("2 applied.\n")


@pytest.mark.parametrize("answers", [("n", "n"), ("q", "y"), (), ("x", "", "?", "v", "r", "q", "t", "", "n")])
def test_looking_skipping_and_quitting_change_nothing(sminer, ids, repo, answers):
    shown, _ = review(sminer, *answers)
    assert shown.endswith("2 left open.\n")
    assert [finding(sminer, name).status for name in ids] == ["open", "open"]
    assert [path.name for path in repo.iterdir()] == [".git"]


def test_a_patch_and_a_dismissal(sminer, ids, repo):
    shown, _ = review(sminer, "p", "d", "only in the old API", arguments=["--json"])
    assert json.loads(shown) == {"applied": [], "patched": ids[:1], "dismissed": ids[1:], "skipped": []}
    assert finding(sminer, ids[1]).reason == "only in the old API"
    assert not (repo / "CLAUDE.md").exists()
    subprocess.run(["git", "apply", *sminer.data.patches.iterdir()], cwd=repo, check=True)
    assert "testify" in (repo / "CLAUDE.md").read_text()


def test_the_users_wording_is_kept_though_they_skip(sminer, ids, history, repo, tmp_path):
    env = editor(tmp_path, f'cp "$1" {tmp_path}/draft; printf "Keep assertions\\nplain.\\n# a comment\\n" > "$1"')
    shown, _ = review(sminer, "e", "n", env=env)
    assert "testify" in (tmp_path / "draft").read_text().splitlines()[0]
    assert "+- Keep assertions plain." in shown
    history.correct(1)
    review(sminer, "y", arguments=ids[:1])
    assert "- Keep assertions plain.\n" in (repo / "CLAUDE.md").read_text()


@pytest.mark.parametrize("script", ["true", ': > "$1"', 'echo Other. > "$1"; exit 1', "printf '\\377' > \"$1\""])
def test_an_editor_that_fails_or_gives_nothing_leaves_the_wording(sminer, ids, tmp_path, script):
    before = finding(sminer, ids[0]).rule
    shown, said = review(sminer, "e", "n", env=editor(tmp_path, script))
    assert "stays as it was" in said
    assert "2/2" in shown
    assert finding(sminer, ids[0]).rule == before


def test_a_hook_is_shown_with_its_backtest_and_can_become_a_line(sminer, hook, repo):
    shown, _ = review(sminer, "r", "l", "y")
    assert shown.index("+++ b/.claude/settings.local.json") < shown.index("Backtest: ") < shown.index("+++ b/CLAUDE.md")
    assert "pnpm" in (repo / "CLAUDE.md").read_text()
    assert not (repo / ".claude").exists()


def test_a_remedy_that_cannot_be_had_is_refused_and_the_first_stays_on_offer(sminer, ids, repo):
    _, said = review(sminer, "r", "h", "y", arguments=ids[1:])
    assert "can't have the remedy hook" in said
    assert "cents" in (repo / "CLAUDE.md").read_text()


def test_a_target_by_its_path_after_two_mistakes(sminer, ids, repo):
    _, said = review(sminer, "t", "7", "t", "main.go", "t", "CLAUDE.local.md", "y", cwd=repo)
    assert "no file number 7" in said
    assert "isn't a Markdown file" in said
    assert sorted(path.name for path in repo.iterdir()) == [".git", "CLAUDE.local.md"]


def test_a_repository_that_is_gone_gets_another_target_and_the_walk_goes_on(sminer, ids, repo, home):
    shutil.rmtree(repo)
    shown, said = review(sminer, "y", "n", "t", "1", "y")
    assert "no longer exists" in said
    assert "1 ~/.claude/CLAUDE.md" in said
    assert shown.endswith("1 applied, 1 left open.\n")
    assert "cents" in (home / ".claude/CLAUDE.md").read_text()
    assert not repo.exists()


def test_a_draft_comes_last_and_asks_for_its_wording(sminer, history, repo):
    history.correct(5, "No, the modal flickers again, same problem with the modal as before.")
    history.correct(3, FLOATS)
    history.correct(1, "No, always use UK English.")
    shown, said = review(sminer, "n", "n", "y", "w", "", "w", "Open a modal without animation.", "y")
    assert shown.index("cents") < shown.index("UK English") < shown.index("flickers")
    assert "sminerctl distill" in said
    assert shown.endswith("1 applied, 2 left open.\n")
    assert (repo / "CLAUDE.md").read_text() == "- Open a modal without animation.\n"


def test_a_draft_can_be_applied_from_a_script_with_a_warning(sminer, history, repo):
    history.correct(3, "No, the modal flickers again, same problem with the modal as before.")
    [draft] = sminer.findings()
    assert "is a draft" in sminer.run("finding", "accept", draft["id"], "--apply").stderr
    assert "modal" in (repo / "CLAUDE.md").read_text()


def test_a_wording_with_a_secret_is_asked_for_again(sminer, ids, repo):
    _, said = review(sminer, "w", "Log in with DB_PASSWORD=" + "h7Gq2LmZx9Pw", "w", "Log in with $DB_PASSWORD.", "y")
    assert "looks like a secret" in said
    assert (repo / "CLAUDE.md").read_text() == "- Log in with $DB_PASSWORD.\n"


def test_the_scope_key_says_what_each_covers_and_moves_the_line(sminer, ids, repo):
    _, said = review(sminer, "s", "m", "y", "s", "m", "s", "t", "y")
    assert "for everyone once you commit them" in said
    assert "testify" in (repo / "CLAUDE.local.md").read_text()
    assert "cents" in (repo / "CLAUDE.md").read_text()


@pytest.mark.parametrize(("keys", "is_kept"), [("y", True), ("cy", False), ("ccy", True)])
def test_a_line_that_may_conflict_is_replaced_only_on_request(sminer, ids, repo, keys, is_kept):
    (repo / "CLAUDE.md").write_text("- Always use floats for money.\n")
    _, said = review(sminer, *keys, arguments=ids[1:])
    text = (repo / "CLAUDE.md").read_text()
    assert "Press c" in said
    assert ("Always use floats" in text, "cents" in text) == (is_kept, True)


def test_a_named_finding_must_exist_and_be_open(sminer, ids):
    sminer.run("finding", "dismiss", ids[0])
    assert "reopen" in sminer.error("review", ids[0], expect=5)["hint"]
    assert sminer.error("review", "zzzz", expect=4)["code"] == "not_found"


def test_with_nothing_to_review_it_says_so(sminer, history):
    shown, said = review(sminer)
    assert (shown, said.endswith("No open findings. `sminerctl report` says why.")) == ("", True)
    history.correct(days_ago=200)
    assert "`--since all`" in review(sminer)[1]


def test_on_a_terminal_one_key_is_enough(sminer, ids, repo):
    screen = Terminal(sminer, "review").expect(PROMPT).types("y").expect(PROMPT).types("d")
    screen.expect("Why?").types("not any more\n").ends()
    assert "\x1b[32m+- " in screen.raw
    assert "testify" in (repo / "CLAUDE.md").read_text()
    assert finding(sminer, ids[1]).reason == "not any more"


@pytest.mark.parametrize(("last", "code"), [("\x03", 130), ("\x04", 0)])
def test_a_paste_or_a_key_typed_ahead_applies_nothing(sminer, ids, repo, last, code):
    screen = Terminal(sminer, "review").types("y").expect(PROMPT).types("yes please").expect(PROMPT)
    screen.types(last).ends(code)
    assert not (repo / "CLAUDE.md").exists()


@pytest.mark.parametrize("key", "yp")
def test_a_file_that_changes_under_the_prompt_is_shown_again(sminer, ids, repo, key):
    screen = Terminal(sminer, "review", ids[0]).expect(PROMPT)
    (repo / "CLAUDE.md").write_text("- Be brief.\n")
    screen.types(key).expect("no longer the one that you saw").expect("Be brief.").expect(PROMPT)
    assert (repo / "CLAUDE.md").read_text() == "- Be brief.\n"
    assert finding(sminer, ids[0]).status == "open"
    screen.types(key).ends()
    assert finding(sminer, ids[0]).status == "accepted"


def test_the_guard_script_is_folded_until_it_is_asked_for(sminer, hook):
    screen = Terminal(sminer, "review").expect("v shows them").expect(PROMPT)
    assert "+def " not in screen.text
    screen.types("v").expect("claude --resume").expect("+def ").expect(PROMPT).types("q").ends()
