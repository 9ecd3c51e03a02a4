"""A turn's id and time, and the limits on its texts. They are the same for every agent."""

from datetime import UTC, datetime

from sminerd.model.digests import digest

CONTEXT_LIMIT = 300  # characters kept of each end of the agent's text
NAME_LIMIT = 200
PATH_LIMIT = 1_000


def short_hash(text: str) -> int:
    """A positive 63-bit number, which SQLite stores in eight bytes."""
    return digest(text.encode())


def seconds_of(timestamp: str) -> float:
    """0 if it is no timestamp."""
    try:
        moment = datetime.fromisoformat(timestamp)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return 0.0


def timestamp_of(milliseconds: int) -> str:
    """As `2026-03-01T09:30:00.000Z`; empty if there is no such time."""
    try:
        moment = datetime.fromtimestamp(milliseconds / 1000, UTC)
    except (ValueError, OverflowError, OSError):
        return ""
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
