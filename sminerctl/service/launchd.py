"""The service as a launchd agent."""

import os
import plistlib
import re
import time
from pathlib import Path
from xml.parsers.expat import ExpatError

from sminerctl.service.launch import Launch
from sminerctl.service.manager import Manager, attempt, complaint, run
from sminerd.model.errors import SminerError

LABEL = "dev.sminer.sminerd"
_DOMAIN = f"gui/{os.getuid()}"
_SERVICE = f"{_DOMAIN}/{LABEL}"
_PAUSES = (0.1, 0.2, 0.5, 1, 2, 4, 8)


class Launchd(Manager):
    name = "launchd"
    answer_seconds = 40  # a temporary daemon has 30 to make way

    @property
    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"

    def render(self, launch: Launch) -> str:
        agent = plistlib.loads(self.template())
        agent["ProgramArguments"][:1] = launch.command
        agent["EnvironmentVariables"] |= launch.environment
        return plistlib.dumps(agent, sort_keys=False).decode()

    def read(self) -> Launch:
        try:
            agent = plistlib.loads(self.file.read_bytes())
            program, *arguments = agent["ProgramArguments"]
            return Launch((program, *arguments), dict(agent.get("EnvironmentVariables", {})))
        except (ExpatError, KeyError, TypeError) as error:
            raise ValueError("it is not a property list with ProgramArguments") from error

    def why_absent(self) -> str:
        return complaint(attempt("launchctl", "print", _DOMAIN))

    def _is_loaded(self) -> bool:
        return not attempt("launchctl", "print", _SERVICE).returncode

    def is_active(self) -> bool:
        done = attempt("launchctl", "print", _SERVICE)
        state = re.search(r"(?m)^\s*state = (.*)", done.stdout)  # Apple doesn't promise this format
        return not done.returncode and (state is None or state[1] == "running")

    def enable(self) -> None:
        run("launchctl", "enable", _SERVICE)

    def start(self) -> None:
        if not self.is_active():
            self.restart()

    def stop(self) -> None:
        cause = complaint(attempt("launchctl", "bootout", _SERVICE)) if self._is_loaded() else ""
        if cause and "in progress" not in cause:  # which it says while the daemon is still ending
            raise SminerError(f"`launchctl bootout {_SERVICE}` failed: {cause}.", "Try again, or log out and in.")

    def restart(self) -> None:
        """Not `kickstart`, which wouldn't read the file again."""
        self.stop()
        bootstrap = ("launchctl", "bootstrap", _DOMAIN, str(self.file))
        for pause in _PAUSES:  # it fails until the `bootout` has run its course
            if not attempt(*bootstrap).returncode:
                return
            time.sleep(pause)
        run(*bootstrap)

    def remove(self) -> None:
        self.file.unlink(missing_ok=True)
