"""Runs sminer on one history as a new user would: offline, with default settings, in a HOME of its own."""

import os
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from sminerd.evaluate.histories import PLACES, LabelledHistory
from sminerd.model.errors import PreconditionError
from sminerd.model.signals import SignalKind

_Answer = TypeVar("_Answer", bound=Struct)


class MinedFinding(Struct, frozen=True):
    id: str
    rule: str
    ready: bool


class MinedSignal(Struct, frozen=True):
    kind: SignalKind
    session: str
    timestamp: datetime
    excerpt: str
    confirmed: bool
    findings: tuple[str, ...]


class _Ranking(Struct, frozen=True):
    findings: list[MinedFinding]


class _SignalList(Struct, frozen=True):
    signals: list[MinedSignal]


def mine(history: LabelledHistory, weights: Path | None) -> tuple[list[MinedFinding], list[MinedSignal]]:
    """The findings in the report's order, and every signal."""
    with tempfile.TemporaryDirectory(prefix="sminer-evaluate-") as home:
        for name, place in PLACES.items():
            if (history.folder / name).is_dir():
                Path(home, place).parent.mkdir(parents=True, exist_ok=True)
                Path(home, place).symlink_to((history.folder / name).resolve())
        environment = {
            "HOME": home,
            "PATH": os.environ.get("PATH", os.defpath),
            "LANG": "C.UTF-8",
            "SMINER_WINDOW": "all",
            "SMINER_OFFLINE": "1",
            **({"SMINER_JUDGE_WEIGHTS": str(weights.resolve())} if weights else {}),
        }
        return (
            _ask(history, environment, ["report"], _Ranking).findings,
            _ask(history, environment, ["signal", "list"], _SignalList).signals,
        )


def _ask(history: LabelledHistory, environment: dict[str, str], words: list[str], answer: type[_Answer]) -> _Answer:
    command = [sys.executable, "-m", "sminerctl", *words, "--json"]
    done = subprocess.run(
        command, env=environment, cwd=environment["HOME"], stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if done.returncode:
        raise PreconditionError(
            f"`sminerctl {' '.join(words)}` failed on {history.name}: {done.stderr.decode(errors='replace').strip()}",
            "Mend the cause, or choose other histories with --history.",
        )
    return msgspec.json.decode(done.stdout, type=answer)
