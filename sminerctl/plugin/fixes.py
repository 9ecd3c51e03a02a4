"""The rows of the table that `/sminer:review` shows. A whole report would be cut off."""

from msgspec import Struct

from sminerctl import output
from sminerctl.render.clean import one_line, short_path
from sminerd.model.remedies import Audience, RemedyKind
from sminerd.model.views import FindingView, Report

_ROOM = 25_000  # characters, of the 30,000 that Claude Code passes on
_LINES = 12


class FixRow(Struct, frozen=True):
    id: str
    rule: str
    count: int
    quote: str
    kind: RemedyKind
    file: str
    scope: Audience | None
    lines: tuple[str, ...]
    cut: bool  # `lines` isn't the whole change
    notes: tuple[str, ...]


class FixTable(Struct, frozen=True):
    fixes: tuple[FixRow, ...]
    more: int  # ready fixes that didn't fit; they come up once these are decided
    drafts: int


def table(report: Report) -> FixTable:
    rows = [_row(finding) for finding in (*report.findings, *report.once) if finding.ready]
    shown = rows[:]
    while len(shown) > 1 and len(output.as_json(shown)) > _ROOM:
        shown.pop()
    return FixTable(tuple(shown), len(rows) - len(shown), sum(not finding.ready for finding in report.findings))


def _row(finding: FindingView) -> FixRow:
    remedy = finding.remedy
    return FixRow(
        finding.id,
        finding.rule,
        finding.count,
        one_line(finding.quotes[0].text, 200) if finding.quotes else "",
        remedy.kind,
        short_path(remedy.target),
        remedy.scope,
        remedy.lines[:_LINES],
        cut=len(remedy.lines) > _LINES or remedy.kind is RemedyKind.HOOK,
        notes=remedy.notes,
    )
