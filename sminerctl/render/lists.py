"""Lists and single lines for the terminal. They fit 80 columns, and are plain when piped."""

import math
from collections.abc import Sequence

from sminerctl import output
from sminerctl.render import drafts, weeks, wording
from sminerctl.render.clean import counted, day, one_line
from sminerctl.render.ink import bar, columns, styled
from sminerd.model.findings import Status
from sminerd.model.views import FindingView, SignalView

_SPARKS = "▁▂▃▄▅▆▇"  # a full block would touch the line above
_SPARK_CELLS = 8
_SPARK_WEEKS = 96
_SCORE_BAR = 6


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
            middle = f"{styled(bar(one.score, top, _SCORE_BAR), 'yellow')} {one.count:5} {styled(spark, 'blue')}"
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


def decided(one: FindingView, verb: str) -> str:
    title = one_line(one.title or wording.kind_name(one.kind), columns() - len(f"{verb} {one.id}: "))
    return f"{styled(verb, 'green', bold=True)} {one.id}: {title}"
