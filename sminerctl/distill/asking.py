"""Asks for the user's consent before `distill` sends anything."""

from sminerctl import output
from sminerctl.client import Client
from sminerctl.distill import consent
from sminerctl.distill.way import Way
from sminerctl.keys import can_ask, confirm
from sminerctl.render.clean import one_line
from sminerd.model.agents import titles
from sminerd.model.errors import PreconditionError
from sminerd.model.tasks import MAX_PROMPT, Tasks


def ask_about_new_agents(way: Way, *, yes: bool) -> tuple[str, ...] | None:
    """Gives the agents that an earlier consent covers, which the user may widen here. None if there is no consent."""
    if not consent.is_on_record(way.name, way.recipient):
        return None
    if new := consent.agents_left_out(way.name, way.recipient):
        output.note(
            f"sminer now reads {titles(new)} too, which your consent to {one_line(way.recipient)} doesn't cover."
        )
        if yes or (can_ask() and confirm("Send from those sessions as well?")):
            consent.give(way.name, way.recipient)
            output.note("From now on it does.")
        else:
            output.note("Those sessions are left out. To agree, add --yes.")
    return consent.agents_covered(way.name, way.recipient)


def get_consent(client: Client, way: Way, waiting: Tasks, *, yes: bool, quiet: bool) -> None:
    """Returns only if the way is ready, and the user has agreed, now or before, to this way and its recipient."""
    on_record = consent.is_on_record(way.name, way.recipient)
    if not (on_record or yes or can_ask()):
        raise PreconditionError(
            f"You haven't agreed to send your messages, the agent's commands and your instruction files to "
            f"{one_line(way.recipient)} by the `{way.name}` way, and there is no terminal to ask on. Nothing was sent.",
            "`sminerctl distill --preview` shows what would go. To agree, add --yes.",
        )
    way.prepare()
    if way.max_characters != MAX_PROMPT:
        agents = consent.agents_covered(way.name, way.recipient) if on_record else None
        waiting = client.next_tasks(1, max_characters=way.max_characters, agents=agents)
    if not (on_record or yes):
        output.note(consent.notice(way.describe(waiting), waiting))
        if not confirm("Send them?"):
            raise PreconditionError("Nothing was sent.", "`sminerctl report` shows what sminer finds without a model.")
    elif waiting.pending and not quiet:
        whom = way.describe(waiting)
        output.note(f"Sending {consent.amount(waiting)} to {whom}." if on_record else consent.notice(whom, waiting))
    way.ask_for_missing_key()
    if not on_record:
        consent.give(way.name, way.recipient)
