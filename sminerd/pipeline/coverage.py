"""Says how much of each agent's work the results are made from."""

from sminerd.agents.registry import AGENTS
from sminerd.model.views import AgentCoverage
from sminerd.pipeline.results import Scope
from sminerd.report.ranking import iso
from sminerd.store import evidence
from sminerd.store.database import Connection


def by_agent(db: Connection, scope: Scope) -> tuple[AgentCoverage, ...]:
    reach = evidence.reach(db, scope.since, scope.roots, scope.repo)
    seen = {key: (count, iso(first)) for key, (count, first) in reach.items()}
    return tuple(
        AgentCoverage(agent, *seen.get((agent, False), (0, None)), *seen.get((agent, True), (0, None)))
        for agent in AGENTS
        if (agent, False) in seen or (agent, True) in seen
    )
