"""Lists, charts and single lines for the terminal. They fit 80 columns, and are plain when piped."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from sminerctl import output
from sminerctl.render import drafts, weeks, wording
from sminerctl.render.clean import counted, day, one_line, short_paths
from sminerctl.render.ink import columns, styled, wrapped
from sminerd.model.findings import Status
from sminerd.model.trends import Outcome, Week
from sminerd.model.views import FindingView, SignalView

_SPARKS = "▁▂▃▄▅▆▇"  # a full block would touch the line above
_SPARK_CELLS = 8
_SPARK_WEEKS = 96
_SCORE_BAR = 6
_CHART_WEEKS = 26
_CHART_BAR = 36
_OUTCOMES = {Outcome.WORKED: "green", Outcome.NOT_WORKING: "red"}


def _bar(value: float, most: float, size: int) -> str:
    filled = max(round(size * value / most), 1) if value and most else 0
    return (("━" if output.is_fancy() else "#") * filled).ljust(size)


def _sparklines(listed: Sequence[FindingView]) -> tuple[list[str], int]:
    """One for each finding, and the weeks that they all span. A cell takes as many weeks as the oldest one needs."""
    idle = weeks.idle_since(listed)
    series = [[week.count for week in weeks.latest(one, _SPARK_WEEKS, idle)] for one in listed]
    step = max(math.ceil(max(map(len, series)) / _SPARK_CELLS), 1)
    padded = ([0] * (step * _SPARK_CELLS - len(counts)) + counts for counts in series)
    cells = ([sum(counts[at : at + step]) for at in range(0, len(counts), step)] for counts in padded)
    return [_sparkline(counts) for counts in cells], step * _SPARK_CELLS


def _sparkline(counts: Sequence[int]) -> str:
    most = max(weeks.LEAST_PEAK, *counts)
    return "".join(_SPARKS[count * (len(_SPARKS) - 1) // most] if count else "·" for count in counts)


def _mark(one: FindingView) -> str:
    if one.status is not Status.OPEN:
        return one.status
    if one.ignored:
        return "ignored"
    return ", ".join(mark for mark, applies in (("draft", drafts.is_draft(one)), ("quiet", one.quiet)) if applies)


def findings(listed: Sequence[FindingView]) -> str:
    fancy, top = output.is_fancy(), max(one.score for one in listed)
    sparks, span = _sparklines(listed)
    heading = f"{'ID':8} {'SCORE':>5} "
    heading += f"{'':{_SCORE_BAR}} COUNT {f'{span} WEEKS':{_SPARK_CELLS}} " if fancy else f"COUNT {'LAST':10} "
    lines = [styled(heading + "RULE", dim=True)]
    for one, spark in zip(listed, sparks, strict=True):
        mark = _mark(one)
        title = one_line(f"[{mark}] {one.title}" if mark else one.title, columns() - len(heading))
        if fancy:
            middle = f"{styled(_bar(one.score, top, _SCORE_BAR), 'yellow')} {one.count:5} {styled(spark, 'blue')}"
        else:
            middle = f"{one.count:5} {day(one.last_seen):10}"
        lines.append(f"{styled(one.id, 'cyan')} {one.score:5} {middle} {styled(title, dim=bool(mark))}")
    return "\n".join(lines)


def signal(one: SignalView) -> str:
    start, finding = f"{day(one.timestamp):10} {one.kind:20} ", f"{one.finding or '-':8} "
    excerpt = one_line(one.excerpt, columns() - len(start + finding))
    counts = bool(one.finding) or one.confirmed
    return styled(start, dim=True) + styled(finding, "cyan" if one.finding else None) + styled(excerpt, dim=not counts)


def signals(listed: Sequence[SignalView]) -> str:
    return "\n".join([styled(f"{'DATE':10} {'KIND':20} {'FINDING':8} EXCERPT", dim=True), *map(signal, listed)])


def crossed(one: FindingView) -> str:
    start = f"finding {one.id} ({counted(one.count, 'time')}): "
    return styled(start + one_line(one.title, columns() - len(start)), "yellow", bold=True)


def trend(one: FindingView) -> str:
    return "\n".join(_trend_lines(one))


def _trend_lines(one: FindingView) -> Iterator[str]:
    yield f"{styled(one.id, 'cyan')} {styled(one_line(one.title, columns() - 9), bold=True)}"
    shown = weeks.latest(one, _CHART_WEEKS)
    most = max((week.rate or 0 for week in shown), default=0)
    unit = "call" if one.record else "message"
    yield from _week_lines([week for week in shown if not week.after_adoption], most, unit, "yellow")
    if one.status is Status.ACCEPTED:
        dash = "─" if output.is_fancy() else "-"
        yield styled("  " + f" adopted {day(one.decided_at)} ".center(_CHART_BAR + 11, dash), "green")
    yield from _week_lines([week for week in shown if week.after_adoption], most, unit, "green")
    yield styled(wrapped(one.trend.summary, "  "), _OUTCOMES.get(one.trend.verdict))
    if one.next_step:
        yield wrapped(short_paths(one.next_step), "  ")


def _week_lines(shown: Sequence[Week], most: float, unit: str, colour: str) -> Iterator[str]:
    for is_idle, grouped in groupby(shown, weeks.is_idle):
        run = list(grouped)
        if is_idle:
            yield styled(f"  {run[0].start} {'':{_CHART_BAR}} no work for {counted(len(run), 'week')}", dim=True)
            continue
        for week in run:
            bar = styled(_bar(week.rate or 0, most, _CHART_BAR), colour)
            yield f"  {week.start} {bar} {styled(f'{week.count} in {counted(week.activity, unit)}', dim=True)}"


def decided(one: FindingView, verb: str) -> str:
    title = one_line(one.title or wording.kind_name(one.kind), columns() - len(f"{verb} {one.id}: "))
    return f"{styled(verb, 'green', bold=True)} {one.id}: {title}"


def legend(keys: Mapping[str, str]) -> str:
    """What each key does, for stderr."""
    return "  ".join(f"{styled(key, 'yellow', bold=True, stream=sys.stderr)} {word}" for key, word in keys.items())


def warning(message: str) -> str:
    """For stderr."""
    return styled(wrapped(message), "red", stream=sys.stderr)
