"""What the daemon asks of an analysis child. Kept apart from the jobs themselves, whose imports are heavy."""

from msgspec import Struct

from sminerd.model.findings import Finding
from sminerd.model.settings import Embeddings, Settings


class Clustering(Struct, frozen=True):
    embeddings: Embeddings
    threshold: float | None
    offline: bool

    @staticmethod
    def of(settings: Settings, offline: bool) -> "Clustering":
        return Clustering(settings.embeddings, settings.cluster.threshold, settings.offline or offline)


class AnalysisJob(Struct, frozen=True):
    database: str
    clustering: Clustering
    min_count: int  # smaller findings get no proposal
    now: float


class ProposalJob(Struct, frozen=True):
    database: str
    findings: list[Finding]


class PairsJob(Struct, frozen=True):
    pairs: list[tuple[str, str]]
    clustering: Clustering
