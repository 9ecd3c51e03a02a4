"""Lists and charts for the terminal. They fit 80 columns, and are plain when piped. rich would double their time."""

import shutil
from collections.abc import Iterator, Sequence

import click

from sminerctl import output
from sminerctl.render import wording
from sminerctl.render.clean import counted, day, one_line, printable, short_path
from sminerd.model.findings import Status
from sminerd.model.remedies import Plan
from sminerd.model.trends import Outcome, Week
from sminerd.model.views import FindingView, SignalView

_SPARKS = "▁▂▃▄▅▆▇█"
_SPARK_WEEKS = 8
_SCORE_BAR = 6
_CHART_WEEKS = 26
_CHART_BAR = 36
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_OUTCOMES = {Outcome.WORKED: "green", Outcome.NOT_WORKING: "red"}


def _columns() -> int:
    return max(shutil.get_terminal_size().columns, 60)


def _styled(text: str, colour: str | None = None, *, dim: bool = False, bold: bool = False) -> str:
    return click.style(text, fg=colour, dim=dim or None, bold=bold or None) if output.is_fancy() else text


def _bar(value: float, most: float, size: int) -> str:
    filled = max(round(size * value / most), 1) if value and most else 0
    return (("█" if output.is_fancy() else "#") * filled).ljust(size)


def _sparkline(weeks: Sequence[Week]) -> str:
    counts = [week.count for week in weeks[-_SPARK_WEEKS:]]
    most = max(counts, default=0)
    marks = (_SPARKS[-(-count * (len(_SPARKS) - 1) // most)] if count else "·" for count in counts)
    return "".join(marks).rjust(_SPARK_WEEKS)


def findings(listed: Sequence[FindingView]) -> str:
    fancy, top = output.is_fancy(), max(one.score for one in listed)
    heading = f"{'ID':8} {'SCORE':>5} " + (f"{'':{_SCORE_BAR}} {'WEEKS':{_SPARK_WEEKS}} " if fancy else "")
    heading += f"{'COUNT':>5} " + ("" if fancy else f"{'LAST':10} ")
    lines = [_styled(heading + "RULE", dim=True)]
    for one in listed:
        mark = (
            "ignored" if one.ignored else one.status if one.status is not Status.OPEN else "quiet" if one.quiet else ""
        )
        title = one_line(f"[{mark}] {one.title}" if mark else one.title, _columns() - len(heading))
        drawn = f"{_styled(_bar(one.score, top, _SCORE_BAR), 'yellow')} {_styled(_sparkline(one.trend.weeks), 'blue')} "
        middle = f"{drawn}{one.count:5} " if fancy else f"{one.count:5} {day(one.last_seen):10} "
        lines.append(f"{_styled(one.id, 'cyan')} {one.score:5} {middle}{_styled(title, dim=bool(mark))}")
    return "\n".join(lines)


def signal(one: SignalView) -> str:
    start = f"{day(one.timestamp):10} {one.kind:20} {one.finding or ('confirmed' if one.confirmed else '-'):9} "
    return _styled(start, dim=True) + one_line(one.excerpt, _columns() - len(start))


def signals(listed: Sequence[SignalView]) -> str:
    return "\n".join([_styled(f"{'DATE':10} {'KIND':20} {'FINDING':9} EXCERPT", dim=True), *map(signal, listed)])


def crossed(one: FindingView) -> str:
    start = f"finding {one.id} ({counted(one.count, 'time')}): "
    return _styled(start + one_line(one.title, _columns() - len(start)), "yellow", bold=True)


def trend(one: FindingView) -> str:
    return "\n".join(_trend_lines(one))


def _trend_lines(one: FindingView) -> Iterator[str]:
    yield f"{_styled(one.id, 'cyan')} {_styled(one_line(one.title, _columns() - 9), bold=True)}"
    weeks = one.trend.weeks[-_CHART_WEEKS:]
    most = max((week.rate or 0 for week in weeks), default=0)
    unit = "calls" if one.record else "messages"
    line = _styled(f"  {f' adopted {day(one.decided_at)} ':-^{_CHART_BAR + 11}}", "green")
    adopted = one.status is not Status.ACCEPTED
    for week in weeks:
        if week.after_adoption and not adopted:
            adopted = True
            yield line
        figures = f"{week.count} in {week.activity:,} {unit}" if week.activity or week.count else "no work"
        bar = _styled(_bar(week.rate or 0, most, _CHART_BAR), "green" if week.after_adoption else "yellow")
        yield f"  {week.start} {bar} {_styled(figures, dim=True)}"
    if not adopted:
        yield line
    for text, colour in ((one.trend.summary, _OUTCOMES.get(one.trend.verdict)), (one.next_step, None)):
        if text:
            yield _styled(click.wrap_text(one_line(text), _columns(), "  ", "  "), colour)


def diff(plan: Plan) -> str:
    """A plan's patches, each under the folder that its paths start from."""
    lines = []
    for patch in plan.patches:
        lines.append(_styled(f"In {one_line(short_path(patch.root))}:", bold=True))
        for line in printable(patch.text.decode(errors="replace")).splitlines():
            is_header = line.startswith(("diff --git", "--- ", "+++ ", "new file", "deleted file"))
            lines.append(_styled(line, None if is_header else _DIFF_COLOURS.get(line[:1]), dim=is_header))
    return "\n".join(lines)


def decided(one: FindingView, verb: str) -> str:
    start = f"{verb} {one.id}: "
    return start + one_line(one.title or wording.kind_name(one.kind), _columns() - len(start))
