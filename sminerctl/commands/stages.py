"""`ingest` and `analyze`: the stages, one at a time."""

import click

from sminerctl import output
from sminerctl.options import Options, with_options
from sminerctl.render import wording
from sminerctl.render.clean import counted
from sminerd.model.views import Totals


@click.command()
@with_options
def ingest(options: Options) -> None:
    """Read what is new in the transcripts.

    \b
    Example:
      sminerctl ingest --since all
    """
    with options.client() as client:
        totals = client.ingest()
    _show(
        options, totals, f"{counted(totals.turns, 'turn')} stored; {counted(totals.sessions, 'session')} in the window."
    )


@click.command()
@with_options
def analyze(options: Options) -> None:
    """Classify, cluster and propose again.

    \b
    Example:
      sminerctl analyze --offline
    """
    with options.client() as client:
        totals = client.analyze()
    _show(options, totals, f"{counted(totals.signals, 'signal')}, {counted(totals.findings, 'open finding')}.")


def _show(options: Options, totals: Totals, summary: str) -> None:
    if options.json:
        output.json(totals)
        return
    output.text(summary)
    for note in (*wording.parser_notes(totals.parser), *totals.notices):
        output.note(note)
