"""The agents that sminer reads."""

from sminerd.agents.agent import Agent
from sminerd.agents.claude_code.agent import ClaudeCode
from sminerd.agents.codex.agent import Codex
from sminerd.agents.gemini.agent import Gemini
from sminerd.agents.opencode.agent import OpenCode
from sminerd.model.actions import Action, ActionKind

DEFAULT: Agent = ClaudeCode()  # the one whose transcripts the setting `roots` names
AGENTS: dict[str, Agent] = {agent.name: agent for agent in (DEFAULT, Codex(), OpenCode(), Gemini())}


def parsers() -> dict[str, int]:
    """Each agent's parser version."""
    return {name: agent.parser_version for name, agent in AGENTS.items()}


def action_from_text(text: str) -> Action:
    """A call as a labels file spells it: `Bash npm install`."""
    tool, _, target = text.partition(" ")
    kinds = (agent.tools[tool] for agent in AGENTS.values() if tool in agent.tools)
    return Action(next(kinds, ActionKind.OTHER), tool, target)
