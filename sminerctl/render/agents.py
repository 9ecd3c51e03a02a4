"""Words for which agents a result comes from."""

from collections.abc import Sequence

from sminerctl.render.clean import counted, day
from sminerd.model.agents import titles
from sminerd.model.views import AgentCoverage, Quote


def said_to(quotes: Sequence[Quote]) -> str:
    """` (Codex)`, or ` (Claude Code, prompt only)`."""
    agents = [quote.agent for quote in quotes if quote.agent]
    mark = ", prompt only" if all(quote.prompt_only for quote in quotes) else ""
    return f" ({titles(agents)}{mark})" if agents else ""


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
