"""The report and its findings, as documents."""

from collections.abc import Collection, Iterator, Sequence

from sminerctl.render import agents, audit, drafts, stumbles, wording
from sminerctl.render.clean import counted, day, one_line, path_in, short_paths
from sminerctl.render.document import Block, Bullets, Diff, Heading, Paragraph, Quotation, Table, Title
from sminerd.model.findings import Status
from sminerd.model.remedies import Audience, RemedyKind
from sminerd.model.views import FindingView, Remedy, Report
from sminerd.paths import is_within

_BEST = 10
QUOTES = 3
_DIFF_LINES = 8
_FALSE_ALARMS = 1  # the backtest counts them all, and `finding show` lists more
_IGNORED = 15
_NEEDLESS = 3  # rules for which a model found no fix needed; there may be dozens
_LINE = 68  # what is left of 80 columns beside a mark and a label


def report(made: Report) -> Iterator[Block]:
    made = agents.named_once(made)
    yield Heading(1, "sminer report")
    yield from (Paragraph(wording.with_paths(notice), "Note:") for notice in made.notices)
    if made.findings:
        yield from _findings(made)
    else:
        yield Paragraph(wording.coverage(made))
        yield from _reach(made)
        yield from map(Paragraph, wording.why_empty(made))
        if made.nearly:
            yield Bullets([f"{one_line(one.title, 150)} ({counted(one.count, 'time')})" for one in made.nearly])
        if adds := drafts.what_distill_adds(made):
            yield Paragraph(adds)
    yield from _said_once(made)
    if made.coverage.sessions or made.audit.notes:
        yield from audit.section(made)
    if made.accepted:
        yield Heading(2, "Adopted fixes")
        yield Bullets(list(map(_adopted, made.accepted)))
    yield from stumbles.section(made)
    yield from _guardrails(made)
    yield from _ignored(made)
    yield from _parser_notes(made)


def _parser_notes(made: Report) -> Iterator[Block]:
    if (notes := wording.parser_notes(made.parser)) or made.coverage.sessions:
        yield Heading(2, "Parser notes")
        yield Bullets(notes) if notes else Paragraph("Every line was understood.", faint=True)


def _reach(made: Report) -> Iterator[Block]:
    if made.coverage.agents:
        yield Paragraph(agents.coverage(made.coverage.agents), faint=True)


def _named(finding: FindingView) -> str:
    return f"`{finding.id}` {one_line(finding.title, 100).rstrip('.')}"


def _adopted(one: FindingView) -> str:
    outcome = f"The audit had found: {short_paths(one.note)}" if one.audit else one.trend.summary
    return f"{_named(one)}. {outcome} {wording.with_paths(one.next_step)}"


def _findings(made: Report) -> Iterator[Block]:
    ready, unready = drafts.split(made.findings)
    best, more = [*ready, *unready][:_BEST], len(made.findings) - _BEST
    ready, unready = drafts.split(best)
    flags = wording.same_view(made.coverage)
    rest = f" These are the {_BEST} best; `sminerctl finding list{flags}` has {more} more." if more > 0 else ""
    yield Paragraph(wording.coverage(made) + rest)
    yield from _reach(made)
    shared = wording.shared_notes(best)
    if shared:
        yield Bullets(list(shared.values()))
    for rank, one in enumerate(ready, 1):
        yield from _in_brief(one, rank)
        yield from remedy(one.remedy, brief=True, said=shared)
    if ready:
        yield Heading(2, "Proposals")
        yield _proposals(ready)
        adopt = f"sminerctl finding accept {ready[0].id} --apply"
        is_shared = any(one.remedy.scope is Audience.TEAM for one in ready)
        private = " With `--scope me`, a shared fix is only for you." if is_shared else ""
        yield Paragraph(f"Go through them with `sminerctl review{flags}`, or adopt one: `{adopt}`.{private}")
    if any(map(drafts.is_draft, made.findings)):
        yield Heading(2, "Drafts")
        explanation = drafts.EXPLANATION if unready else f"They are in `sminerctl finding list{flags}`."
        yield Paragraph(f"{explanation} {drafts.what_distill_adds(made)}".strip())
    for rank, one in enumerate(unready, len(ready) + 1):
        yield from _in_brief(one, rank)
        yield Paragraph(drafts.next_step(one, flags), drafts.label(one))
        yield from _notes(one.remedy, _FALSE_ALARMS, shared)


def _in_brief(one: FindingView, rank: int) -> Iterator[Block]:
    yield _title(one, f"{rank}.")
    for quote, source in wording.distinct(one.quotes)[:QUOTES]:
        yield Quotation(one_line(quote.text, 240), source, compact=True)


def _said_once(made: Report) -> Iterator[Block]:
    if not made.once:
        return
    yield Heading(2, "Said once")
    yield Paragraph(wording.said_once(made.coverage))
    for rank, one in enumerate(made.once, min(len(made.findings), _BEST) + 1):
        yield from _in_brief(one, rank)
        yield from remedy(one.remedy, brief=True)
    yield Paragraph(f"Adopt one with `sminerctl finding accept {made.once[0].id} --apply`, or `dismiss` it.")


def _ignored(made: Report) -> Iterator[Block]:
    if not made.ignored:
        return
    yield Heading(2, "Ignored findings")
    local = [one for one in made.ignored if not one.distilled]
    needless = [one for one in made.ignored if one.distilled]
    if local:
        yield Bullets([_why_ignored(one, one.ignored) for one in local[:_IGNORED]])
    if needless:
        yield Paragraph(wording.needless(len(needless)) + (", such as:" if needless[_NEEDLESS:] else ":"))
        yield Bullets([_why_ignored(one, one_line(short_paths(one.ignored), 120)) for one in needless[:_NEEDLESS]])
    if more := len(local[_IGNORED:]) + len(needless[_NEEDLESS:]):
        yield Paragraph(f"{more} more are in `sminerctl finding list --status all{wording.same_view(made.coverage)}`.")


def _why_ignored(one: FindingView, reason: str) -> str:
    return f"{_named(one)} ({counted(one.count, 'time')}): {wording.with_paths(reason)}"


def _title(one: FindingView, number: str = "") -> Title:
    facts = [f"`{one.id}`", *wording.facts(one), *wording.marks(one)]
    if one.audit:
        return Title(one.title, facts, f"audit · {audit.KINDS[one.audit].lower()}", number)
    aside = f"{wording.kind_name(one.kind)} · score {one.score}" if one.count else ""
    return Title(one.title, facts, aside, number)


def _proposals(findings: Sequence[FindingView]) -> Table:
    rows = [
        [
            one.id,
            one_line(one.rule, 120),
            one_line(one.condition, 66),
            f"“{one_line(one.quotes[0].text, 66)}”" if one.quotes else "",
            f"`{_target(one)}`" if one.remedy.target else "",
            one.remedy.action.upper() if one.remedy.kind is not RemedyKind.NONE else "",
        ]
        for one in findings
    ]
    return Table(("Id", "Rule", "Condition", "Quote", "Target file", "Action"), rows, ((0, 5), (1, 4, 2, 3)))


def _target(finding: FindingView) -> str:
    target = finding.remedy.target
    return path_in(next((repo for repo in finding.repos if repo and is_within(target, repo)), ""), target)


def remedy(proposed: Remedy, *, brief: bool = False, said: Collection[str] = ()) -> Iterator[Block]:
    """`said` holds the notes that the reader has been told already."""
    yield _fix(proposed)
    if proposed.lines:
        is_cut = brief and len(proposed.lines) > _DIFF_LINES + 1
        more = f" … and {len(proposed.lines) - _DIFF_LINES} more lines"
        yield Diff([*proposed.lines[:_DIFF_LINES], more] if is_cut else proposed.lines)
    yield from _notes(proposed, _FALSE_ALARMS if brief else None, said)


def reasons(one: FindingView) -> Iterator[Block]:
    """What follows a whole diff, which may have pushed the finding off the screen: its cause, and its remedy."""
    cause = wording.with_paths(one.note) if one.audit else f"{wording.facts(one)[0]}: {one_line(one.title, 100)}"
    yield Paragraph(cause, "For:")
    yield _fix(one.remedy)
    yield from _notes(one.remedy, _FALSE_ALARMS, ())


def _fix(proposed: Remedy) -> Paragraph:
    return Paragraph(f"{wording.fix(proposed)}.", "Fix:")


def _notes(proposed: Remedy, most_alarms: int | None, said: Collection[str]) -> Iterator[Block]:
    notes = [f"It says: {proposed.guard.reason}"] if proposed.guard else []
    if backtest := proposed.backtest:
        notes.append(f"Backtest: {backtest.summary}")
        notes += (
            f"False alarm: {one_line(short_paths(call), _LINE - 7 if most_alarms else 200)}"
            for call in backtest.false_alarms[:most_alarms]
        )
    notes += (note for note in proposed.notes if note not in said)
    told = [*map(wording.with_paths, notes), *(f"May conflict with {line}" for line in wording.conflicts(proposed))]
    if told:
        yield Bullets(told)


def _guardrails(made: Report) -> Iterator[Block]:
    if not (made.guardrails or made.coverage.sessions):
        return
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


def finding(one: FindingView) -> Iterator[Block]:
    """One finding in full."""
    yield from evidence(one)
    if drafts.is_draft(one):
        yield Paragraph(drafts.next_step(one, in_full=True), drafts.label(one))
        yield from _notes(one.remedy, None, ())
        return
    if one.remedy.kind is not RemedyKind.NONE or not one.ignored:
        yield from remedy(one.remedy)
    if one.status is Status.OPEN and not one.ignored:
        yield Paragraph(f"`sminerctl review {one.id}` shows the exact change, and asks.", faint=True)


def evidence(one: FindingView, most_quotes: int | None = None, position: str = "") -> Iterator[Block]:
    """A finding without its remedy."""
    if position:
        yield Heading(2, f"Finding {position}")
    yield _title(one)
    told = {"Rule:": one.rule if one.rule.rstrip(".") != one.title.rstrip(".") else "", "Applies:": one.condition}
    if one.condition.casefold() in one.rule.casefold():
        del told["Applies:"]
    if drafts.is_draft(one):
        told = {}
    told |= {"Why:": one.note, "Ignored:": one.ignored, "Dismissed:": one.reason}
    told |= {
        "Trend:": one.trend.summary if one.status is Status.ACCEPTED and not one.audit else "",
        "Next:": one.next_step,
    }
    yield from (Paragraph(wording.with_paths(text), label) for label, text in told.items() if text)
    if most_quotes:
        for quote, source in wording.distinct(one.quotes)[:most_quotes]:
            yield Quotation(
                one_line(quote.text, 300), source, one_line(wording.action(quote), max(_LINE - len(source), 20))
            )
    else:
        for quote in one.quotes:
            yield Quotation(quote.text, wording.source([quote]), wording.action(quote), short_paths(quote.resume))
