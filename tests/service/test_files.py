"""The unit and the agent."""

import json
import os
import plistlib
import subprocess

import pytest

from sminerctl.service import launch
from sminerctl.service.launch import Launch
from sminerctl.service.launchd import LABEL, Launchd
from sminerctl.service.systemd import Systemd
from sminerd.model.errors import UsageError
from sminerd.paths import DataDir
from tests.service.standins import needs, program

FOLDERS = ["plain", "two words 100%h", "$HOME ${x}", 'it\'s "q" \\ <&> é']


def write(manager, wanted):
    manager.file.parent.mkdir(parents=True, exist_ok=True)
    manager.file.write_text(manager.render(wanted))


def verify(unit, tmp_path):
    needs("systemd-analyze")
    (tmp_path / "run").mkdir(exist_ok=True)
    command = ["systemd-analyze", "--user", "verify", "--recursive-errors=no", "--man=no", "--generators=no", unit]
    environment = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path / "run")}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("folder", FOLDERS)
def test_systemd_accepts_the_unit(tmp_path, folder):
    program(tmp_path / folder, "sminerd", "")
    write(Systemd(), Launch((str(tmp_path / folder / "sminerd"),), {"XDG_DATA_HOME": f"/{folder}"}))
    done = verify(Systemd().file, tmp_path)
    assert done.returncode == 0, done.stderr
    assert "sminerd.service" not in done.stderr


def test_that_check_catches_a_misspelt_key(tmp_path):
    write(Systemd(), launch.from_here({}))
    Systemd().file.write_text(Systemd().file.read_text().replace("RestartSec", "RestartSecs"))
    assert verify(Systemd().file, tmp_path).returncode


def test_systemd_expands_percent_everywhere_and_dollar_only_in_a_command():
    unit = Systemd().render(Launch(("/a $b/100%/sminerd",), {"XDG_DATA_HOME": "/$c %d"}))
    assert 'ExecStart=/usr/bin/env "/a $$b/100%%/sminerd"\nEnvironment="XDG_DATA_HOME=/$c %%d"\n' in unit


@pytest.mark.parametrize("manager", [Systemd(), Launchd()], ids=lambda manager: manager.name)
@pytest.mark.parametrize("folder", FOLDERS)
def test_a_file_reads_back_as_it_was_written(manager, folder):
    write(manager, Launch((f"/{folder}/sminerd",), {"XDG_DATA_HOME": f"/{folder}"}))
    assert manager.read().command[0] == f"/{folder}/sminerd"
    assert manager.read().environment["XDG_DATA_HOME"] == f"/{folder}"


def test_the_agent_is_restarted_only_after_a_failure():
    agent = plistlib.loads(Launchd().render(Launch(("/opt/python", "-m", "sminerd.main"), {})).encode())
    assert agent["Label"] == LABEL
    assert agent["ProgramArguments"] == ["/opt/python", "-m", "sminerd.main", "--launchd"]
    assert agent["KeepAlive"] == {"SuccessfulExit": False}
    assert "/usr/bin" in agent["EnvironmentVariables"]["PATH"].split(":")


def test_only_places_and_settings_are_recorded(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    given = {"ANTHROPIC_API_KEY": "dummy", "XDG_DATA_HOME": "relative", "SMINER_OFFLINE": "yes", "SMINER_KEY": "dummy"}
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    assert launch.from_here({"roots": ("here",)}).environment == {
        "SMINER_ROOTS": f'["{tmp_path}/here"]',
        "SMINER_OFFLINE": "true",
    }


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SMINER_REDACT_PATTERNS", "hunter2"),
        ("SMINER_EMBEDDINGS_URL", "http://me:hunter2@127.0.0.1:9"),
        ("CLAUDE_CONFIG_DIR", "/a\nExecStart=/bin/false"),
    ],
)
def test_what_a_file_must_not_hold_is_refused(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UsageError) as refusal:
        launch.from_here({})
    assert "hunter2" not in refusal.value.message + refusal.value.hint


def test_the_service_keeps_the_proxy_and_its_file_holds_no_password(monkeypatch):
    network = {"HTTPS_PROXY": "http://proxy.example:3128", "no_proxy": "localhost", "SSL_CERT_FILE": "/etc/ca.pem"}
    for name, value in (network | {"ALL_PROXY": "socks5://me:pw@proxy.example"}).items():
        monkeypatch.setenv(name, value)
    assert launch.from_here({}).environment == network
    launch.keep_private_proxies()
    assert json.loads(DataDir().proxies.read_text()) == {"ALL_PROXY": "socks5://me:pw@proxy.example"}
    assert DataDir().proxies.stat().st_mode & 0o077 == 0
