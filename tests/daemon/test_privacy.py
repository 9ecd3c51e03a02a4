import stat

from tests.support.product import git_repository

TOKEN = "ghp_" + "Zq7Xw2Lp9Kd4Vn6Rt8Yb3Hc5Jm1Fg0SaUeIo"
PRIVATE = "No, never use zebrafish fixtures. We always use quokka builders."


def assert_no_trace(sminer, *words):
    stored = sminer.stored_bytes() + (sminer.log.read_bytes() if sminer.log.exists() else b"")
    assert [word for word in words if word.encode() in stored] == []


def test_no_secret_and_no_output_is_stored_or_shown(history, sminer):
    sminer.configure("[redact]\npatterns = ['ACME-\\d+']\n")
    for _ in range(3):
        session = history.session().bash(f"curl -H 'X-Key: {TOKEN}'", output="zebrafish").write("a.py", "quokka")
        session.fails("deploy", f"bad token {TOKEN}").fails("deploy", f"bad token {TOKEN}").replies(f"I used {TOKEN}.")
        session.says(f"No, never hard-code {TOKEN} for ACME-42. Always use the vault.").replies(f"Removed {TOKEN}.")
        session.raw({"type": TOKEN}).raw({"type": "queue-operation", "operation": "enqueue", "content": TOKEN})
    shown = sminer.run("report").stdout + sminer.run("signal", "list", "--json").stdout
    assert "vault" in shown
    assert "Zq7X" not in shown
    assert_no_trace(sminer, "Zq7X", "ACME-42", "zebrafish", "quokka")


def test_the_data_is_the_users_alone(history, sminer):
    sminer.start()
    sminer.run("ingest")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (sminer.data.root, *sminer.data.root.iterdir())}
    assert (modes["sminer"], modes["sminer.db"], modes["sminerd.sock"]) == (0o700, 0o600, 0o600)


def test_an_excluded_repository_is_never_stored_until_it_is_let_in(history, sminer, tmp_path):
    client = git_repository(tmp_path / "clients" / "wombat")
    sminer.configure(f"exclude_repos = ['{client.parent}']\n")
    history.correct(3)
    for session in history.correct(3, PRIVATE, cwd=client):
        session.replies("The quokka builders are in.")
    sminer.start()
    assert len(sminer.findings()) == 1
    assert_no_trace(sminer, "zebrafish", "quokka", "wombat")
    sminer.configure("")
    assert len(sminer.findings()) == 2


def test_a_later_exclusion_hides_what_was_stored(history, repo, sminer):
    history.correct(3)
    [finding] = sminer.findings()
    sminer.configure("exclude_repos = ['shop']\n")
    assert (sminer.findings(), sminer.signals(), sminer.json("feedback", "export")["sessions"]) == ([], [], [])
    sminer.configure("")
    assert [one["id"] for one in sminer.findings()] == [finding["id"]]


def test_forget_erases_everything_and_for_good(history, sminer, tmp_path):
    client = git_repository(tmp_path / "wombat")
    (client / "CLAUDE.md").write_text("# Numbat\n")
    history.correct(3)
    sessions = history.correct(3, PRIVATE, cwd=client)
    sminer.start()
    private = next(one["id"] for one in sminer.findings() if one["repos"] == [str(client)])
    sminer.run("label", stdin="y\n" * 6)
    sminer.run("finding", "accept", private)
    sminer.run("finding", "accept", private, "--apply")
    sminer.stop()
    assert b"zebrafish" in (sminer.data.backups / "sminer.db").read_bytes()

    sminer.start()
    assert sminer.json("forget", "--repo", client)["findings"] == 1
    assert_no_trace(sminer, "zebrafish", "quokka", "wombat", "Numbat")
    sessions[0].edit("b.go").says(PRIVATE)
    history.correct(3, PRIVATE, cwd=client)
    assert [one["count"] for one in sminer.findings("--status", "all", "--since", "all")] == [3]
    assert_no_trace(sminer, "zebrafish", "quokka", "wombat")
    assert len(sminer.data.labels.read_text().splitlines()) == 3
    assert "quokka" in (client / "CLAUDE.md").read_text()
