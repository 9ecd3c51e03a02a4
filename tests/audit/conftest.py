import os
import subprocess
import time

import pytest

from sminerd.pipeline.auditing import audit
from sminerd.pipeline.jobs import AuditJob


class Project:
    """A repository with dated commits, audited in this process."""

    def __init__(self, repo, stages):
        self.repo, self.stages = repo, stages

    def commit(self, files, days_ago=20):
        """A file whose text is None is deleted."""
        for name, text in files.items():
            path = self.repo / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_text(text)
        date = f"{int(time.time()) - days_ago * 86400} +0000"
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for arguments in (["add", "-A"], [*identity, "commit", "-q", "-m", "Work"], ["clean", "-qfd"]):
            subprocess.run(["git", *arguments], cwd=self.repo, env=os.environ | {"GIT_AUTHOR_DATE": date}, check=True)

    def audited(self):
        return audit(AuditJob(str(self.stages.read().db.path), str(self.repo), 0, (), ()))

    def notes(self, kind):
        return [note for note in self.audited().audit.notes if note.kind == kind]

    def kept(self):
        return [(rule.line, rule.count) for rule in self.audited().audit.kept]

    def fix(self):
        (finding,) = self.audited().fixes
        return finding.proposal


@pytest.fixture
def project(repo, stages):
    return Project(repo, stages)
