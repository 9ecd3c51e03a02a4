"""`classifier`: consent, and a look at what would be sent."""

import click

from sminerctl import output
from sminerctl.distill import consent
from sminerctl.distill.api import check_may_enable, store_key
from sminerctl.keys import can_ask, confirm
from sminerctl.options import Options, common_options, with_json, with_options
from sminerctl.render.clean import counted, printable, short_path
from sminerd.model.agents import titles
from sminerd.model.classifier import Preview
from sminerd.model.consent import HOW_TO_WIDEN, MESSAGES_ONLY, WayName
from sminerd.paths import DataDir


@click.group()
@common_options
def classifier() -> None:
    """Have a model read new messages on a schedule, by API key.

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
    check_may_enable(settings)
    store_key(settings)
    if not options.json and can_ask() and consent.agents_left_out(WayName.API, settings.base_url):
        output.note(f"{MESSAGES_ONLY} To write fixes, the model needs to read:\n{consent.what_goes()}")
        if confirm(f"Send all of that to {settings.base_url}?"):
            consent.give(WayName.API, settings.base_url)
    is_wide = consent.is_on_record(WayName.API, settings.base_url)
    if options.json:
        where = {"base_url": settings.base_url, "model": settings.model}
        output.json({"enabled": True} | where | {"messages_only": not is_wide})
        return
    output.text(f"The classifier is on: {settings.model} at {settings.base_url}.")
    agents = consent.agents_covered(WayName.API, settings.base_url) if is_wide else consent.agents_here()
    output.note(f"It reads your messages to {titles(agents)}.")
    output.note(
        f"The key is in {short_path(str(DataDir().key))}. Nothing has been sent yet; `sminerctl run` or a running "
        f"service will make up to {counted(settings.max_calls_per_day, 'call')} a day. "
        "`sminerctl classifier preview` shows them."
    )
    if not is_wide:
        output.note(f"{MESSAGES_ONLY} {HOW_TO_WIDEN}")


@classifier.command()
@with_json
def disable(options: Options) -> None:
    """Turn it off, and delete the key. The verdicts that you paid for are kept.

    \b
    Example:
      sminerctl classifier disable
    """
    DataDir().key.unlink(missing_ok=True)
    consent.withdraw(WayName.API)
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
    for number, request in enumerate(planned.requests, 1):
        output.text(f"=== Call {number}, about {_about(request.purpose)}\n{printable(request.content)}\n")
    output.text(summary(planned))
    if planned.idle_because:
        output.note(f"Nothing will be sent while the classifier is {planned.idle_because}.")


def _about(purpose: str) -> str:
    return "findings" if purpose == "finding" else purpose


def summary(planned: Preview) -> str:
    return printable(
        f"{counted(planned.candidates, 'message')} in {counted(planned.calls, 'call')} to {planned.model} at "
        f"{planned.base_url}: about {planned.input_tokens:,} tokens in and {planned.output_tokens:,} out, "
        f"roughly ${planned.dollars:.2f}."
    )
