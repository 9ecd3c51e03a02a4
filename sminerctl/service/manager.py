"""What sminer needs of a service manager."""

import shlex
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from sminerctl.service.launch import Launch
from sminerd.model.errors import SminerError

_PATIENCE = 100  # seconds; systemd gives a unit 90 to start or stop
_NOT_FOUND = 127


class Manager(ABC):
    name: ClassVar[str]
    answer_seconds: ClassVar[float]  # how long after `start` the daemon may take to answer

    @property
    @abstractmethod
    def file(self) -> Path:
        """Where the service is defined."""

    @abstractmethod
    def render(self, launch: Launch) -> str: ...

    @abstractmethod
    def read(self) -> Launch:
        """What the installed file launches. Raises ValueError if it doesn't say."""

    @abstractmethod
    def why_absent(self) -> str:
        """Empty if the manager answers."""

    @abstractmethod
    def is_active(self) -> bool: ...

    @abstractmethod
    def enable(self) -> None:
        """Take note of the file, and start the service at each login."""

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def restart(self) -> None:
        """From the file as it is now, whether or not the service is running."""

    @abstractmethod
    def remove(self) -> None:
        """Delete the service, which has been stopped. This works with no manager, too."""

    def journal(self, lines: int, *, follow: bool) -> list[str]:
        """The command that prints the service's log; empty if there is only the daemon's own file."""
        return []

    def template(self) -> bytes:
        here = Path(__file__).parent
        shipped = here / "templates" / self.name
        return ((shipped if shipped.is_dir() else here.parents[1] / self.name) / self.file.name).read_bytes()


def attempt(*command: str) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=_PATIENCE
        )
    except FileNotFoundError:
        return subprocess.CompletedProcess(command, _NOT_FOUND, "", f"{command[0]} is not installed")
    except subprocess.TimeoutExpired:
        raise SminerError(f"`{shlex.join(command)}` doesn't end.", "See `sminerctl service logs`.") from None


def complaint(done: "subprocess.CompletedProcess[str]") -> str:
    """Why a command failed; empty if it didn't."""
    if not done.returncode:
        return ""
    return (done.stderr.strip() or done.stdout.strip() or f"exit code {done.returncode}").splitlines()[0].rstrip(".")


def run(*command: str) -> None:
    if cause := complaint(attempt(*command)):
        raise SminerError(f"`{shlex.join(command)}` failed: {cause}.", "`sminerctl doctor` may say why.")
