"""Which agents the person works with, and where."""

from collections import Counter

from sminerd.store.database import Connection


def sessions_by_agent(db: Connection) -> dict[str, Counter[str]]:
    """For each repository. Only a session with a typed message counts: a script's run is no one's choice of agent."""
    found: dict[str, Counter[str]] = {}
    for repo, agent, count in db.execute(
        """SELECT repo, agent, count(DISTINCT session) FROM scenes WHERE NOT hidden AND NOT subagent
           AND EXISTS (SELECT 1 FROM turns WHERE scene = scenes.id AND kind = 'message') GROUP BY 1, 2"""
    ):
        found.setdefault(repo, Counter())[agent] = count
    return found
