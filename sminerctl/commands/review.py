"""`review`: one finding at a time, one key each."""

import sys
from contextlib import redirect_stdout

import click

from sminerctl import output
from sminerctl.client import Client
from sminerctl.commands.review_step import Decision, ReviewStep
from sminerctl.options import FINDING_ID, Options, with_options
from sminerctl.render import agents, drafts, wording
from sminerd import config
from sminerd.model.errors import PreconditionError
from sminerd.model.findings import Status
from sminerd.model.views import FindingView


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1, **FINDING_ID)
@with_options
def review(options: Options, ids: tuple[str, ...]) -> None:
    """Go through the open findings, one key each.

    Ready ones come first, with their quotes and the exact change. Apply it, write a patch, edit the wording, choose
    another remedy, scope or file, dismiss it, or skip it. A draft asks for your wording. From a pipe, each line is one
    answer.

    \b
    Example:
      sminerctl review
      sminerctl review 3f2a
    """
    with options.client() as client, redirect_stdout(sys.stderr if options.json else sys.stdout):
        waiting = _named(client, ids) if ids else _open(client)
        decisions = _walk(client, waiting, config.agents_found(options.settings))
        if not waiting:
            output.note(wording.none_open(client.report().coverage))
    decided = {kind.value: [name for name, made in decisions.items() if made is kind] for kind in Decision}
    if options.json:
        output.json(decided)
    elif waiting:
        tally = {kind: len(names) for kind, names in decided.items() if kind != Decision.SKIPPED}
        tally["left open"] = len(waiting) - sum(tally.values())
        output.text("\n" + ", ".join(f"{count} {kind}" for kind, count in tally.items() if count) + ".")


def _open(client: Client) -> list[FindingView]:
    """Those that take one key, the audit's fixes among them, come before the drafts, which take wording."""
    report = client.report()
    ready, unworded = drafts.split(report.findings)
    listed = {one.id for one in report.findings}
    audit_fixes = dict.fromkeys(note.finding for note in report.audit.notes if note.finding not in listed)
    return [*ready, *report.once, *map(client.finding, filter(None, audit_fixes)), *unworded]


def _named(client: Client, ids: tuple[str, ...]) -> list[FindingView]:
    named = {one.id: one for one in map(client.finding, ids)}
    for one in named.values():
        if one.status is not Status.OPEN:
            cure = "undo" if one.status is Status.ACCEPTED else "reopen"
            raise PreconditionError(
                f"{one.id} has been {one.status}.", f"Run `sminerctl finding {cure} {one.id}` first."
            )
    return list(named.values())


def _walk(client: Client, waiting: list[FindingView], agents_here: tuple[str, ...]) -> dict[str, Decision]:
    has_one_agent = len({*agents_here, *(agent for one in waiting for agent in one.agents)}) == 1
    decisions = {}
    for number, one in enumerate(waiting, 1):
        decision = ReviewStep(client, agents.unnamed(one) if has_one_agent else one, f"{number}/{len(waiting)}").run()
        if decision is None:
            break
        decisions[one.id] = decision
    return decisions
