import pytest

from sminerd import config
from sminerd.model.errors import UsageError
from sminerd.paths import config_file
from tests.support.product import until


def test_a_flag_beats_the_environment_which_beats_the_file(sminer):
    sminer.configure("window = '1w'\nmin_count = 5\nretention = '30d'\n")
    env = {"SMINER_WINDOW": "2w", "SMINER_MIN_COUNT": "4"}
    settings = sminer.json("--since", "3w", "config", "show", env=env)["settings"]
    assert [settings[key] for key in ("window", "min_count", "retention", "offline")] == [
        {"value": "3w", "source": "--since"},
        {"value": 4, "source": "SMINER_MIN_COUNT"},
        {"value": "30d", "source": str(config_file())},
        {"value": False, "source": "default"},
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(sminer, home, encoding):
    sminer.configure("")
    text = "# 設定\r\n\r\nMin-Count = 4\r\nwindow = '2W'\r\nroots = '~/журналы'\r\n[Classifier]\r\nScope = 'ALL'\r\n"
    config_file().write_bytes(text.encode(encoding))
    settings = config.load()
    assert (settings.min_count, settings.roots, settings.classifier.scope) == (4, (f"{home}/журналы",), "all")


@pytest.mark.parametrize(
    ("toml", "cause", "cure"),
    [
        ("windwo = '2w'", "'windwo'", "Did you mean 'window'?"),
        ("[classifier]\nmodle = 'x'", "'classifier.modle'", "Did you mean 'classifier.model'?"),
        ("window = 'soon'", "'soon' is not a length of time", "12h"),
        ("min_count = 0", "min_count", "default is 3"),
        ("window = ", "line 1", "Mend"),
        ("redact.patterns = ['(']", "pattern 1", "Mend"),
    ],
)
def test_a_bad_setting_names_its_cause_and_cure(sminer, toml, cause, cure):
    sminer.configure(toml + "\n")
    with pytest.raises(UsageError) as raised:
        config.load()
    assert cause in raised.value.message
    assert cure in raised.value.hint


def test_bad_usage_and_bad_settings_exit_2(sminer, tmp_path):
    assert sminer.error("report", "--since", "soon", expect=2)["code"] == "usage"
    assert sminer.error("report", "--nonsense", expect=2)["hint"]
    assert sminer.error("--offline", "config", "path", expect=2)["message"].endswith("--offline.")
    assert "weights" in str(sminer.error("report", expect=2, env={"SMINER_JUDGE_WEIGHTS": str(tmp_path / "no")}))
    sminer.configure("window = 3")
    assert sminer.spawn("sminerd").wait() == 2


def test_a_running_daemon_follows_the_file_and_keeps_good_settings(history, home, sminer, tmp_path):
    sminer.start()
    sminer.configure(f"roots = ['{tmp_path}']\n")
    until(lambda: sminer.status().roots == (str(tmp_path),))
    sminer.configure("roots = 3\n")
    status = sminer.status()
    assert status.roots == (str(tmp_path),)
    assert "old settings" in sminer.run("status").stdout


@pytest.mark.parametrize(
    "command", [["status"], ["config", "show"], ["config", "path"], ["--help"], ["finding", "--help"]]
)
def test_these_start_no_daemon(sminer, command):
    assert sminer.run(*command).stdout
    assert not sminer.data.root.exists()


def test_a_variable_that_cannot_reach_the_daemon_is_named(history, sminer):
    sminer.start(env={"SMINER_RETENTION": "1w"})
    told = sminer.run("ingest", env={"SMINER_RETENTION": "1w", "SMINER_EXCLUDE_REPOS": "shop", "SMINER_WINDOW": "1d"})
    assert [line.split()[0] for line in told.stderr.splitlines()] == ["SMINER_EXCLUDE_REPOS"]


def test_no_temporary_daemon_takes_over_a_watch_from_sminerd(history, sminer, tmp_path):
    history.correct(1)
    sminer.start("--root", tmp_path / "other")
    watch = sminer.watch()
    sminer.stop()
    assert watch.process.wait() == 1
    assert b"testify" not in sminer.stored_bytes()
