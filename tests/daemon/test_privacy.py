import shutil
import stat
import subprocess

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
    sminer.run("finding", "dismiss", finding["id"])
    sminer.configure("exclude_repos = ['shop']\n")
    assert sminer.findings("--status", "all") == []
    sminer.run("finding", "show", finding["id"], expect=4)
    assert (sminer.findings(), sminer.signals(), sminer.json("feedback", "export")["sessions"]) == ([], [], [])
    sminer.configure("")
    assert [one["id"] for one in sminer.findings("--status", "dismissed")] == [finding["id"]]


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


def test_forget_takes_the_context_out_of_a_session_that_moved_and_bans_old_worktrees(history, repo, sminer, tmp_path):
    client, worktree = git_repository(tmp_path / "client"), tmp_path / "tree"
    subprocess.run(["git", "worktree", "add", "-q", worktree], cwd=client, check=True)
    session = history.session()
    session.cwd = str(client)
    session.bash("cat zebrafish").cwd = str(repo)
    session.says("No, don't read that.")
    resumed = history.session(worktree)
    sminer.run("analyze")
    shutil.rmtree(worktree)
    sminer.run("forget", "--repo", client)
    assert_no_trace(sminer, "zebrafish")
    resumed.says("More about zebrafish.")
    assert sminer.json("ingest")["turns"] == 2
    assert_no_trace(sminer, "zebrafish")


def test_forget_never_reaches_further_than_it_was_asked(history, home, repo, sminer):
    history.correct(3)
    history.correct(1, cwd=git_repository(home / "blog"))
    history.correct(1, PRIVATE, cwd=home)
    sminer.start()
    assert len(sminer.signals()) == 5
    sminer.run("forget", "--repo", "", cwd=repo, expect=2)
    assert str(repo) in sminer.error("forget", "--repo", repo.parent, expect=2)["message"]
    assert "Nothing was stored" in sminer.run("forget", "--repo", repo / "typo").stdout
    sminer.run("forget", "--repo", home)
    history.correct(1, PRIVATE, cwd=home)
    assert [signal["excerpt"] for signal in sminer.signals()] == [
        "No, don't use testify. We use table-driven tests."
    ] * 4


def test_an_excluded_session_stays_excluded_in_a_scratch_folder(history, sminer, tmp_path):
    sminer.configure("exclude_repos = ['shop']\n")
    session = history.session(opening="").raw({"type": "queue-operation", "operation": "enqueue", "content": PRIVATE})
    sminer.run("ingest")
    assert_no_trace(sminer, "zebrafish")
    session.says(PRIVATE).cwd = str(tmp_path)
    sminer.run("ingest")
    session.bash("ls").says(PRIVATE)
    assert sminer.json("ingest")["turns"] == 0


def test_a_later_exclusion_also_hides_a_call_that_was_another_messages_context(history, repo, sminer, tmp_path):
    session = history.session(git_repository(tmp_path / "client")).bash("deploy quokka")
    session.cwd = str(repo)
    session.says("No, never deploy on Fridays.")
    assert "quokka" in sminer.run("classifier", "preview").stdout
    sminer.configure("exclude_repos = ['client']\nclassifier.scope = 'all'\n")
    preview = sminer.run("classifier", "preview").stdout
    assert ("Fridays" in preview, "quokka" in preview) == (True, False)


def test_a_plain_folder_stays_forgotten_with_the_home_that_is_under_git(history, home, sminer):
    (home / ".git").mkdir()
    (home / "notes").mkdir()
    history.session(home)
    sminer.signals()
    sminer.run("forget", "--repo", home)
    history.correct(3, cwd=home / "notes")
    assert sminer.signals() == []
