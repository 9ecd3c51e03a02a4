"""The user's files, as all the agents in their history see them."""

from sminerd.agents.joint_setup import setup_for
from sminerd.agents.registry import AGENTS
from sminerd.agents.setup import Setup
from sminerd.instructions.disk import Disk
from sminerd.store.database import Connection
from sminerd.store.usage import sessions_by_agent


def setup_of(db: Connection, disk: Disk) -> Setup:
    return setup_for([agent.setup(disk) for agent in AGENTS.values()], sessions_by_agent(db))
