"""`classifier`: consent, and a look at what would be sent."""

import sys

import click
import msgspec

from sminerctl import output
from sminerctl.options import Options, common_options, with_json, with_options
from sminerctl.render.clean import counted, printable, short_path
from sminerd import config
from sminerd.model.classifier import Consent, Preview, check_base_url
from sminerd.model.errors import PreconditionError, UsageError
from sminerd.paths import DataDir, write_private


@click.group()
@common_options
def classifier() -> None:
    """Let a language model judge the candidates, with your API key.

    \b
    Example:
      sminerctl classifier preview
      sminerctl classifier enable
    """


@classifier.command()
@with_json
def enable(options: Options) -> None:
    """Turn it on. Reads an API key from a hidden prompt or stdin, and makes no call.

    \b
    Example:
      sminerctl classifier enable < key.txt
    """
    settings = options.settings.classifier
    check_base_url(settings.base_url)
    switch = config.explain()["classifier.enabled"]
    if not switch.value and switch.source != "default":
        raise PreconditionError(f"{switch.source} sets classifier.enabled to false.", "Remove that, and try again.")
    data = DataDir()
    consent = Consent(_read_key(), settings.base_url)
    data.create()
    write_private(data.key, msgspec.json.encode(consent))
    if options.json:
        output.json({"enabled": True, "base_url": settings.base_url, "model": settings.model})
        return
    output.text(f"The classifier is on: {settings.model} at {settings.base_url}.")
    output.note(
        f"The key is in {short_path(str(data.key))}. Nothing has been sent yet; `sminerctl run` or a running service\n"
        f"will make up to {counted(settings.max_calls_per_day, 'call')} a day.\n"
        "`sminerctl classifier preview` shows them."
    )


def _read_key() -> str:
    typed = click.prompt("API key", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read(4_096)
    key = typed.strip("\ufeff \t\r\n")
    if not key or not key.isascii() or not key.isprintable() or " " in key:
        raise UsageError("That is not an API key: a key is one word of plain characters.", "Paste the key alone.")
    return key


@classifier.command()
@with_json
def disable(options: Options) -> None:
    """Turn it off, and delete the key. The verdicts that you paid for are kept.

    \b
    Example:
      sminerctl classifier disable
    """
    DataDir().key.unlink(missing_ok=True)
    if options.json:
        output.json({"enabled": False})
    else:
        output.text("The classifier is off, and sminer's copy of the key is deleted.")


@classifier.command()
@with_options
def preview(options: Options) -> None:
    """Print exactly what would be sent, and what it would cost. Sends nothing.

    \b
    Example:
      sminerctl classifier preview | less
    """
    with options.client() as client:
        planned = client.classifier_preview()
    if options.json:
        output.json(planned)
        return
    for purpose, system in {request.purpose: request.system for request in planned.requests}.items():
        output.text(f"=== The instructions in each call about {_about(purpose)}\n{system}\n")
    for number, request in enumerate(planned.requests, 1):
        output.text(f"=== Call {number}, about {_about(request.purpose)}\n{output.escaped(request.content)}\n")
    output.text(summary(planned))
    if planned.idle_because:
        output.note(f"Nothing will be sent while the classifier is {planned.idle_because}.")


def _about(purpose: str) -> str:
    return "a finding" if purpose == "finding" else purpose


def summary(planned: Preview) -> str:
    return printable(
        f"{counted(planned.candidates, 'message')} in {counted(planned.calls, 'call')} to {planned.model} at "
        f"{planned.base_url}: about {planned.input_tokens:,} tokens in and {planned.output_tokens:,} out, "
        f"roughly ${planned.dollars:.2f}."
    )
