"""Which way a run takes, and whether `offline` allows it."""

from msgspec.structs import replace

from sminerctl.client import Client
from sminerctl.distill import claude
from sminerctl.distill.api import ApiWay
from sminerctl.distill.command import CommandWay
from sminerctl.distill.local import LocalWay
from sminerctl.distill.way import Way
from sminerd.model.consent import WayName
from sminerd.model.errors import PreconditionError, UsageError
from sminerd.model.settings import DistillSettings, Settings


def chosen(settings: Settings, way: str | None, command: str | None, model: str | None) -> DistillSettings:
    """The settings with the flags applied. With no way named anywhere: Claude Code, or failing that an API key."""
    usual = settings.distill
    way = way or (WayName.COMMAND if command is not None else usual.way)
    way = way or (WayName.API if settings.classifier.enabled and not claude.installed() else WayName.CLAUDE)
    if command is not None and way != WayName.COMMAND:
        raise UsageError(f"--command is of no use with --with {way}.", "Leave one of them out.")
    if model and way == WayName.COMMAND:
        raise UsageError("--model is of no use with a command.", "Name the model in the command itself.")
    usual_model = usual.model if usual.way in ("", way) else ""
    return replace(
        usual, way=str(way), model=model or usual_model, command=usual.command if command is None else command
    )


def way_for(choice: DistillSettings, settings: Settings) -> Way:
    if choice.way == "api":
        return ApiWay(choice, settings.classifier)
    if choice.way == "local":
        return LocalWay(choice)
    return CommandWay(choice) if choice.way == "command" else claude.ClaudeWay(choice)


def check_offline(way: WayName, settings: Settings, client: Client) -> None:
    """A daemon that was started with --offline speaks for the user too."""
    if way is not WayName.LOCAL and (settings.offline or client.status().offline):
        raise PreconditionError(
            f"`offline` is set, and the `{way}` way may send text off this machine. Nothing was sent.",
            "Use a model on this machine, with `sminerctl distill --with local`, or turn `offline` off.",
        )
