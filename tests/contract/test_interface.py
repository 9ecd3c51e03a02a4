"""A program written against a release keeps working in every later one."""

from importlib import import_module
from pathlib import Path

from tests.support import interface
from tests.support.reference import reference, walk

ROOT = Path(__file__).parents[2]


def test_nothing_that_was_released_has_disappeared():
    assert sorted(interface.released() - interface.current()) == []


def test_the_snapshot_has_all_that_is_new():
    assert sorted(interface.current() - interface.released()) == [], "run `python -m tests.support.interface`"


def test_the_json_that_commands_put_together_themselves(history, sminer):
    history.correct(3)
    sminer.start()
    [finding] = sminer.findings()
    adoption = {"findings", "applied", "files", "diffs", "patches", "warnings"}
    assert adoption <= sminer.json("finding", "accept", finding["id"]).keys()
    assert adoption <= sminer.json("finding", "undo", finding["id"]).keys()
    assert {"path", "settings"} <= sminer.json("config", "show").keys()
    assert {"labelled", "path"} <= sminer.json("label").keys()
    assert {"code", "message", "hint"} <= sminer.error("finding", "show", "zz", expect=4).keys()


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text() == reference(), "run `make reference`"


def test_every_help_has_an_example():
    assert [context.command_path for command, context in walk() if "Example:" not in command.help] == []


def test_a_client_tells_of_an_older_daemon(history, sminer, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sminerd\nsminerd.__version__ = '0.9.0'\n")
    sminer.start(env={"PYTHONPATH": f"{tmp_path}:{ROOT}"})
    assert "sminerctl service restart" in sminer.run("report").stderr


def test_the_records_that_callers_of_the_client_import_are_where_they_were():
    names = (ROOT / "testdata/released/imports.txt").read_text().split()
    assert "sminerd.model.requests.Query" in names
    missing = [name for name in names if not hasattr(import_module(name.rpartition(".")[0]), name.rpartition(".")[2])]
    assert missing == []
