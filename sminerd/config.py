"""Reads the settings: a flag, else the environment, else the config file, else the default."""

import os
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from sminerd.model.classifier import ApiKey
from sminerd.model.consent import Agreed
from sminerd.model.errors import UsageError
from sminerd.model.settings import Settings, seconds
from sminerd.paths import DataDir, claude_dir, codex_dir, config_file, decode_saved, gemini_dir, require_utf8

_SWITCHES = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)
_CLIENTS_OWN = ("window", "min_count", "offline", "distill.")  # they travel with a request, or no daemon needs them
_FLAGS = {"roots": "--root", "window": "--since", "min_count": "--min-count", "offline": "--offline"}


class Setting(msgspec.Struct, frozen=True):
    value: Any
    source: str


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        key = prefix + name.lower().replace("-", "_")
        if isinstance(value, dict):
            yield from _flatten(value, key + ".")
        else:
            yield key, value


DEFAULTS = dict(_flatten(msgspec.to_builtins(Settings())))


def variable(key: str) -> str:
    """The environment variable that sets a key."""
    return "SMINER_" + key.upper().replace(".", "_")


def load(flags: Mapping[str, Any] | None = None) -> Settings:
    """The settings in force. `flags` holds the keys that the command line set."""
    settings = _build({key: setting.value for key, setting in explain(flags).items()})
    folders = [("claude-code", root, "`roots`") for root in settings.roots]
    folders += [("codex", str(codex_dir()), "CODEX_HOME"), ("gemini", str(gemini_dir()), "GEMINI_CLI_HOME")]
    for agent, folder, setting in folders:
        if agent in settings.agents:  # or else its sessions would go unread, with nothing said
            require_utf8(os.path.realpath(folder), "a folder of transcripts", f"set {setting} to another")
    return settings


def explain(flags: Mapping[str, Any] | None = None) -> dict[str, Setting]:
    """Every key's value, with where it comes from."""
    require_utf8(Path.home(), "the home folder", "set HOME to another")
    require_utf8(DataDir().root, "the data directory", "set XDG_DATA_HOME to another")
    require_utf8(config_file(), "the config file", "set XDG_CONFIG_HOME to another")
    require_utf8(claude_dir(), "Claude Code's folder", "set CLAUDE_CONFIG_DIR to another")
    found = {key: Setting(value, "default") for key, value in DEFAULTS.items()}
    found["roots"] = Setting((str(claude_dir() / "projects"),), "default")
    if os.path.lexists(DataDir().key):
        found["classifier.enabled"] = Setting(True, "sminerctl classifier enable")
    given = {key: Setting(value, str(config_file())) for key, value in _read_file().items()}
    for key in DEFAULTS:
        if value := os.environ.get(variable(key)):
            given[key] = Setting(value, variable(key))
    given |= {key: Setting(value, _FLAGS[key]) for key, value in (flags or {}).items()}
    given = {key: Setting(_checked(key, setting), setting.source) for key, setting in given.items()}
    return found | _first_choice(given.get("distill.with")) | given


def _first_choice(way: Setting | None) -> dict[str, Setting]:
    """What the user chose at the first `distill`, unless another way is set: a model's name suits one way only."""
    chosen = read_agreed(DataDir()).first_choice
    if chosen is None or (way and way.value != chosen.way):
        return {}
    values = _flatten(msgspec.to_builtins(chosen), "distill.")
    return {key: Setting(value, "sminerctl distill") for key, value in values if value != DEFAULTS[key]}


def digests(settings: Settings) -> dict[str, int]:
    """Lets a client tell whether a daemon has its values, without the daemon saying what they are."""
    values = _flatten(msgspec.to_builtins(settings))
    return {key: zlib.crc32(msgspec.json.encode(value)) for key, value in values if not key.startswith(_CLIENTS_OWN)}


def read_api_key(data: DataDir) -> ApiKey | None:
    """What `classifier enable` stored. No key is ever taken from the environment."""
    try:
        return msgspec.json.decode(data.key.read_bytes(), type=ApiKey)
    except (OSError, ValueError):
        return None


def read_agreed(data: DataDir) -> Agreed:
    """A file that can't be read holds no consent, so the user is asked again."""
    try:
        return msgspec.json.decode(data.agreed.read_bytes(), type=Agreed)
    except (OSError, ValueError):
        return Agreed()


def agents_found(settings: Settings) -> tuple[str, ...]:
    """The agents that are turned on and have sessions on this machine. Claude Code's may be anywhere, so it counts."""
    places: dict[str, list[Path | str]] = {
        "codex": [codex_dir() / "sessions", codex_dir() / "archived_sessions"],
        "opencode": [DataDir().root.with_name("opencode"), os.environ.get("OPENCODE_DB", "")],
        "gemini": [gemini_dir() / "tmp"],
    }
    return tuple(agent for agent in settings.agents if agent not in places or any(map(os.path.exists, places[agent])))


def misspelt_variables() -> list[str]:
    """A warning for each `SMINER_*` variable that sets nothing."""
    from difflib import get_close_matches

    known = [variable(key) for key in DEFAULTS]
    strays = sorted(name for name in os.environ if name.startswith("SMINER_") and name not in known)
    return [f"{name} is not a setting. Did you mean {get_close_matches(name, known, 1, 0)[0]}?" for name in strays]


def _read_file() -> dict[str, Any]:
    path = config_file()
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise UsageError(f"Can't read {path}: {error.strerror}.", "Make it a readable file, or remove it.") from None
    import tomllib  # most users have no config file, and every command comes through here

    try:
        values = dict(_flatten(tomllib.loads(decode_saved(data))))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}.", "Mend that line, and save the file as UTF-8.") from None
    for key in sorted(values.keys() - DEFAULTS.keys()):
        raise UsageError(f"{path} sets {key!r}, which is not a setting.", _suggestion(key))
    return values


def _suggestion(key: str) -> str:
    from difflib import get_close_matches

    close = get_close_matches(key, DEFAULTS, n=1) or get_close_matches(key.rpartition(".")[2], DEFAULTS, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"The settings are: {', '.join(DEFAULTS)}."


def _build(values: Mapping[str, Any]) -> Settings:
    nested: dict[str, Any] = {}
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[name] = value
    return msgspec.convert(nested, Settings, strict=False)


def _checked(key: str, setting: Setting) -> Any:
    """The value in its proper type, or an error that names its source."""
    try:
        built = _build({key: _from_text(key, setting.value) if isinstance(setting.value, str) else setting.value})
        return _refined(key, dict(_flatten(msgspec.to_builtins(built)))[key])
    except (ValueError, RuntimeError, UsageError) as error:
        cause = str(error).partition(" - at ")[0].rstrip(".")
        cure = error.hint if isinstance(error, UsageError) else f"Correct it there; its default is {DEFAULTS[key]!r}."
        raise UsageError(f"Bad {key} from {setting.source}: {cause}.", cure) from None


def _from_text(key: str, text: str) -> Any:
    if isinstance(DEFAULTS[key], bool):
        return _SWITCHES.get(text.strip().lower(), text)
    if key in ("classifier.scope", "distill.with", "embeddings.provider"):
        return text.strip().lower()
    if not isinstance(DEFAULTS[key], tuple):
        return text
    if text.startswith('["'):
        return msgspec.json.decode(text)
    if key in ("agents", "embeddings.agents"):
        return text.lower().replace(",", " ").replace(os.pathsep, " ").split()
    return [text] if key == "redact.patterns" else [part for part in text.split(os.pathsep) if part]


def _refined(key: str, value: Any) -> Any:
    if key in ("window", "retention"):
        seconds(value)
    elif key == "roots":
        return tuple(str(Path(root).expanduser().absolute()) for root in value)
    elif key == "exclude_repos":
        return tuple(str(Path(os.path.expandvars(glob)).expanduser()) for glob in value)
    elif key == "judge.weights" and value:
        return str(Path(value).expanduser().absolute())
    elif key == "redact.patterns":
        _check_patterns(value)
    return value


def _check_patterns(patterns: tuple[str, ...]) -> None:
    import regex

    for number, pattern in enumerate(patterns, 1):
        try:
            regex.compile(pattern)
        except regex.error as error:
            # By number, since a pattern can spell out the very secret that it hides.
            raise UsageError(f"pattern {number} is not a regular expression ({error})", "Mend or remove it.") from None
