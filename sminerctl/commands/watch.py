"""`watch`."""

import signal

import click
import msgspec

from sminerctl import output
from sminerctl.options import Options, with_options
from sminerctl.render import lists
from sminerd.model.views import FindingView, SignalView


@click.command()
@with_options
def watch(options: Options) -> None:
    """Print signals and findings as they happen, until Ctrl-C.

    \b
    Example:
      sminerctl watch --json | jq 'select(.event == "finding")'
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a temporary daemon is seen off
    with options.client() as client:
        for event in client.watch():
            if options.json:
                output.text(output.as_json(event))
            elif event["event"] == "ready":
                output.note("Caught up, and watching. Ctrl-C stops.")
            elif event["event"] == "signal":
                output.text(lists.signal(msgspec.convert(event, SignalView)))
            elif event["event"] == "finding":
                output.text(lists.crossed(msgspec.convert(event, FindingView, str_keys=True)))
