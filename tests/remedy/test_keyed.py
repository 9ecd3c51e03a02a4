import pytest
from msgspec.structs import replace

from sminerd.model.remedies import RemedyKind
from sminerd.model.signals import SignalKind

BLOCK, LOOP = SignalKind.HOOK_BLOCK, SignalKind.FAILURE_LOOP
LINES = [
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
        'When you edit a file, avoid what a hook keeps objecting to: "Looks like an API key".',
    ),
    (
        (BLOCK, "PostToolUse:Edit", "`just lint` failed for a.py. Fix it.", "Edit /shop/a.py"),
        "When you edit a file, keep `just lint` passing: a hook checks it.",
    ),
    (
        (SignalKind.MANUAL_FIXUP, "Makefile", "/shop/Makefile", ""),
        "When you edit `Makefile`, change only what the task needs, and match the style of what is there.",
    ),
    ((BLOCK, "Stop done.sh", "Run the type checker.", ""), "Before you finish, run the type checker."),
    (
        (LOOP, "pytest", "No module named shop", "Bash pytest -q 2>&1 | tail -5", "Bash uv run pytest -q"),
        "Run `uv run pytest -q` instead of `pytest -q`, which keeps failing.",
    ),
    ((LOOP, "rg", "bash: rg: command not found", "Bash rg x"), "Don't run `rg`: it isn't installed."),
    (
        (LOOP, "make", "Error 2", "Bash make"),
        "When `make` fails, read the error and remove its cause before running it again.",
    ),
    (
        (SignalKind.MANUAL_FIXUP, "*.go", "C:\\shop\\cart.go", ""),
        "When writing `*.go` files, follow the conventions of `cart.go`.",
    ),
    ((SignalKind.INTERRUPT, "Bash rm -rf", "", "Bash rm -rf build"), "Ask before you run `rm -rf`."),
]


@pytest.mark.parametrize(("event", "line"), LINES)
def test_a_finding_without_words_gets_a_line(world, event, line):
    kind, key, *rest = event
    case = replace(world.happens(kind, key, world.repo(), *rest), chosen=RemedyKind.CLAUDE_MD)
    world.accept(proposal := world.proposal(case))
    assert proposal.edits[0].line == f"- {line}"
    assert "CLAUDE.md:1" in world.proposal(case).ignored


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
