import re

from sminerctl.render import html, markdown, report
from sminerd.model.signals import SignalKind
from tests.render import samples

STUMBLE = SignalKind.STUMBLE
MADE = samples.report(
    samples.finding("Use tabs"),
    samples.finding("No <b>`python`</b>", name="1c2d3e4f", kind=STUMBLE, count=8, sessions=4),
    accepted=(samples.adopted("A long sleep", kind=STUMBLE, count=16, sessions=12),),
)


def test_the_table_has_each_stumbles_cost_and_says_which_has_stopped():
    page = markdown.draw(report.report(MADE))
    section = page.partition("## Stumbles")[2].partition("##")[0]
    assert "8 failed calls in 4 sessions" in page
    assert "a cost of 24 failed calls" in section
    assert re.findall(r"(\d+) \| (\d+) \| (\w+)", section) == [("16", "12", "stopped"), ("8", "4", "ready")]


def test_the_chart_is_drawn_to_one_scale_and_its_text_stays_text():
    section = html.draw(MADE).partition('<section id="stumbles">')[2].partition("</section>")[0]
    assert re.findall(r'<rect[^>]* width="([\d.]+)%', section) == ["100.0", "75.0", "50.0", "25.0"]
    assert "&lt;b&gt;" in section
    assert "<b>" not in section


def test_a_report_without_stumbles_has_no_such_section():
    made = samples.report(samples.finding())
    assert "Stumbles" not in markdown.draw(report.report(made)) + html.draw(made)
