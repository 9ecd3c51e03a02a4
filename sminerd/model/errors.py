"""The errors that users see. Each names its cause and its cure."""

from typing import ClassVar


class SminerError(Exception):
    code: ClassVar[str] = "failure"
    exit_code: ClassVar[int] = 1

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def as_json(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message, "hint": self.hint}


class UsageError(SminerError):
    """A bad argument, setting or input file."""

    code = "usage"
    exit_code = 2


class NotFoundError(SminerError):
    code = "not_found"
    exit_code = 4


class PreconditionError(SminerError):
    """The request is sound, but the state of things doesn't allow it."""

    code = "precondition"
    exit_code = 5


def error_for(code: str, message: str, hint: str) -> SminerError:
    """The error that a reply on the socket stands for."""
    known = {kind.code: kind for kind in (UsageError, NotFoundError, PreconditionError)}
    return known.get(code, SminerError)(message, hint)
