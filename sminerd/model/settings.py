"""The settings, and their defaults."""

import math
import re
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from sminerd.model.agents import TITLES, AgentName
from sminerd.model.errors import UsageError

DAY = 86_400
_UNITS = {"h": 3_600, "d": DAY, "w": 7 * DAY}


def seconds(span: str) -> float:
    """The length of a window such as `90d`; infinite for `all`."""
    spelled = span.strip().lower()
    if spelled == "all":
        return math.inf
    if match := re.fullmatch(r"([1-9]\d{0,8}) ?([hdw])", spelled):
        return int(match[1]) * _UNITS[match[2]]
    raise UsageError(f"{span!r} is not a length of time.", "Write it as 12h, 90d, 2w or all.")


class Redact(Struct, frozen=True):
    patterns: tuple[str, ...] = ()


class ClassifierSettings(Struct, frozen=True):
    enabled: bool = False
    model: str = "claude-haiku-5-5"
    base_url: str = "https://api.anthropic.com"
    max_calls_per_run: Annotated[int, Meta(ge=0)] = 500
    max_calls_per_day: Annotated[int, Meta(ge=0)] = 500
    scope: Literal["candidates", "all"] = "candidates"
    timeout: Annotated[float, Meta(gt=0, le=600)] = 300  # seconds for one call


class DistillSettings(Struct, frozen=True):
    way: Literal["", "claude", "api", "local", "command"] = field(default="", name="with")
    model: str = ""  # empty: the way's own default
    url: str = "http://127.0.0.1:11434"  # of the local server
    command: str = ""
    context: Annotated[int, Meta(ge=0)] = 0  # tokens that the local model takes; 0: ask its server
    timeout: Annotated[float, Meta(gt=0, le=DAY)] = 900  # seconds for one task, by any way but `api`


class Embeddings(Struct, frozen=True):
    provider: Literal["builtin", "ollama", "auto"] = "builtin"
    model: str = "nomic-embed-text"
    url: str = "http://127.0.0.1:11434"
    agents: tuple[AgentName, ...] = ("claude-code",)  # whose words may go to a server on another machine


class JudgeSettings(Struct, frozen=True):
    weights: str = ""  # empty: the packaged file


class ClusterSettings(Struct, frozen=True):
    threshold: Annotated[float, Meta(gt=0, le=1)] | None = None  # None: the embedder's own


class Notifications(Struct, frozen=True):
    enabled: bool = True


class Settings(Struct, frozen=True):
    roots: tuple[str, ...] = ()
    agents: tuple[AgentName, ...] = tuple(TITLES)
    window: str = "90d"
    retention: str = "365d"
    min_count: Annotated[int, Meta(ge=1, le=1_000_000)] = 3
    offline: bool = False
    exclude_repos: tuple[str, ...] = ()
    redact: Redact = Redact()
    classifier: ClassifierSettings = ClassifierSettings()
    distill: DistillSettings = DistillSettings()
    embeddings: Embeddings = Embeddings()
    judge: JudgeSettings = JudgeSettings()
    cluster: ClusterSettings = ClusterSettings()
    notifications: Notifications = Notifications()
