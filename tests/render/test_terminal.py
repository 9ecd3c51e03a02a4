import re
import subprocess
import sys

import pytest

from sminerctl import output
from sminerctl.render import lists, report, terminal, trend
from sminerctl.render.clean import one_line, width, wrapped
from sminerctl.render.document import Paragraph
from tests.render import samples
from tests.render.screen import OWN_ESCAPES, Terminal

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u202e]")
LOUD = "\x1b[41m\x1b[2J\x1b]0;title\x07\x9b1m\u202e"
WORDS = (
    f"No, never use {LOUD}[bold]testify[/bold] | :smile: here, we write table-driven tests with 漢字 in their names."
)


@pytest.fixture
def finding(sminer, history):
    history.correct(words=WORDS)
    history.session().calls("Bash", command=f"rm {LOUD}").blocked(f"No {LOUD}.", f"a{LOUD}.sh").raw({"type": LOUD})
    sminer.start()
    return sminer.findings()[0]["id"]


def commands(finding):
    shown = [["finding", verb, finding] for verb in ("show", "trend")]
    return [["report"], ["finding", "list"], ["signal", "list"], *shown, ["finding", "accept", finding, "--preview"]]


def assert_harmless(screen):
    assert "\x1b[41m" not in screen.raw
    assert not CONTROLS.search(OWN_ESCAPES.sub("", screen.raw))


def test_on_a_terminal_every_view_is_coloured_harmless_and_fits(sminer, finding):
    for command in commands(finding):
        screen = Terminal(sminer, *command).ends()
        assert_harmless(screen)
        assert "\x1b[0m" in screen.raw
        assert "[bold]testify[/bold]" in screen.text, command
        copied = ("claude --resume", "+", "In ")  # commands and patches are left for the terminal to wrap
        assert all(width(line) <= 80 for line in screen.text.splitlines() if not any(map(line.__contains__, copied)))


def test_every_view_is_plain_when_piped_or_under_no_color(sminer, finding):
    for command in commands(finding):
        piped, plain = sminer.run(*command).stdout, Terminal(sminer, *command, env={"NO_COLOR": "1"}).ends().raw
        assert "testify" in piped
        assert "testify" in plain
        assert not CONTROLS.search(piped + plain)
        assert set(piped + plain).isdisjoint("━▁▂▃▄▅▆▇")


def test_a_terminal_without_utf_8_still_gets_its_report(sminer, finding):
    assert "testify" in Terminal(sminer, "report", env={"PYTHONIOENCODING": "latin-1"}).ends().text


def test_watch_and_review_are_harmless(sminer, history, finding):
    assert_harmless(Terminal(sminer, "review").expect("Apply this fix?").types("q").ends())
    watch = Terminal(sminer, "watch").expect("watching")
    history.correct(1, WORDS)
    assert_harmless(watch.expect("testify").types("\x03").ends(130))


@pytest.mark.parametrize("columns", [40, 80])
def test_a_report_full_of_hostile_text_fits(capsys, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    terminal.draw(report.report(samples.report_full_of(samples.HOSTILE)))
    text = capsys.readouterr().out
    assert not CONTROLS.search(text)
    assert max(map(width, text.splitlines())) == columns
    assert "loud[/]" in text
    assert ":smile:" in text


def test_a_proposal_keeps_its_cells_whole_and_a_command_its_line(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    finding = samples.finding("Run the linter and the type checker before every commit", condition="before a commit")
    terminal.draw(report.report(samples.report(finding)))
    proposals = capsys.readouterr().out.partition("Proposals")[2]
    assert (
        "0a1b2c3d  Run the linter and the type checker before every commit\n"
        "ADD       shop/CLAUDE.md\n"
        "          before a commit\n"
        "          “Run the linter and the type checker before every commit”\n"
    ) in proposals
    assert "sminerctl finding accept 0a1b2c3d --apply" in proposals


def test_a_long_label_leaves_its_text_the_whole_width(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    terminal.draw([Paragraph("The hook ran for nine minutes in all.", "shop/.claude/settings.json:62:")])
    assert capsys.readouterr().out == "shop/.claude/settings.json:62: The hook\nran for nine minutes in all.\n"


def test_a_note_is_broken_between_words_under_its_indent_and_never_in_a_command():
    note = "Read:\n\n  - one 漢字漢字 three four\nRun `sminerctl finding undo 3f2a` now"
    assert wrapped(note, 20) == "Read:\n\n  - one 漢字漢字\n    three four\nRun\n`sminerctl finding undo 3f2a`\nnow"


def test_a_list_has_score_bars_and_sparklines_that_end_with_the_work(monkeypatch):
    monkeypatch.setattr(output, "is_fancy", lambda _=None: True)
    listed = [
        samples.finding(score=30, counts=(6, 0, 3, None, None)),
        samples.finding(score=10, counts=(1, *[None] * 3)),
    ]
    assert OWN_ESCAPES.sub("", lists.findings(listed)).splitlines()[1:] == [
        "0a1b2c3d    30 ━━━━━━     3 ·····▇·▄ Use tabs",
        "0a1b2c3d    10 ━━         3 ······▃· Use tabs",
    ]


def test_a_sparkline_reaches_back_to_the_oldest_finding(monkeypatch):
    monkeypatch.setattr(output, "is_fancy", lambda _=None: True)
    drawn = lists.findings([samples.finding(counts=(1, 2, *[0] * 21, 1))])
    assert "24 WEEKS" in drawn
    assert "▇······▃" in drawn


def test_a_trend_is_split_at_adoption_and_folds_weeks_without_work():
    lines = [" ".join(line.split()) for line in trend.draw(samples.adopted()).splitlines()]
    assert lines[2] == f"2025-01-13 {'#' * 36} 3 in 10 messages"
    assert "adopted 2025-01-20" in lines[3]
    assert lines[4] == "2025-01-20 0 in 10 messages"
    assert trend.draw(samples.finding(counts=(1, None, None, None, 1))).count("no work for 3 weeks") == 1


def test_a_trend_reaches_back_past_a_long_break():
    drawn = trend.draw(samples.finding(counts=(3, *[None] * 40, 1)))
    assert "3 in 10 messages" in drawn
    assert "no work for 40 weeks" in drawn


def test_a_continued_line_loses_its_backslash():
    assert one_line("run it\\\n- then C:\\tmp") == "run it - then C:\\tmp"


def test_lists_load_neither_rich_nor_jinja():
    code = "import sys, sminerctl.commands.finding; print({'rich', 'jinja2'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
