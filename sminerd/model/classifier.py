"""The `api` way's key and preview, and the records of `feedback export` and `import`."""

import ipaddress
from urllib.parse import urlsplit

from msgspec import Struct

from sminerd.model.errors import UsageError


class ApiKey(Struct, frozen=True):
    """The key file. The key is used with this URL and no other.

    Giving a key is consent to send messages. Instruction files and commands need a `Consent` as well.
    """

    key: str
    base_url: str
    given_at: float = 0
    agents: tuple[str, ...] = ("claude-code",)  # whose messages may be sent; the first key files named none

    def __repr__(self) -> str:
        return f"ApiKey(base_url={self.base_url!r})"  # so that no log or traceback can show the key


def is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_base_url(url: str) -> None:
    if not (url.startswith("https://") or (url.startswith("http://") and is_loopback(url))):
        raise UsageError(
            f"classifier.base_url is {url!r}, which is neither HTTPS nor on this machine.",
            "Use an https:// URL, or an http:// one on 127.0.0.1.",
        )


class Request(Struct, frozen=True):
    """One call, exactly as it is sent."""

    purpose: str  # "messages" for the read step, else "finding"
    system: str  # empty, since a task's prompt holds its instructions
    content: str


class Preview(Struct, frozen=True):
    base_url: str
    model: str
    idle_because: str  # why nothing would be sent as things stand
    candidates: int
    calls: int
    input_tokens: int  # these three are rough
    output_tokens: int
    dollars: float
    requests: tuple[Request, ...]


class ExportedSession(Struct, frozen=True):
    session_id: str
    cwd: str
    ts: str
    user_turns: tuple[str, ...]


class Export(Struct, frozen=True):
    pending: int  # the sessions with messages that haven't been reviewed, these included
    sessions: tuple[ExportedSession, ...]


class Rejected(Struct, frozen=True):
    quote: str
    session_id: str
    reason: str


class Imported(Struct, frozen=True):
    imported: int
    reviewed: int  # the other messages of the latest export
    rejected: tuple[Rejected, ...]


class Skill(Struct, frozen=True):
    name: str
    text: str
