"""The steps of an analysis on a real database, without a daemon or a child."""

from sminerd.model.settings import Settings
from sminerd.pipeline import analysis, proposing
from sminerd.pipeline.analysis import Due
from sminerd.pipeline.grouping import regroup
from sminerd.pipeline.jobs import Clustering, GroupingJob
from sminerd.pipeline.nearby import regroup_nearby
from sminerd.store import evidence, findings

SETTINGS = Settings()
CLUSTERING = Clustering.of(SETTINGS, offline=True)


class Analyses:
    """Each step first reads what is new."""

    def __init__(self, stages):
        self.stages, self.db = stages, stages.db

    def due(self):
        return analysis.grouping_due(self.stages.read().db, SETTINGS)

    def everything(self):
        self.stages.read()
        for part in regroup(GroupingJob(str(self.db.path), CLUSTERING)):
            analysis.store_grouping(self.db, SETTINGS, part)
        return self.findings()

    def nearby(self):
        """Gives the part of the grouping that was made again."""
        assert self.due() is not Due.EVERYTHING
        with self.db.read() as db:
            part = regroup_nearby(db, CLUSTERING)
        analysis.store_grouping(self.db, SETTINGS, part)
        return part.regrouped.within

    def propose(self):
        """Gives the titles of the findings whose proposal was made again."""
        self.nearby()
        if (job := analysis.proposing_due(self.db, SETTINGS.min_count)) is None:
            return set()
        proposed = proposing.propose(job)
        assert analysis.store_proposed(self.db, job, proposed)
        with self.db.read() as db:
            return {one.title for one in findings.load(db, proposed.proposals).values()}

    def findings(self):
        """By id: the title, and the turn, kind and sentence of each piece of evidence."""
        with self.db.read() as db:
            known = findings.load(db)
            return {
                name: (
                    known[name].title,
                    {(one.evidence.turn, one.evidence.kind, one.evidence.sentence) for one in held},
                )
                for name, held in evidence.by_finding(db).items()
            }

    def sizes(self):
        return sorted(len(held) for _, held in self.findings().values())

    def stored(self, words):
        with self.db.read() as db:
            (found,) = [one for one in findings.load(db).values() if words in one.title]
        return found
