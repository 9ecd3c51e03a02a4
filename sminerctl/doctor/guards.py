"""Checks that each guard is whole and registered. A broken one lets every call through, and says nothing."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sminerctl.doctor import stored
from sminerctl.doctor.check import Facts, Result, fail, off, ok, warn
from sminerctl.render.clean import counted
from sminerd.paths import claude_dir

_FOLDER = "hooks/sminer"
_SETTINGS = ("settings.json", "settings.local.json")
_REGISTRATION = re.compile(rf"""{_FOLDER}/guard\.py["']? ([\w-]+)""")


def installed(facts: Facts) -> Iterator[Result]:
    """Looks where accepted guards belong, in the user's Claude directory, and in the project around this folder."""
    accepted = {name: _claude_folder(one.target) for name, one in stored.accepted_guards(facts.data).items()}
    around = [folder / ".claude" for folder in (Path.cwd(), *Path.cwd().parents) if folder != Path.home()]
    results = [
        result
        for folder in dict.fromkeys((claude_dir(), *accepted.values(), *around))
        for result in _guards_in(folder, accepted)
    ]
    if not results:
        yield off("None is installed.")
    elif not shutil.which("python3"):
        yield fail("Guards run with python3, which is not on the PATH.", "Install Python 3.9 or later.")
    elif whole := results.count(None):
        yield ok(f"{counted(whole, 'guard')} installed and registered.")
    yield from filter(None, results)


def _claude_folder(target: str) -> Path:
    above, found, _ = target.rpartition(f"/{_FOLDER}/")
    return Path(above) if found else Path(target).parent


def _guards_in(folder: Path, accepted: Mapping[str, Path]) -> Iterator[Result | None]:
    """What is wrong with each guard; None for one that is whole."""
    expected = {name for name, place in accepted.items() if place == folder}
    present = {path.stem for path in (folder / _FOLDER).glob("*.json")}
    settings = {folder / name: _object(folder / name) for name in _SETTINGS if (folder / name).is_file()}
    hooks = [command for one in settings.values() for command in _commands((one or {}).get("hooks"))]
    registered = {name for command in hooks for name in _REGISTRATION.findall(command)}
    if not (names := expected | present | registered):
        return
    for path, content in settings.items():
        if content is None:
            yield fail(f"{path} is not valid JSON, so its guards don't run.", "Mend the file.")
            return
        if content.get("disableAllHooks"):
            yield warn(f"{path} sets disableAllHooks, so no guard runs there.", "Remove that setting.")
            return
    for name in sorted(names):
        yield _guard(folder, name, registered=name in registered, accepted=name in expected)


def _guard(folder: Path, name: str, *, registered: bool, accepted: bool) -> Result | None:
    data, script = folder / _FOLDER / f"{name}.json", folder / _FOLDER / "guard.py"
    cure = (
        f"Install it with `sminerctl finding accept {name} --apply`, or `sminerctl finding undo {name}` if it is to go."
        if accepted
        else f"Restore it from version control, or delete {data} and its entry in {folder / _SETTINGS[0]}."
    )
    if not (registered or data.exists()):
        return warn(f"Guard {name} was accepted, but is not installed in {folder}.", cure)
    if missing := [path for path in (data, script) if not path.is_file()]:
        return fail(f"Guard {name} lets everything through: {missing[0]} is missing.", cure)
    if _object(data) is None:
        return fail(f"Guard {name} lets everything through: {data} is not valid JSON.", "Mend the file.")
    if not registered:
        return fail(f"Guard {name} never runs: {folder / _SETTINGS[0]} doesn't register it.", cure)
    return None


def _object(path: Path) -> dict[str, Any] | None:
    try:
        content = json.loads(path.read_bytes().strip() or b"{}")
    except (ValueError, RecursionError):
        return None
    return content if isinstance(content, dict) else None


def _commands(hooks: Any) -> Iterator[str]:
    """Every string, since a settings file can have any shape."""
    if isinstance(hooks, str):
        yield hooks
    elif isinstance(hooks, dict | list):
        for part in hooks.values() if isinstance(hooks, dict) else hooks:
            yield from _commands(part)
