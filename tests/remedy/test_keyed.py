import pytest
from msgspec.structs import replace

from sminerd.model.actions import NO_ACTION
from sminerd.model.remedies import RemedyKind
from sminerd.model.signals import SignalKind

BLOCK, LOOP = SignalKind.HOOK_BLOCK, SignalKind.FAILURE_LOOP
READY = [
    (
        (LOOP, "pytest", "No module named shop", "Bash pytest -q 2>&1 | tail -5", "Bash uv run pytest -q"),
        "Run `uv run pytest -q` instead of `pytest -q`, which keeps failing.",
    ),
]
DRAFTS = [
    (
        (BLOCK, "PreToolUse:Edit locks.sh", "🚫 BLOCKED: never edit lock files by hand", "Edit /shop/uv.lock"),
        "Never edit lock files by hand.",
    ),
    (
        (BLOCK, "PreToolUse:Bash", "Hook PreToolUse:Bash denied this tool", "Bash terraform apply"),
        "Don't run `terraform apply`: a hook blocks it.",
    ),
    (
        (BLOCK, "PreToolUse:Write scan.py", "Looks like an API key", "Write /shop/a.py"),
        'Do not set off the hook that says "Looks like an API key".',
    ),
    (
        (BLOCK, "PostToolUse:Edit", "`just lint` failed for a.py. Fix it.", "Edit /shop/a.py"),
        "Keep `just lint` passing: a hook checks it.",
    ),
    ((BLOCK, "Stop done.sh", "Commit and push your work.", ""), "Before you finish, commit and push your work."),
    ((SignalKind.MANUAL_FIXUP, "Makefile", "/shop/Makefile", ""), "Keep the changes made by hand to `Makefile`."),
    ((SignalKind.MANUAL_FIXUP, "*.go", "C:\\shop\\cart.go", ""), "Keep the changes made by hand to `*.go` files."),
    ((LOOP, "rg", "bash: rg: command not found", "Bash rg x"), "Don't run `rg`: it isn't installed."),
    ((LOOP, "make", "Error 2", "Bash make"), "Don't retry `make` unchanged."),
    (
        (LOOP, "go", "go: not found", "Bash go vet", "Bash /opt/go/bin/go vet /tmp/a"),
        "Run `/opt/go/bin/go vet /tmp/a` instead of `go vet`, which keeps failing.",
    ),
    ((SignalKind.INTERRUPT, "Bash rm -rf", "", "Bash rm -rf build"), "Ask before you run `rm -rf`."),
]


@pytest.mark.parametrize(("event", "line"), READY + DRAFTS)
def test_a_line_is_ready_only_if_the_history_says_what_to_do(world, event, line):
    kind, key, *rest = event
    case = replace(world.happens(kind, key, world.repo(), *rest), chosen=RemedyKind.CLAUDE_MD)
    world.accept(proposal := world.proposal(case))
    assert (proposal.edits[0].line, proposal.ready) == (f"- {line}", (event, line) in READY)
    assert "CLAUDE.md:1" in world.proposal(case).ignored


def test_a_command_that_worked_in_one_session_only_is_a_draft(world):
    case = world.happens(LOOP, "pytest", world.repo(), "No module", "Bash pytest", "Bash uv run pytest")
    first, *others = case.evidence
    case = replace(case, evidence=(first, *(replace(one, next_action=NO_ACTION) for one in others)))
    assert not world.proposal(case).ready


@pytest.mark.parametrize(
    ("failing", "worked", "ready"),
    [
        ("python a.py", "python3 a.py", True),
        ("pytest", "cd api && pytest", True),
        ("git push", "git push --force", False),
        ("git commit -m wip", "git commit --no-verify -m wip", False),
        ("git commit -m wip", "HUSKY=0 git commit -m wip", False),
        ("make deploy", "sudo make deploy", False),
        ("go test ./...", "go test ./cart", False),
        ("pytest", "pytest || true", False),
    ],
)
def test_a_command_that_may_only_have_got_round_the_failure_is_a_draft(world, failing, worked, ready):
    case = world.happens(LOOP, failing.split()[0], world.repo(), "Error 1", f"Bash {failing}", f"Bash {worked}")
    assert world.proposal(replace(case, chosen=RemedyKind.CLAUDE_MD)).ready is ready


def test_a_stop_hook_that_speaks_again_and_again_prompts_by_design(world):
    case = world.happens(BLOCK, "Stop go-on.sh", world.repo(), "Continue with the next task.", "")
    assert "by design" in world.proposal(replace(case, evidence=case.evidence * 3)).ignored


def test_lines_from_one_template_do_not_cover_each_other(world):
    repo = world.repo()
    world.accept(world.proposal(world.happens(LOOP, "make", repo, "Error 2", "Bash make")))
    proposal = world.proposal(world.happens(LOOP, "cargo test", repo, "Error 2", "Bash cargo test"))
    assert (proposal.ignored, proposal.action) == ("", "add")


@pytest.mark.parametrize(
    "event",
    [
        (BLOCK, "UserPromptSubmit", "Prompts must name a ticket", ""),
        (BLOCK, "Stop", "No stderr output", ""),
        (SignalKind.INTERRUPT, "Read", "", "Read /shop/a.py"),
    ],
)
def test_with_nothing_useful_to_say_nothing_is_proposed(world, event):
    kind, key, *rest = event
    proposal = world.proposal(world.happens(kind, key, world.repo(), *rest))
    assert (proposal.kind, proposal.edits) == (RemedyKind.NONE, ())
    assert proposal.ignored
