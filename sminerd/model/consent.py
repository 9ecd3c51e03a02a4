"""The ways to a language model, and what the user has agreed to send by each."""

from enum import StrEnum

from msgspec import Struct

from sminerd.model.settings import DistillSettings

MESSAGES_ONLY = "With a key alone, the classifier sends only your messages, each with the agent's last action."
HOW_TO_WIDEN = "To have it write fixes, which takes your instruction files too, run `sminerctl distill --with api`."


class WayName(StrEnum):
    CLAUDE = "claude"  # the user's own Claude Code, started by `sminerctl distill`
    API = "api"  # the Messages API, called by the daemon
    LOCAL = "local"  # a server on this machine
    COMMAND = "command"  # any program
    PLUGIN = "plugin"  # `/sminer:review`, inside a session of Claude Code


class Consent(Struct, frozen=True):
    """Leave to send tasks by one way to one recipient."""

    way: WayName
    recipient: str  # an address, or a command line
    agents: tuple[str, ...] = ("claude-code",)  # whose sessions may be shown; the first consents named none


class Agreed(Struct, frozen=True):
    """What `distill` remembers between runs."""

    consents: tuple[Consent, ...] = ()  # at most one for each way
    first_choice: DistillSettings | None = None  # the defaults of the `distill.*` settings
    last_finished: str = ""  # the way and model of the last run that got to its end

    def consent_for(self, way: WayName) -> Consent | None:
        return next((consent for consent in self.consents if consent.way is way), None)

    def covers(self, way: WayName, recipient: str) -> bool:
        consent = self.consent_for(way)
        return consent is not None and consent.recipient == recipient

    def agents(self, way: WayName, recipient: str) -> tuple[str, ...]:
        """Those whose sessions may go there; none without a consent."""
        consent = self.consent_for(way)
        return consent.agents if consent and consent.recipient == recipient else ()
