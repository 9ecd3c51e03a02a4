"""What a check is given, and what it gives."""

from enum import StrEnum

from msgspec import Struct

from sminerd.model.health import Checkup, Delivery
from sminerd.model.settings import Settings
from sminerd.model.status import DaemonStatus
from sminerd.paths import DataDir


class State(StrEnum):
    OK = "ok"
    OFF = "off"  # not in use, so there is nothing to check
    WARN = "warn"
    FAIL = "fail"


class Result(Struct, frozen=True):
    state: State
    message: str
    hint: str = ""  # the cure; every warning and failure has one


class Check(Struct, frozen=True):
    name: str
    state: State
    message: str
    hint: str


class Facts(Struct, frozen=True):
    """What is found out once, for all checks."""

    data: DataDir
    settings: Settings | None  # None if they are bad
    settings_error: Result | None
    daemon: DaemonStatus
    daemon_error: Result | None  # something listens on the socket, and doesn't answer as it should
    checkup: Checkup | None
    wants_test: bool
    test: Delivery | None


def ok(message: str, hint: str = "") -> Result:
    return Result(State.OK, message, hint)


def off(message: str, hint: str = "") -> Result:
    return Result(State.OFF, message, hint)


def warn(message: str, hint: str) -> Result:
    return Result(State.WARN, message, hint)


def fail(message: str, hint: str) -> Result:
    return Result(State.FAIL, message, hint)
