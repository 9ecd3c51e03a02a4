"""How a service starts the daemon, so that it sees what this shell sees."""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from sminerd import config
from sminerd.model.errors import UsageError
from sminerd.paths import DataDir, config_file, write_private

_AGENTS_FOLDERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
PLACES = (*_AGENTS_FOLDERS, "OPENCODE_DB", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
_PROXIES = tuple(spell(f"{kind}_proxy") for kind in ("https", "all", "no") for spell in (str.upper, str.lower))
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR")


class Launch(Struct, frozen=True):
    command: tuple[str, ...]
    environment: dict[str, str]


def from_here(flags: Mapping[str, Any]) -> Launch:
    """For this installation. Raises UsageError for a bad setting."""
    launch = Launch(program(), places() | _network() | _settings(flags))
    for text in (*launch.command, *launch.environment.values()):
        if any(c < " " or "\ud800" <= c <= "\udfff" for c in text):
            raise UsageError(f"A service file can't hold {text!r}.", "Use a name in UTF-8, with no control character.")
    return launch


def program() -> tuple[str, ...]:
    script = Path(sys.executable).with_name("sminerd")
    return (str(script),) if script.is_file() else (sys.executable, "-P", "-m", "sminerd.main")


def places() -> dict[str, str]:
    """A shell's variables don't reach a service."""
    given = {name: value for name in PLACES if (value := os.environ.get(name))}
    given |= {name: str(Path(given[name]).expanduser().absolute()) for name in _AGENTS_FOLDERS if name in given}
    # OPENCODE_DB may be a name within OpenCode's own folder. A relative XDG variable counts for nothing.
    return {name: place for name, place in given.items() if name == "OPENCODE_DB" or Path(place).is_absolute()}


def _network() -> dict[str, str]:
    """What the `api` way needs to get out. Others can read a service's file, so no password goes into it."""
    proxies = {name: value for name in _PROXIES if (value := os.environ.get(name)) and "@" not in value}
    certificates = {name: str(Path(value).absolute()) for name in _CERTIFICATES if (value := os.environ.get(name))}
    return proxies | certificates


def keep_private_proxies() -> None:
    """The proxies that have a password go into the data directory, where the service finds them."""
    data = DataDir()
    if proxies := {name: value for name in _PROXIES if "@" in (value := os.environ.get(name, ""))}:
        data.create()
        write_private(data.proxies, json.dumps(proxies).encode())
    else:
        data.proxies.unlink(missing_ok=True)


def _settings(flags: Mapping[str, Any]) -> dict[str, str]:
    """Those from flags and variables. To drop `offline` or an exclusion would be to do what the user forbade."""
    given = {
        config.variable(key): setting.value
        for key, setting in config.explain(flags).items()
        if (key in flags or setting.source == config.variable(key)) and key != "distill.command"  # it may hold a key
    }
    if (patterns := config.variable("redact.patterns")) in given:
        raise UsageError(
            f"{patterns} is set. A pattern can spell out a secret, and others can read a service's environment.",
            f"Set redact.patterns in {config_file()} instead, and unset the variable.",
        )
    for name, value in given.items():
        if name.endswith("_URL") and "@" in value:
            raise UsageError(
                f"{name} holds a password, and others can read a service's environment.",
                f"Set it in {config_file()} instead, and unset the variable.",
            )
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in given.items()}
