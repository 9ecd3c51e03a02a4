from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from sminerctl.render import markdown, report
from sminerd.model.guards import Backtest, Guard
from sminerd.model.remedies import RemedyKind
from sminerd.model.views import AgentCoverage, Remedy
from tests.render import samples

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"`*_[]()<>|\\#-+=~!&:\n\r\t ", "```", "1.", "word", "<b>", "](x)", "---", "&lt;", "\x1b[1m", "    "]


def drawn(made):
    return markdown.draw(report.report(made))


def structure(text):
    """All that a Markdown reader makes of a report and a finding, but for their words and code spans."""
    made = samples.report_full_of(text)
    source = f"{drawn(made)}\n\n{markdown.draw(report.finding(made.findings[0]))}"
    tokens = (one for block in PARSER.parse(source) for one in (block, *(block.children or ())))
    return [token.type for token in tokens if token.type not in ("text", "code_inline")]


HARMLESS = structure("plain words")


@given(st.lists(st.sampled_from(PIECES), max_size=8).map(lambda pieces: "".join(pieces) + "x"))
@example(samples.HOSTILE)
@example("1.")
@example("---")
def test_no_text_changes_the_structure_of_a_report(text):
    assert structure(text) == HARMLESS


def test_a_quote_reads_as_it_was_typed():
    words = "Use <b>*a*</b> | [b](c), \\d+ and __init__ &amp; ~x~"
    paragraphs = (token.children for token in PARSER.parse(drawn(samples.report(samples.finding(words)))))
    assert sum(children[0].content == words for children in paragraphs if children) >= 2


def test_no_terminal_escape_gets_into_markdown():
    assert set(drawn(samples.report_full_of(samples.HOSTILE))).isdisjoint("\x1b\x07\x08\x9b\r\u202e\u2028")


def test_a_note_under_many_findings_is_said_once():
    notes = [("Gone.",), ("Gone.", "Too long."), ("Gone.",), (), ("Gone.",)]
    text = drawn(samples.report(*(samples.finding(notes=under) for under in notes)))
    assert text.count("Gone.") == 1
    assert "For 1–3, 5: Gone." in text
    assert text.index("### 2.") < text.index("Too long.") < text.index("### 3.")


def test_the_report_gives_one_false_alarm_and_the_finding_all():
    backtest = Backtest("It would have stopped 3.", ("npm one", "npm two", "npm three"))
    hook = Remedy(RemedyKind.HOOK, guard=Guard("command", "deny", "No.", ("npm",)), backtest=backtest)
    finding = samples.finding(remedy=hook)
    assert drawn(samples.report(finding)).count("False alarm") == 1
    assert markdown.draw(report.finding(finding)).count("False alarm") == 3


def test_the_same_words_are_quoted_once_with_their_dates():
    finding = samples.finding()
    quotes = tuple(replace(finding.quotes[0], timestamp=f"2025-01-0{day}T00:00:00Z") for day in (9, 2))
    text = drawn(samples.report(replace(finding, quotes=quotes)))
    assert text.count("> Use tabs") == 1
    assert "2025-01-09, 2025-01-02 in shop" in text


def test_the_next_command_sees_the_same_findings():
    made = samples.report(samples.finding())
    wider = replace(made, coverage=replace(made.coverage, window="all", min_count=2))
    assert "`sminerctl review`" in drawn(made)
    assert "`sminerctl review --since all --min-count 2`" in drawn(wider)


def test_the_home_folder_is_a_tilde_except_where_a_shell_would_not_take_it(home):
    finding = samples.finding(notes=(f"See {home}/CLAUDE.md, not /mnt{home}/CLAUDE.md.",))
    quotes = tuple(replace(finding.quotes[0], resume=f"cd {folder}") for folder in (f"{home}/a", f"'{home}/a b'"))
    text = markdown.draw(report.finding(replace(finding, quotes=quotes)))
    assert f"See `~/CLAUDE.md`, not `/mnt{home}/CLAUDE.md`." in text
    assert "`cd ~/a`" in text
    assert f"`cd '{home}/a b'`" in text


def test_quotes_name_their_agent_only_in_a_report_on_several():
    found = samples.finding()
    made = samples.report(replace(found, quotes=(replace(found.quotes[0], agent="codex"),)))
    for names, is_named in ((["codex"], False), (["codex", "gemini"], True)):
        seen = replace(made.coverage, agents=tuple(AgentCoverage(name, 3, "2025-01-01") for name in names))
        assert ("in shop (Codex)" in markdown.draw(report.report(replace(made, coverage=seen)))) == is_named
