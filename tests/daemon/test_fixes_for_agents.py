"""From two agents' sessions to one fix that serves both."""

from tests.support.rollouts import Rollout


def test_a_guard_is_installed_for_both_agents_and_undone_for_both(sminer, history, home, repo):
    for _ in range(2):
        history.session().bash("npm install").says("No, use pnpm, never npm.").bash("pnpm install")
        Rollout(home, repo).says("Install it.").runs("npm install").says("No, use pnpm, never npm.").runs(
            "pnpm install"
        )
    (finding,) = (one for one in sminer.findings() if "pnpm" in one["title"])
    accepted = sminer.run("finding", "accept", finding["id"], "--apply")
    assert "Codex will ask you to trust the hook" in " ".join((accepted.stdout + accepted.stderr).split())
    entries = [repo / ".claude/settings.local.json", home / ".codex/hooks.json"]
    assert all(finding["id"] in path.read_text() for path in entries)
    sminer.run("finding", "undo", finding["id"])
    assert not any(path.exists() for path in entries)
