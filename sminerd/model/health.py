"""What `doctor` asks of a running daemon."""

from msgspec import Struct


class Delivery(Struct, frozen=True):
    """What became of a notification, or would."""

    delivered: bool
    message: str
    hint: str = ""
    unanswered: bool = False  # it went out and no answer came, so it may have been shown


class Checkup(Struct, frozen=True):
    damage: str  # what is wrong with the database; empty if it is sound
    desktop: Delivery  # found out without sending anything
    notifications_enabled: bool
