"""The coding agents that sminer reads, as the settings name them and as sentences do."""

from collections.abc import Iterable
from typing import Literal

from sminerd.model.lists import listed

AgentName = Literal["claude-code", "codex", "opencode", "gemini"]
TITLES: dict[AgentName, str] = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "opencode": "OpenCode",
    "gemini": "Gemini CLI",
}


def titles(agents: Iterable[str]) -> str:
    """`Claude Code, Codex and OpenCode`."""
    named = set(agents)
    return listed([title for agent, title in TITLES.items() if agent in named] or ["no agent"])
