"""What the stumbles of a report have cost, as a table and as the rows of a chart."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from sminerctl.render import drafts
from sminerctl.render.clean import counted, one_line
from sminerctl.render.document import Block, Heading, Paragraph, Table
from sminerctl.render.figures import percent
from sminerd.model.findings import Status
from sminerd.model.signals import SignalKind
from sminerd.model.trends import Outcome
from sminerd.model.views import FindingView, Report

_LISTED = 10
_SINCE_ADOPTION = {Outcome.WORKED: "stopped", Outcome.NOT_WORKING: "not working"}


class StumbleCost(Struct, frozen=True):
    finding: FindingView
    state: str  # of its fix, in a word or two
    # Of the costliest stumble's failed calls, in percent:
    calls: float
    sessions: float


def costs(made: Report) -> list[StumbleCost]:
    """The open and the adopted stumbles that came up in the report's window, the costliest first."""
    found = [one for one in (*made.findings, *made.accepted) if one.kind is SignalKind.STUMBLE and one.count]
    found.sort(key=lambda one: (-one.count, -one.sessions))
    most = found[0].count if found else 0
    return [StumbleCost(one, _state(one), percent(one.count, most), percent(one.sessions, most)) for one in found]


def _state(finding: FindingView) -> str:
    if finding.status is Status.ACCEPTED:
        return _SINCE_ADOPTION.get(finding.trend.verdict, "adopted")
    return "draft" if drafts.is_draft(finding) else "ready"


def summary(rows: Sequence[StumbleCost]) -> str:
    calls = counted(sum(row.finding.count for row in rows), "failed call")
    return f"The agent repeated {counted(len(rows), 'mistake')} in session after session, at a cost of {calls}."


def section(made: Report) -> Iterator[Block]:
    if not (rows := costs(made)):
        return
    yield Heading(2, "Stumbles")
    yield Paragraph(summary(rows) + (f" These are the {_LISTED} costliest." if rows[_LISTED:] else ""))
    yield Table(("Stumble", "Failed calls", "Sessions", "Fix"), list(map(_cells, rows[:_LISTED])))


def _cells(row: StumbleCost) -> list[str]:
    one = row.finding
    return [f"`{one.id}` {one_line(one.title, 160)}", str(one.count), str(one.sessions), row.state]
