"""The service as a systemd user unit."""

import re
import shlex
from pathlib import Path

from sminerctl.service.launch import Launch
from sminerctl.service.manager import Manager, attempt, complaint, run
from sminerd.paths import config_file

UNIT = "sminerd.service"
_SYSTEMCTL = ("systemctl", "--user")
_JOURNALCTL = ("journalctl", "--user", "--unit", UNIT, "--no-pager", "--quiet", "--output=cat")


class Systemd(Manager):
    name = "systemd"
    answer_seconds = 15  # `systemctl` has waited for the daemon's READY=1 already

    @property
    def file(self) -> Path:
        return config_file().parents[1] / "systemd" / "user" / UNIT

    def render(self, launch: Launch) -> str:
        command = launch.command
        if re.search(r"""[$"'\\]""", command[0]):  # which systemd takes in an argument, but not in the program's path
            command = ("/usr/bin/env", *command)
        lines = [
            "ExecStart=" + " ".join(_quoted(word.replace("$", "$$")) for word in command),
            *("Environment=" + _quoted(f"{name}={value}") for name, value in launch.environment.items()),
        ]
        return re.sub(r"(?m)^ExecStart=.*", lambda _: "\n".join(lines), self.template().decode())

    def read(self) -> Launch:
        unit = self.file.read_text("utf-8")
        command = [word.replace("$$", "$") for word in _words(unit, "ExecStart") if word != "/usr/bin/env"]
        if not command:
            raise ValueError("it has no ExecStart")
        return Launch(tuple(command), dict(word.split("=", 1) for word in _words(unit, "Environment")))

    def why_absent(self) -> str:
        return complaint(attempt(*_SYSTEMCTL, "show-environment"))

    def is_active(self) -> bool:
        return not attempt(*_SYSTEMCTL, "is-active", "--quiet", UNIT).returncode

    def enable(self) -> None:
        run(*_SYSTEMCTL, "daemon-reload")
        # The manager may not share this shell's XDG_CONFIG_HOME. Given a path, it links the unit in.
        run(*_SYSTEMCTL, "enable", UNIT if self.file.parents[2] == Path.home() / ".config" else str(self.file))

    def start(self) -> None:
        self._afresh("start")

    def restart(self) -> None:
        self._afresh("restart")

    def _afresh(self, verb: str) -> None:
        attempt(*_SYSTEMCTL, "reset-failed", UNIT)  # or a unit that has hit its start limit is refused
        run(*_SYSTEMCTL, verb, UNIT)

    def stop(self) -> None:
        run(*_SYSTEMCTL, "stop", UNIT)

    def remove(self) -> None:
        attempt(*_SYSTEMCTL, "disable", UNIT)
        (self.file.parent / "default.target.wants" / UNIT).unlink(missing_ok=True)
        self.file.unlink(missing_ok=True)
        attempt(*_SYSTEMCTL, "daemon-reload")
        attempt(*_SYSTEMCTL, "reset-failed", UNIT)

    def journal(self, lines: int, *, follow: bool) -> list[str]:
        """Empty where the journal isn't kept on disk: a user then can't read any of it."""
        last = attempt(*_JOURNALCTL, "--lines=1")
        if last.returncode or not last.stdout.strip():
            return []
        return [*_JOURNALCTL, f"--lines={lines}", *(["--follow"] if follow else [])]


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w/.=-]+", word):
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _words(unit: str, key: str) -> list[str]:
    words = (word for value in re.findall(rf"(?m)^{key}=(.*)", unit) for word in shlex.split(value))
    return [re.sub("%[%h]", lambda found: "%" if found[0] == "%%" else str(Path.home()), word) for word in words]
