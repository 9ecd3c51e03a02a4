"""Reports to draw, with one given text in every field that a transcript can reach."""

from datetime import date, timedelta

from msgspec.structs import replace

from sminerd.model.findings import Status
from sminerd.model.guards import Backtest, Guard
from sminerd.model.remedies import CitedLine, RemedyKind
from sminerd.model.signals import SignalKind
from sminerd.model.trends import Outcome, Trend, Week
from sminerd.model.views import (
    Coverage,
    FindingView,
    Friction,
    Guardrail,
    ParserNotes,
    Quote,
    Remedy,
    Report,
    Unreadable,
)

ESCAPES = "\x1b[2J\x1b[41m\x1b]0;title\x07\x1b]8;;file:///x\x1b\\\x1bc\x9b1m\x08\r\u202e\u2028"
MARKUP = (
    '</style></script><script>window.taken=1</script><img src=x.png onerror="window.taken=1"> " onfocus=\'taken=1\' '
    "[link](javascript:taken=1) ![picture](x.png) [bold red]loud[/] :smile: {{ 6 * 7 }} "
    "a | b &amp; *x* _y_\n# Heading\n```\n"
)
HOSTILE = MARKUP + ESCAPES + "long" * 60 + " 漢字" * 30


def weeks(*counts, adopted=None):
    """None stands for a week without work; `adopted` is the number of the first week after adoption."""
    return tuple(
        Week(
            str(date(2025, 1, 6) + timedelta(weeks=number)),
            count or 0,
            0 if count is None else 10,
            None if count is None else 10.0 * count,
            adopted is not None and number >= adopted,
        )
        for number, count in enumerate(counts)
    )


def finding(text="Use tabs", *, name="0a1b2c3d", repo="/code/shop", counts=(1, 0, 2), notes=(), **fields):
    quote = Quote("1", SignalKind.CORRECTION, "2025-01-20T10:00:00Z", text, "s1", repo, f"Bash {text}", f"cd {text}")
    view = FindingView(
        id=name,
        title=text,
        rule=text,
        condition=text,
        kind=SignalKind.CORRECTION,
        status=Status.OPEN,
        score=9,
        count=3,
        last_seen=quote.timestamp,
        sessions=3,
        repos=(repo,),
        remedy=Remedy(RemedyKind.CLAUDE_MD, target=f"{repo}/CLAUDE.md", lines=(f"-{text}", f"+{text}"), notes=notes),
        trend=Trend(weeks(*counts), Outcome.NOT_ADOPTED, "Not adopted."),
        quotes=(quote,),
        ready=True,
    )
    return replace(view, **fields)


def adopted(text="Use spaces", **fields):
    trend = Trend(weeks(2, 3, 0, 0, adopted=2), Outcome.WORKED, "Worked.")
    return finding(
        text, name="4e5f6a7b", status=Status.ACCEPTED, decided_at="2025-01-20T00:00:00Z", trend=trend, **fields
    )


def report(*findings, **fields):
    coverage = Coverage(("/transcripts",), "90d", 3, sessions=12, older_sessions=0, signals=20)
    return replace(Report(findings, (), (), ParserNotes(0, {}), coverage, "2025-02-01T00:00:00Z"), **fields)


def report_full_of(text):
    repo, guard = f"/code/{text}", Guard("command", "deny", text, commands=(text,))
    hook = Remedy(RemedyKind.HOOK, target=repo, notes=(text,), guard=guard, backtest=Backtest(text, (text,)))
    doubted = Remedy(RemedyKind.CLAUDE_MD, target=repo, notes=(text,), may_conflict=(CitedLine(repo, 4, text),))
    return report(
        finding(text, repo=repo, notes=(text,)),
        finding(text, name="1c2d3e4f", remedy=hook),
        finding(text, name="2d3e4f5a", ready=False, remedy=doubted),
        once=(finding(text, name="3e4f5a6b", remedy=doubted),),
        ignored=(finding(text, name="8c9d0e1f", ignored=text), finding(text, ignored=text, distilled=True)),
        accepted=(adopted(text, next_step=text),),
        guardrails=(Guardrail(text, 3, 2, 1, text, (text,)),),
        parser=ParserNotes(1, {text: 2}, (Unreadable(text, text),)),
        friction=(Friction(repo, SignalKind.CORRECTION, 3),),
        notices=(text,),
    )
