"""Erases a repository from the database, its backups, the patches, the labels and the log."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from sminerd.agents.registry import AGENTS
from sminerd.ingest.checkouts import project_of
from sminerd.ingest.repos import Exclusions, alone, fingerprint, in_any_case, in_any_pool
from sminerd.ingest.spelling import as_among, ignores_case
from sminerd.model.errors import SminerError, UsageError
from sminerd.model.views import Forgotten
from sminerd.paths import DataDir, is_within
from sminerd.pipeline import labels
from sminerd.store import erasure, meta, places, recovery
from sminerd.store.database import Connection, Database


def forget(database: Database, data: DataDir, repo: str, erased_from_store: Callable[[], None]) -> Forgotten:
    """It is never read again. `erased_from_store` is called under the write lock, before anything more is stored."""
    with database.read() as db:
        marks = [fingerprint(folder) for folder in _folders(db, repo)]
    covers = Exclusions((), marks).cover

    def without_text(agent: str, state: bytes) -> bytes:
        return AGENTS[agent].without_text(state, lambda folder: covers(folder, folder))

    # Files go before the commit, so that a `forget` that was killed still finds them when it is run again.
    with database.write(durable=True) as db:
        erased = erasure.forget(db, marks, covers, without_text)
        meta.put(db, meta.ANALYSED, None)  # it lists the repository's files
        erased_from_store()
        labels.erase(data, lambda row: labels.turn_of(row) in erased.turns or covers(str(row.get("repo", "")), ""))
        for artifact in erased.artifacts:
            _remove(data.root / artifact)
        _remove(data.tasks)
        recovery.remove_backups(data)
        _empty_logs(data.log)
    if not database.scrub():
        raise SminerError("The repository is erased, but the database's log may hold traces.", "Run this again.")
    return Forgotten(repo, len(erased.turns), len(erased.findings))


def _folders(db: Connection, repo: str) -> set[str]:
    """What is to be forgotten: the repository with all under it, and its worktrees, which may lie anywhere."""
    if not (Path(repo).is_absolute() or PureWindowsPath(repo).is_absolute()) or repo == "/":
        raise UsageError(f"{repo!r} is not the path of a repository.", "Give its absolute path.")
    real = os.path.realpath(repo) if repo.startswith("/") else repo
    known = places.repositories(db)
    real = as_among(real, known)
    checkout = places.remembered(db, real)
    if checkout and (is_within(checkout, real) or Path(real, "HEAD").is_file()):  # a bare repository, or its folder
        real = checkout
    below = sorted(other for other in known - {real} if is_within(other, real))
    project = project_of(real)
    is_checkout = project is not None and project.is_versioned and project.root == real
    if real == str(Path.home().resolve()) or (below and Path(real).is_dir() and not is_checkout):
        if real in known:
            return {alone(real)}
        raise UsageError(
            f"{repo} is not a repository, but a folder above others: {', '.join(below[:5]) or 'none read so far'}.",
            "Forget them one at a time. `exclude_repos` keeps a whole folder from being read.",
        )
    folders = {repo, real, *places.folders_of(db, real)}
    name = PureWindowsPath(real).name
    has_namesake = any(PureWindowsPath(other).name == name for other in known - {real})
    return (
        folders
        | {in_any_case(one) for one in folders if ignores_case(one)}
        | (set() if has_namesake else {in_any_pool(name)})
    )


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _empty_logs(log: Path) -> None:
    """A log can name a transcript, whose path spells out its repository."""
    for path in log.parent.glob(f"{log.name}*"):
        os.truncate(path, 0)
