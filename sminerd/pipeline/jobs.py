"""What the daemon asks of an analysis child. Kept apart from the jobs themselves, whose imports are heavy."""

from msgspec import Struct

from sminerd.model.audit import Audit
from sminerd.model.distilled import Checked, HandedOut
from sminerd.model.findings import Finding
from sminerd.model.requests import NextTasks
from sminerd.model.settings import Embeddings, Settings
from sminerd.model.tasks import Task, TaskAnswer, Tasks


class Clustering(Struct, frozen=True):
    embeddings: Embeddings
    threshold: float | None
    offline: bool

    @staticmethod
    def of(settings: Settings, offline: bool) -> "Clustering":
        return Clustering(settings.embeddings, settings.cluster.threshold, settings.offline or offline)


class GroupingJob(Struct, frozen=True):
    database: str
    clustering: Clustering


class ProposingJob(Struct, frozen=True):
    database: str
    min_count: int  # smaller findings get no proposal
    now: float
    files_changed: bool = True  # or anything else that all proposals depend on
    only: frozenset[str] | None = None  # just these findings' proposals, so that they can be announced


class ReproposeJob(Struct, frozen=True):
    database: str
    findings: list[Finding]


class AuditJob(Struct, frozen=True):
    database: str
    repo: str  # empty for all
    since: float
    roots: tuple[str, ...]
    patterns: tuple[str, ...]  # the user's own, to redact
    excluded: tuple[str, ...] = ()  # the setting `exclude_repos`
    examined: bytes = b""  # the result of `examine`, if that was run ahead


class Audited(Struct, frozen=True):
    audit: Audit
    fixes: list[Finding]
    repos: list[str]  # those that were audited, with "" for the user's own files
    consulted: dict[str, str]  # path -> its state when it was read
    first_seen: dict[int, float]


class PairsJob(Struct, frozen=True):
    pairs: list[tuple[str, str]]
    clustering: Clustering


class TasksJob(Struct, frozen=True):
    database: str
    settings: Settings
    request: NextTasks
    now: float
    count_only: bool = False  # the totals have no characters, so no prompt is made


class PlannedTask(Struct, frozen=True):
    task: Task
    subjects: tuple[str, ...]


class TaskPlan(Struct, frozen=True):
    """What `distill` has left to do."""

    tasks: tuple[PlannedTask, ...]  # as many as were asked for
    totals: Tasks  # of all that wait
    settled: dict[int, int | None]  # messages that need no task: each with its twin that has been read, if any
    decisions: int


class AnswersJob(Struct, frozen=True):
    database: str
    settings: Settings
    answers: tuple[TaskAnswer, ...]


class CheckedAnswer(Struct, frozen=True):
    task: HandedOut | None  # None if no task with the answer's id waits
    checked: Checked = Checked()
    reason: str = ""  # for its rejection, in whole or in part
