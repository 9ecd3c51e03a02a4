"""Words for which agents a result comes from."""

from collections.abc import Sequence

from msgspec.structs import replace

from sminerctl.render.clean import counted, day
from sminerd.model.agents import titles
from sminerd.model.views import AgentCoverage, FindingView, Quote, Report


def said_to(quotes: Sequence[Quote]) -> str:
    """` (Codex)`, ` (Claude Code, prompt only)`, or nothing."""
    agents = [quote.agent for quote in quotes if quote.agent]
    marks = [titles(agents)] if agents else []
    marks += ["prompt only"] if all(quote.prompt_only for quote in quotes) else []
    return f" ({', '.join(marks)})" if marks else ""


def unnamed(finding: FindingView) -> FindingView:
    """Its quotes don't name their agent, which tells nothing to someone who uses only one."""
    return replace(finding, quotes=tuple(replace(quote, agent="") for quote in finding.quotes))


def named_once(report: Report) -> Report:
    """A report on a single agent names it at the top, and not under each quote."""
    if len(report.coverage.agents) != 1:
        return report
    return replace(report, findings=tuple(map(unnamed, report.findings)), once=tuple(map(unnamed, report.once)))


def reach(seen: AgentCoverage) -> str:
    """`Claude Code: 12 sessions back to 2025-03-02, and only the prompts of 40 back to 2024-12-11`"""
    parts = [f"{counted(seen.sessions, 'session')} back to {day(seen.since)}"] if seen.since else []
    if seen.prompts_since:
        parts.append(
            f"only the prompts of {counted(seen.prompt_only_sessions, 'session')} back to {day(seen.prompts_since)}"
        )
    return f"{titles([seen.agent])}: {', and '.join(parts)}"


def coverage(agents: Sequence[AgentCoverage]) -> str:
    return " ".join(f"{reach(seen)}." for seen in agents)
