"""`signal`."""

import click

from sminerctl import output
from sminerctl.options import Options, common_options, with_options
from sminerctl.render import lists
from sminerd.model.signals import SignalKind


@click.group()
@common_options
def signal() -> None:
    """The evidence behind findings.

    \b
    Example:
      sminerctl signal list --kind interrupt
    """


@signal.command("list")
@click.option("--kind", type=click.Choice([kind.value for kind in SignalKind]), help="Only signals of this kind.")
@with_options
def list_signals(options: Options, kind: str | None) -> None:
    """List every signal, whether or not it counts toward a finding.

    \b
    Example:
      sminerctl signal list --kind correction --since 2w
    """
    with options.client() as client:
        listed = client.signals(SignalKind(kind) if kind else None)
    if options.json:
        output.json(listed)
    elif listed.signals:
        output.text(lists.signals(listed.signals))
    else:
        output.note("No signals in this window.")
