"""What the user is told before anything is sent, and the record of what they agreed to."""

import msgspec
from msgspec.structs import replace

from sminerctl.render.clean import counted
from sminerd import config
from sminerd.model.agents import titles
from sminerd.model.consent import Agreed, Consent, WayName
from sminerd.model.settings import DistillSettings
from sminerd.model.tasks import Tasks
from sminerd.paths import DataDir, write_private

_WHAT_GOES = """\
  - the messages that you typed, each with what the agent had just done and said
  - commands that the agent ran
  - your instruction files (such as CLAUDE.md and AGENTS.md), the agent's memory, slash commands and skills
  - a list of your hooks and deny rules, and some of each repository's file names
Secrets that sminer recognises are redacted first. Nothing of an excluded repository goes."""


def is_on_record(way: WayName, recipient: str) -> bool:
    return config.read_agreed(DataDir()).covers(way, recipient)


def agents_here() -> tuple[str, ...]:
    """Those that a consent given now covers."""
    return config.agents_found(config.load())


def agents_covered(way: WayName, recipient: str) -> tuple[str, ...]:
    return config.read_agreed(DataDir()).agents(way, recipient)


def agents_left_out(way: WayName, recipient: str) -> list[str]:
    """Those that have turned up since the user agreed. All of them, if the user never has."""
    covered = agents_covered(way, recipient)
    return [agent for agent in agents_here() if agent not in covered]


def what_goes() -> str:
    return f"{_WHAT_GOES}\nThis covers any sessions of {titles(agents_here())}."


def amount(waiting: Tasks) -> str:
    return f"{counted(waiting.pending, 'task')} of {waiting.characters:,} characters in all"


def notice(whom: str, waiting: Tasks) -> str:
    """What goes, about how much, and to whom."""
    return (
        f"To word your fixes, a language model needs to read:\n{what_goes()}\n\n"
        f"Waiting now: {amount(waiting)}. Their answers lead to a few more, about one for each repository.\n"
        f"They go to {whom}.\n"
        "Later runs send only what is new. `sminerctl distill --preview` prints the tasks, and sends nothing."
    )


def give(way: WayName, recipient: str) -> None:
    _replace_consent(way, Consent(way, recipient, agents_here()))


def withdraw(way: WayName) -> None:
    if config.read_agreed(DataDir()).consent_for(way):
        _replace_consent(way)


def remember_first_choice(choice: DistillSettings) -> None:
    agreed = config.read_agreed(DataDir())
    if agreed.first_choice is None:
        kept = DistillSettings(choice.way, choice.model, choice.url, choice.command)
        _save(replace(agreed, first_choice=kept))


def last_finished() -> str:
    return config.read_agreed(DataDir()).last_finished


def remember_finished(way: str) -> None:
    _save(replace(config.read_agreed(DataDir()), last_finished=way))


def _replace_consent(way: WayName, *new: Consent) -> None:
    agreed = config.read_agreed(DataDir())
    _save(replace(agreed, consents=(*(one for one in agreed.consents if one.way is not way), *new)))


def _save(agreed: Agreed) -> None:
    data = DataDir()
    data.create()
    write_private(data.agreed, msgspec.json.format(msgspec.json.encode(agreed)) + b"\n")
