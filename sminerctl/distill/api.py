"""The `api` way, as `sminerctl` sees it: the daemon makes the calls, within its caps."""

import sys
import time

import click
import msgspec

from sminerctl.client import Client
from sminerctl.distill import consent
from sminerctl.distill.progress import StepBar
from sminerctl.distill.way import Way, WayError
from sminerctl.keys import can_ask
from sminerctl.render.clean import counted
from sminerd import config
from sminerd.model.classifier import ApiKey, check_base_url
from sminerd.model.consent import WayName
from sminerd.model.errors import PreconditionError, UsageError
from sminerd.model.settings import ClassifierSettings, DistillSettings
from sminerd.model.tasks import Tasks
from sminerd.model.ways import Tally, rough_cost
from sminerd.paths import DataDir, write_private


class ApiWay(Way):
    name = WayName.API

    def __init__(self, choice: DistillSettings, settings: ClassifierSettings) -> None:
        self.recipient = settings.base_url
        self.model = choice.model or settings.model
        self._settings = settings

    def prepare(self) -> None:
        check_may_enable(self._settings)
        if not self._has_key() and not can_ask():
            raise WayError(
                f"sminer has no API key for {self.recipient}, and takes none from the environment.",
                "Give it one with `sminerctl classifier enable`.",
            )

    def _has_key(self) -> bool:
        api_key = config.read_api_key(DataDir())
        return api_key is not None and api_key.base_url == self.recipient

    def describe(self, waiting: Tasks) -> str:
        dollars = max(rough_cost(waiting.characters, self.model).dollars, 0.01)
        return (
            f"{self.model} at {self.recipient}. Your API key is billed: roughly ${dollars:.2f} for those that wait "
            f"now. `sminerctl run` and a running service send new tasks too, in up to "
            f"{counted(self._settings.max_calls_per_day, 'call')} a day"
        )

    def run(self, client: Client, bar: StepBar, tally: Tally) -> None:
        done = client.distill_by_api(self.model)
        for name, value in msgspec.structs.asdict(done).items():
            setattr(tally, name, value)
        if done.cut_short:
            raise WayError(done.cut_short, "`sminerctl status` says more.")

    def ask_for_missing_key(self) -> None:
        if not self._has_key():
            store_key(self._settings)


def check_may_enable(settings: ClassifierSettings) -> None:
    check_base_url(settings.base_url)
    switch = config.explain()["classifier.enabled"]
    if not switch.value and switch.source != "default":
        raise PreconditionError(f"{switch.source} sets classifier.enabled to false.", "Remove that, and try again.")


def store_key(settings: ClassifierSettings) -> None:
    """Read a key from a hidden prompt or stdin, and keep it for the URL now in force."""
    typed = click.prompt("API key", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read(4_096)
    key = typed.strip("\ufeff \t\r\n")
    if not key or not key.isascii() or not key.isprintable() or " " in key:
        raise UsageError("That is not an API key: a key is one word of plain characters.", "Paste the key alone.")
    data = DataDir()
    data.create()
    given = ApiKey(key, settings.base_url, time.time(), consent.agents_here())
    write_private(data.key, msgspec.json.encode(given))
