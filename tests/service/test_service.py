"""The service commands, against stand-in managers that run the real daemon."""

import json
import os
import subprocess

import pytest

from sminerctl.service import lifecycle
from tests.support.product import until

both = pytest.mark.parametrize("manager", ["systemd", "launchd"])


def install(sminer, manager="systemd", *arguments, **options):
    return sminer.json("service", "install", "--manager", manager, *arguments, **options)


@both
def test_from_install_to_uninstall(sminer, history, manager):
    history.correct()
    file = lifecycle.MANAGERS[manager].file

    said = sminer.run("service", "install", "--manager", manager).stdout
    first = sminer.status()
    assert "1 finding in 3 sessions" in said
    assert "testify" in said
    assert (first.temporary, first.new_findings) == (False, 1)
    assert install(sminer, manager)["pid"] == sminer.json("service", "start")["pid"] == first.pid
    assert "is following" in sminer.run("service", "logs").stdout

    assert sminer.json("service", "restart")["pid"] == sminer.status().pid != first.pid
    sminer.run("service", "stop")
    assert not sminer.status().running
    assert sminer.json("service", "start")["pid"] == sminer.status().pid

    assert sminer.json("service", "uninstall") == {
        "installed": False,
        "removed": str(file),
        "data": str(sminer.data.root),
    }
    assert not file.exists()
    assert not sminer.status().running
    assert sminer.data.database.exists()
    assert "~/.local/share/sminer" in sminer.run("service", "uninstall").stdout


def test_systemd_learns_of_the_unit_before_it_is_enabled_and_started(sminer, managers):
    install(sminer)
    assert [call for call in managers.calls() if not any(word in call for word in ("show", "active", "reset"))] == [
        "systemctl --user daemon-reload",
        "systemctl --user enable sminerd.service",
        "systemctl --user restart sminerd.service",
    ]


def test_the_service_sees_the_folders_and_settings_of_the_shell(sminer, tmp_path, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / f"100% $my '{name}'"))
    install(sminer, "systemd", "--min-count", "7", env={"SMINER_WINDOW": "2w"})
    with sminer.client() as client:
        covered = client.report().coverage
    assert (covered.roots, covered.min_count, covered.window) == (
        (f"{os.environ['CLAUDE_CONFIG_DIR']}/projects",),
        7,
        "2w",
    )


def test_a_changed_unit_is_kept_and_the_service_restarted(sminer):
    first = install(sminer)
    unit = lifecycle.MANAGERS["systemd"].file
    unit.write_text(edited := unit.read_text() + "# mine\n")
    assert install(sminer)["pid"] != first["pid"]
    assert (sminer.data.backups / unit.name).read_text() == edited


def test_a_setting_that_a_new_install_drops_is_named(sminer):
    install(sminer, "systemd", "--offline")
    assert "SMINER_OFFLINE" in sminer.run("service", "install", "--manager", "systemd").stderr


def test_it_takes_over_from_a_temporary_daemon(sminer, history):
    watch = sminer.watch()
    assert sminer.status().temporary
    assert install(sminer)["pid"] == sminer.status().pid
    assert not sminer.status().temporary
    assert watch.process.poll() is None


def test_a_daemon_that_the_user_started_is_left_alone(sminer):
    daemon = sminer.start()
    for command in ("install", "restart", "stop"):
        assert f"kill {daemon.pid}" in sminer.error("service", command, expect=5)["hint"]
    assert lifecycle.installed() is None
    assert daemon.poll() is None


@both
def test_with_no_manager_it_says_how_to_run_the_daemon(sminer, managers, home, manager):
    managers.go_away()
    error = sminer.error("service", "install", "--manager", manager, expect=5)
    assert "Failed to connect to bus" in error["message"]
    assert "sminerd` in a terminal" in error["hint"]
    assert list(home.iterdir()) == []


def test_with_no_manager_program_it_says_so(sminer, tmp_path):
    error = sminer.error("service", "install", "--manager", "systemd", expect=5, env={"PATH": str(tmp_path / "none")})
    assert "systemctl is not installed" in error["message"]


def test_uninstall_needs_no_manager(sminer, managers):
    install(sminer)
    sminer.run("service", "stop")
    managers.go_away()
    sminer.run("service", "uninstall")
    assert lifecycle.installed() is None


@both
def test_print_only_prints(sminer, managers, home, manager):
    printed = sminer.run("service", "install", "--print", "--manager", manager).stdout
    assert "sminerd" in printed
    assert install(sminer, manager, "--print")["content"] == printed
    assert managers.calls() == list(home.iterdir()) == []


def test_a_bad_setting_neither_installs_nor_ends_a_running_service(sminer):
    sminer.configure("min_cont = 2")
    assert "min_count" in sminer.error("service", "install", expect=2)["hint"]
    assert lifecycle.installed() is None
    sminer.configure("")
    pid = install(sminer)["pid"]
    sminer.configure("min_cont = 2")
    sminer.error("service", "restart", expect=2)
    assert sminer.status().pid == pid


def test_a_daemon_that_cannot_start_is_quoted(sminer, tmp_path):
    sminer.configure(f'judge.weights = "{tmp_path}/lost.bin"')
    assert "lost.bin" in sminer.error("service", "install", "--manager", "systemd", expect=1)["message"]


def test_start_needs_an_installed_service(sminer):
    assert "service install" in sminer.error("service", "start", expect=5)["hint"]


def test_logs_without_a_service_are_those_of_temporary_daemons(sminer, managers):
    assert "empty" in sminer.run("service", "logs").stderr
    sminer.data.create()
    sminer.data.log.write_bytes(b"one\ntwo \x1b[2J\xff\nthree\n")
    assert sminer.json("service", "logs", "-n", 2) == {"lines": ["two \ufffd", "three"]}
    assert managers.calls() == []


def test_logs_need_no_persistent_journal(sminer, history, managers):
    managers.keep_no_journal()
    (history.root / "noise.jsonl").write_text("not JSON\n")
    install(sminer)
    said = sminer.run("service", "logs").stdout
    assert "is following" in said
    assert "noise.jsonl: not a transcript" in said


def test_logs_can_be_followed(sminer):
    sminer.data.create()
    sminer.data.log.write_text("one\n")
    follower = sminer.spawn("sminerctl", "service", "logs", "-f", "--json", stdout=subprocess.PIPE, process_group=0)
    try:
        assert json.loads(follower.stdout.readline()) == {"line": "one"}
        with sminer.data.log.open("a") as log:
            log.write("two\n")
        assert json.loads(follower.stdout.readline()) == {"line": "two"}
    finally:
        os.killpg(follower.pid, 15)
    until(lambda: follower.poll() is not None)
