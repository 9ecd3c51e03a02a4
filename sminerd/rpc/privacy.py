"""The `forget` method."""

import os
import shutil
from pathlib import Path, PureWindowsPath

from sminerd.ingest.claude_code.state import without_text
from sminerd.ingest.repos import fingerprint
from sminerd.model.errors import SminerError, UsageError
from sminerd.model.requests import Forget
from sminerd.model.views import Forgotten
from sminerd.paths import is_within
from sminerd.rpc.call import Call
from sminerd.rpc.reading import repository
from sminerd.store import erasure, meta, recovery
from sminerd.workers import labels
from sminerd.workers.analyst import ANALYSED


def forget(call: Call, request: Forget) -> Forgotten:
    """Erase a repository from the database, its backups, the patches and the labels, and never read it again."""
    repo = repository(call, request.repo)
    if not (Path(repo).is_absolute() or PureWindowsPath(repo).is_absolute()) or repo == "/":
        raise UsageError(f"{request.repo!r} is not the path of a repository.", "Give its absolute path.")
    spellings = {repo, os.path.realpath(repo) if repo.startswith("/") else repo}

    def covers(scene_repo: str, cwd: str) -> bool:
        return any(is_within(folder, spelling) for folder in (scene_repo, cwd) for spelling in spellings)

    data = call.runtime.data
    with call.daemon.upkeep.lock:
        # Files go before the commit, so that a `forget` that was killed still finds them when it is run again.
        with call.db.write(durable=True) as db:
            erased = erasure.forget(db, map(fingerprint, spellings), covers, without_text)
            meta.put(db, ANALYSED, None)  # it lists the repository's files
            call.daemon.ingester.reach.forgot()
            labels.erase(data, lambda row: labels.turn_of(row) in erased.turns or covers(str(row.get("repo", "")), ""))
            for artifact in erased.artifacts:
                _remove(data.root / artifact)
            recovery.remove_backups(data)
            _empty_logs(data.log)
        if not call.db.scrub():
            raise SminerError("The repository is erased, but the database's log may hold traces.", "Run this again.")
        call.daemon.upkeep.back_up()
    call.daemon.ingester.sweep_soon()
    call.daemon.analyst.soon()
    return Forgotten(repo, len(erased.turns), len(erased.findings))


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _empty_logs(log: Path) -> None:
    """A log can name a transcript, whose path spells out its repository."""
    for path in log.parent.glob(f"{log.name}*"):
        os.truncate(path, 0)
