"""The report and its findings, as documents."""

from collections.abc import Iterator, Sequence

from sminerctl.render import wording
from sminerctl.render.clean import counted, day, one_line, repo_name, short_path
from sminerctl.render.document import Block, Bullets, Diff, Heading, Paragraph, Quotation, Table
from sminerd.model.findings import Status
from sminerd.model.remedies import RemedyKind
from sminerd.model.views import FindingView, Quote, Remedy, Report

BEST = 10
_QUOTES = 3
_DIFF_LINES = 8
_LISTED = 15


def report(made: Report) -> Iterator[Block]:
    yield Heading(1, "sminer report")
    yield from (Paragraph(notice, "Note:") for notice in made.notices)
    if made.findings:
        yield from _findings(made)
    else:
        yield Paragraph(wording.coverage(made))
        yield from map(Paragraph, wording.why_empty(made))
        if made.nearly:
            yield Bullets([f"{one_line(one.title, 150)} ({counted(one.count, 'time')})" for one in made.nearly])
    if made.accepted:
        yield Heading(2, "Adopted fixes")
        yield Bullets([f"{_named(one)}: {one.trend.summary} {one.next_step}" for one in made.accepted])
    yield from _guardrails(made)
    if made.ignored:
        yield Heading(2, "Ignored findings")
        yield Bullets(
            [f"{_named(one)} ({counted(one.count, 'time')}): {one.ignored}" for one in made.ignored[:_LISTED]]
        )
        if made.ignored[_LISTED:]:
            yield Paragraph(f"{len(made.ignored) - _LISTED} more are in `sminerctl finding list --status all`.")
    yield Heading(2, "Parser notes")
    notes = wording.parser_notes(made.parser)
    yield Bullets(notes) if notes else Paragraph("Every line was understood.", faint=True)


def _named(finding: FindingView) -> str:
    return f"`{finding.id}` {one_line(finding.title, 100).rstrip('.')}"


def _findings(made: Report) -> Iterator[Block]:
    best, more = made.findings[:BEST], len(made.findings) - BEST
    rest = f" These are the {BEST} best; `sminerctl finding list` has {more} more." if more > 0 else ""
    yield Paragraph(wording.coverage(made) + rest)
    for rank, one in enumerate(best, 1):
        yield Heading(3, f"{rank}. {one.title}")
        yield Paragraph(" · ".join([f"`{one.id}`", *wording.facts(one)]), faint=True)
        yield from (Quotation(one_line(quote.text, 240), (_source(quote),)) for quote in _varied(one.quotes)[:_QUOTES])
        yield from remedy(one.remedy, _DIFF_LINES)
    yield Heading(2, "Proposals")
    yield proposals(best)
    yield Paragraph(
        f"Go through them with `sminerctl review`, or adopt one: `sminerctl finding accept {best[0].id} --apply`."
    )


def _varied(quotes: Sequence[Quote]) -> list[Quote]:
    """Different words first: the same sentence three times says less."""
    first = {quote.text.casefold(): quote for quote in reversed(quotes)}
    return sorted(quotes, key=lambda quote: first[quote.text.casefold()] is not quote)


def _source(quote: Quote) -> str:
    return f"{day(quote.timestamp)}, {repo_name(quote.repo)}"


def proposals(findings: Sequence[FindingView]) -> Table:
    rows = [
        [
            one.id,
            one_line(one.rule, 90),
            one_line(one.condition, 50),
            one_line(one.quotes[0].text, 50) if one.quotes else "",
            _target(one),
            one.remedy.action.upper() if one.remedy.kind is not RemedyKind.NONE else "",
        ]
        for one in findings
    ]
    return Table(("Id", "Rule", "Condition", "Quote", "Target file", "Action"), rows)


def _target(finding: FindingView) -> str:
    target = finding.remedy.target
    inside = [repo for repo in finding.repos if repo and target.startswith(repo)]
    return repo_name(inside[0]) + target[len(inside[0]) :] if inside else short_path(target)


def remedy(proposed: Remedy, most_lines: int | None = None) -> Iterator[Block]:
    yield Paragraph(f"{wording.fix(proposed)}.", "Fix:")
    if proposed.lines:
        shown = proposed.lines[:most_lines]
        left = len(proposed.lines) - len(shown)
        yield Diff([*shown, f" … and {counted(left, 'more line')}"] if left else shown)
    notes = list(proposed.notes)
    if proposed.guard:
        notes.insert(0, f"It says: {proposed.guard.reason}")
    if backtest := proposed.backtest:
        notes += [
            f"Backtest: {backtest.summary}",
            *(f"False alarm: {one_line(call, 150)}" for call in backtest.false_alarms),
        ]
    if notes:
        yield Bullets(notes)


def _guardrails(made: Report) -> Iterator[Block]:
    yield Heading(2, "Guardrail activity")
    if not made.guardrails:
        yield Paragraph("No hook blocked anything.", faint=True)
        return
    rows = [
        [one.hook, str(one.count), str(one.saves), str(one.bypassed), day(one.last_seen)] for one in made.guardrails
    ]
    yield Table(("Hook", "Fired", "Saves", "Got round", "Last"), rows)
    if warnings := [one_line(line, 200) for rail in made.guardrails for line in wording.guardrail_warnings(rail)]:
        yield Bullets(warnings)


def finding(one: FindingView, most_quotes: int | None = None) -> Iterator[Block]:
    """One finding in full."""
    yield Heading(3, one.title)
    yield Paragraph(" · ".join([f"`{one.id}`", *wording.facts(one)]), faint=True)
    told = {"Rule:": one.rule if one.rule != one.title else "", "When:": one.condition, "Ignored:": one.ignored}
    told |= {"Dismissed:": one.reason, "Trend:": one.trend.summary if one.status is Status.ACCEPTED else ""}
    yield from (Paragraph(text, label) for label, text in (told | {"Next:": one.next_step}).items() if text)
    for quote in one.quotes[:most_quotes]:
        after = f"Claude had just done: {one_line(quote.action, 150)}" if quote.action else ""
        yield Quotation(one_line(quote.text, 600), tuple(filter(None, (_source(quote), after, quote.resume))))
    if one.remedy.kind is not RemedyKind.NONE or not one.ignored:
        yield from remedy(one.remedy)
