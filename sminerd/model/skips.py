"""What a stage left out because sminer's own code failed on it, and how the user is told."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from sminerd.model.status import Problem

STORED_AS = "skips"  # their key in the table `meta`, where `doctor` also looks


class Stage(StrEnum):
    SCAN = "scan"
    READ = "read"
    PARSE = "parse"
    JUDGE = "judge"
    DETECT = "detect"
    CLUSTER = "cluster"
    PROPOSE = "propose"
    BACKTEST = "backtest"
    AUDIT = "audit"
    PLAN = "plan"
    CHECK = "check"
    UPKEEP = "upkeep"


class Skip(Struct, frozen=True, array_like=True):
    """It holds no text from a transcript and no path, so that there is nothing in it to redact or to forget."""

    stage: Stage
    subject: str  # tells one skipped thing from another: a turn's id, or else a digest
    cause: str  # such as `KeyError at judge/features.py:40`


# What each stage was doing, and to what: in the singular, and in the plural.
_WORK = {
    Stage.SCAN: ("list the sessions of", "agent", "agents"),
    Stage.READ: ("read", "transcript", "transcripts"),
    Stage.PARSE: ("parse", "line of a transcript", "lines of transcripts"),
    Stage.JUDGE: ("judge", "message", "messages"),
    Stage.DETECT: ("look for friction in", "turn", "turns"),
    Stage.CLUSTER: ("group", "message", "messages"),
    Stage.PROPOSE: ("propose a fix for", "finding", "findings"),
    Stage.BACKTEST: ("backtest", "guard", "guards"),
    Stage.AUDIT: ("make", "check of the audit", "checks of the audit"),
    Stage.PLAN: ("write distill's prompt for", "message, rule or finding", "messages, rules or findings"),
    Stage.CHECK: ("check", "answer of a language model", "answers of a language model"),
    Stage.UPKEEP: ("do", "nightly backup and pruning", "nightly backups and prunings"),
}
_CURE = (
    "The rest was done. `sminerctl analyze` tries again, and so does the service each night. "
    "If it goes on, upgrade sminer, or report it with the output of `sminerctl service logs`."
)


def as_problems(skips: Iterable[Skip]) -> list[Problem]:
    """One for each stage, with the count and the latest cause."""
    by_stage: defaultdict[Stage, list[Skip]] = defaultdict(list)
    for skip in skips:
        by_stage[skip.stage].append(skip)
    return [_problem(stage, by_stage[stage]) for stage in Stage if stage in by_stage]


def _problem(stage: Stage, skips: list[Skip]) -> Problem:
    verb, one, many = _WORK[stage]
    counted = f"1 {one}" if len(skips) == 1 else f"{len(skips):,} {many}"
    return Problem(f"sminer failed to {verb} {counted} ({skips[-1].cause}).", _CURE)
