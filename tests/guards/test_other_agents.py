"""Guards in Codex, Gemini CLI and OpenCode: what is registered is run, with the events that those clients send."""

import json
import shutil
import subprocess

import pytest

from sminerctl.apply import apply
from sminerctl.doctor import guards, stored
from sminerctl.doctor.check import Facts
from sminerd.adopt.plan import plan
from sminerd.adopt.undo import revert
from sminerd.adopt.whereabouts import is_in_place
from sminerd.guards.install import installation
from sminerd.model.guards import Guard
from sminerd.model.remedies import Audience, Proposal, RegisterHook, RemedyKind
from tests.guards.project import Project
from tests.remedy.test_agents import ALL, setup_of
from tests.remedy.world import snapshot, write

NPM = Guard("replacement", "deny", "Use pnpm.", commands=("npm",))
LOCKFILE = Guard("path", "deny", "Leave go.sum alone.", edits=True, paths=("go.sum",))
PATCH = "*** Begin Patch\n*** Update File: app.py\n@@\n-a\n+b\n*** Delete File: {}\n*** End Patch"


@pytest.fixture
def repo(tmp_path):
    return Project(tmp_path).root


def install(repo, agents, guard=NPM, scope=None, name="f1", everywhere=False):
    made = installation(name, guard, setup_of(repo, agents), "" if everywhere else str(repo), scope)
    proposal = Proposal(RemedyKind.HOOK, guard.reason, edits=made.edits)
    planned = plan({name: proposal})
    apply(planned.changes, repo.parent / "backups")
    return proposal, planned.receipts[name]


def run(proposal, folder, tool, **given):
    """What the last registered command prints."""
    entry = [edit.entry for edit in proposal.edits if isinstance(edit, RegisterHook)][-1]
    assert tool in entry["matcher"].split("|")
    event = json.dumps({"cwd": str(folder), "tool_name": tool, "tool_input": given})
    command = entry["hooks"][0]["command"]
    done = subprocess.run(
        ["/bin/sh", "-c", command], input=event, cwd=folder, capture_output=True, text=True, check=True
    )
    return done.stdout


@pytest.mark.parametrize("scope", list(Audience))
def test_codex_is_stopped_by_any_file_of_a_patch_and_not_by_a_missing_script(repo, scope):
    proposal, _ = install(repo, "codex", LOCKFILE, scope)
    below = repo / "sub dir"
    answer = json.loads(run(proposal, below, "apply_patch", command=PATCH.format("../go.sum")))
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert not run(proposal, below, "apply_patch", command=PATCH.format("main.go"))
    next(repo.rglob("guard.py")).unlink()
    assert not run(proposal, below, "apply_patch", command=PATCH.format("../go.sum"))


@pytest.mark.parametrize(("agent", "tool"), [("codex", "Bash"), ("gemini", "run_shell_command")])
@pytest.mark.parametrize("everywhere", [False, True])
def test_an_entry_in_the_user_s_own_file_speaks_only_where_it_is_meant_to(repo, agent, tool, everywhere):
    proposal, _ = install(repo, agent, everywhere=everywhere)
    (elsewhere := repo.with_name("other")).mkdir()
    assert '"deny"' in run(proposal, repo, tool, command="npm install")
    assert not run(proposal, repo, tool, command="pnpm install")
    assert bool(run(proposal, elsewhere, tool, command="npm install")) == everywhere


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_plugin_throws_only_on_a_denial(repo):
    proposal, _ = install(repo, "opencode", scope=Audience.TEAM)
    write(repo, {".opencode/package.json": '{"type": "module"}'})
    program = """const hooks = await (await import(process.argv[1])).default.server({ directory: process.cwd() })
        await hooks["tool.execute.before"]({ tool: "bash" }, { args: { command: process.argv[2] } })
            .catch((error) => console.log(error.message))"""

    def told(command):
        words = ["node", "--input-type=module", "-e", program, proposal.edits[-1].path, command]
        return subprocess.run(words, cwd=repo, capture_output=True, text=True, check=True).stdout

    assert (told("npm install"), told("pnpm install")) == ("Use pnpm. [sminer guard f1]\n", "")
    next(repo.rglob("guard.py")).unlink()
    assert told("npm install") == ""


@pytest.mark.parametrize("agents", [ALL, "opencode"])
@pytest.mark.parametrize("scope", list(Audience))
def test_an_undo_takes_all_of_it_out(repo, home, agents, scope):
    before = snapshot(repo), snapshot(home)
    receipts = [install(repo, agents, scope=scope, name=name)[1] for name in ("f1", "f2")]
    assert len(list(repo.rglob("guard.py"))) == 1
    for receipt in reversed(receipts):
        assert is_in_place([receipt])
        apply(revert([receipt]).changes, repo.parent / "backups")
        assert not is_in_place([receipt])
    assert (snapshot(repo), snapshot(home)) == before


def test_accepting_a_guard_says_that_codex_will_ask_and_leaves_the_trust_to_the_user(repo):
    made = installation("f1", NPM, setup_of(repo, "codex"), str(repo))
    planned = plan({"f1": Proposal(RemedyKind.HOOK, NPM.reason, edits=made.edits)})
    assert planned.warnings[0].startswith("Codex will ask you to trust the hook")
    assert not any(change.path.endswith("config.toml") for change in planned.changes)


def test_codex_s_entries_keep_their_places_or_the_user_is_told(repo, home):
    own = {"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}
    write(home, {".codex/hooks.json": json.dumps({"hooks": {"PreToolUse": [own]}})})
    first, second = (install(repo, "codex", name=name)[1] for name in ("f1", "f2"))
    assert json.loads((home / ".codex/hooks.json").read_text())["hooks"]["PreToolUse"][0] == own
    assert not revert([second]).warnings
    assert "it will ask again" in revert([first]).warnings[0]


@pytest.fixture
def doctor(monkeypatch, repo):
    def examine(proposal):
        monkeypatch.setattr(stored, "accepted_guards", lambda data: {"f1": proposal})
        monkeypatch.setattr(stored, "repositories", lambda data: [])
        return " ".join(result.message for result in guards.installed(Facts(*[None] * len(Facts.__struct_fields__))))

    return examine


@pytest.mark.parametrize("guard", [NPM, LOCKFILE])
@pytest.mark.parametrize("scope", list(Audience))
def test_doctor_tries_every_agent_s_entry_and_knows_of_codex_s_trust(repo, home, doctor, guard, scope):
    proposal, _ = install(repo, ALL, guard, scope)
    assert doctor(proposal) == "Guard f1 works, but Codex skips it until you trust it."
    hooks = (repo if scope is Audience.TEAM else home) / ".codex/hooks.json"
    write(home, {".codex/config.toml": f'[hooks.state."{hooks}:pre_tool_use:0:0"]\ntrusted_hash = "sha256:0"\n'})
    assert doctor(proposal).startswith("1 guard tried")
    hooks.write_text(hooks.read_text().replace("--agent=codex", "--agent=other"))
    assert "Guard f1 in Codex is silent on" in doctor(proposal)
    hooks.unlink()
    assert "Guard f1 never runs in Codex" in doctor(proposal)


@pytest.mark.parametrize("agent", ["gemini", "opencode"])
@pytest.mark.parametrize("everywhere", [False, True])
def test_doctor_needs_no_claude_code(repo, home, doctor, agent, everywhere):
    write(home, {".claude/settings.json": '{"disableAllHooks": true}'})
    assert doctor(install(repo, agent, everywhere=everywhere)[0]).endswith("and passed another.")
