"""Draws a finding's weekly rates on a terminal, split where its fix was adopted."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sminerctl import output
from sminerctl.render import weeks
from sminerctl.render.clean import counted, day, one_line, short_paths, wrapped
from sminerctl.render.ink import bar, columns, styled
from sminerd.model.findings import Status
from sminerd.model.trends import Outcome, Week
from sminerd.model.views import FindingView

_WEEKS = 26
_BAR = 36
_OUTCOMES = {Outcome.WORKED: "green", Outcome.NOT_WORKING: "red"}


def draw(one: FindingView) -> str:
    return "\n".join(_lines(one))


def _lines(one: FindingView) -> Iterator[str]:
    yield f"{styled(one.id, 'cyan')} {styled(one_line(one.title, columns() - 9), bold=True)}"
    shown = weeks.latest_with_work(one, _WEEKS)
    most = max((week.rate or 0 for week in shown), default=0)
    unit = "call" if one.record else "message"
    yield from _week_lines([week for week in shown if not week.after_adoption], most, unit, "yellow")
    if one.status is Status.ACCEPTED:
        dash = "─" if output.is_fancy() else "-"
        yield styled("  " + f" adopted {day(one.decided_at)} ".center(_BAR + 11, dash), "green")
    yield from _week_lines([week for week in shown if week.after_adoption], most, unit, "green")
    yield styled(_indented(one.trend.summary), _OUTCOMES.get(one.trend.verdict))
    if one.next_step:
        yield _indented(short_paths(one.next_step))


def _week_lines(shown: Sequence[Week], most: float, unit: str, colour: str) -> Iterator[str]:
    for is_idle, grouped in groupby(shown, weeks.is_idle):
        run = list(grouped)
        if is_idle:
            yield styled(f"  {run[0].start} {'':{_BAR}} no work for {counted(len(run), 'week')}", dim=True)
            continue
        for week in run:
            drawn = styled(bar(week.rate or 0, most, _BAR), colour)
            yield f"  {week.start} {drawn} {styled(f'{week.count} in {counted(week.activity, unit)}', dim=True)}"


def _indented(text: str) -> str:
    return wrapped(f"  {one_line(text)}", columns())
