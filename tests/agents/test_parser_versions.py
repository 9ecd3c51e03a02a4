"""Raising a parser's version reads again the transcripts that still exist."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# The next parser keeps a command's output where this one keeps none, and knows "Beep." for a machine's words.
NEXT_PARSER = """
from sminerd.agents import errors
from sminerd.agents.claude_code import agent, typed
from sminerd.ingest import tail

agent.ClaudeCode.parser_version += 1
tail.SLICE_LINES = 3
errors.first_line = " / ".join
words = typed.persons_words
typed.persons_words = lambda text: "" if text.startswith("Beep") else words(text)
"""


@pytest.fixture
def upgraded(tmp_path):
    (tmp_path / "next").mkdir()
    (tmp_path / "next/sitecustomize.py").write_text(NEXT_PARSER)
    return {"PYTHONPATH": f"{tmp_path / 'next'}:{ROOT}"}


def excerpts(sminer, kind, **options):
    return [one["excerpt"] for one in sminer.json("signal", "list", **options)["signals"] if one["kind"] == kind]


def test_nothing_is_doubled_and_decisions_stay(history, sminer, upgraded):
    history.correct(3)
    [finding] = sminer.findings()
    sminer.run("finding", "dismiss", finding["id"], "--reason", "old code")
    signals, turns = sminer.signals(), sminer.json("ingest")["turns"]

    assert sminer.json("signal", "list", env=upgraded)["signals"] == signals
    assert sminer.json("ingest", env=upgraded)["turns"] == turns
    [kept] = sminer.json("finding", "list", "--status", "all", env=upgraded)["findings"]
    assert (kept["id"], kept["status"], kept["reason"], kept["count"]) == (finding["id"], "dismissed", "old code", 3)


def test_turns_become_what_the_new_parser_makes_of_them(history, sminer, upgraded):
    session = history.session().fails("make", "error: one\ntwo").fails("make", "error: one\ntwo")
    session.edit("a.go").says("Beep. No, don't use testify.").raw(b"not JSON\n")
    assert excerpts(sminer, "failure_loop") == ["make failed: error: one"]
    assert len(excerpts(sminer, "correction")) == 1

    assert excerpts(sminer, "failure_loop", env=upgraded) == ["make failed: error: one / two"]
    totals = sminer.json("ingest", env=upgraded)
    assert (totals["signals"], totals["parser"]["malformed"]) == (1, 1)


def test_a_moved_transcript_is_read_again_too(history, sminer, upgraded):
    session = history.session().fails("make", "error: one\ntwo").fails("make", "error: one\ntwo")
    sminer.run("ingest")
    (history.root / "moved").mkdir()
    session.path.rename(history.root / "moved" / session.path.name)
    sminer.run("ingest")
    assert excerpts(sminer, "failure_loop", env=upgraded) == ["make failed: error: one / two"]


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_text("")], ids=["deleted", "emptied"])
def test_evidence_whose_transcript_is_lost_stays(history, sminer, upgraded, lose):
    sessions = history.correct(3)
    signals = sminer.signals()
    lose(sessions[0].path)
    assert sminer.json("signal", "list", env=upgraded)["signals"] == signals
