"""Stores one slice: its turns, its offset and its pending mark commit together, without what is excluded."""

import logging
from collections.abc import Mapping

from msgspec.structs import replace

from sminerd.agents.agent import Agent
from sminerd.ingest.repos import Exclusions, fingerprint, guess_root
from sminerd.model.ingest import EXCLUDED_ORIGIN, Slice
from sminerd.model.turns import Scene
from sminerd.store import erasure, files, meta, places, turns
from sminerd.store.database import Connection

log = logging.getLogger(__name__)


def folders_of(read: Slice) -> set[str]:
    """The working directories whose repositories must be known before the slice is stored."""
    return {turn.scene.cwd for turn in read.turns} | {read.origin, read.cwd}


def store(db: Connection, agent: Agent, read: Slice, roots: Mapping[str, str | None], exclusions: Exclusions) -> None:
    # A step into a folder that is no repository is still work on the one that the session started in.
    repos = {cwd: root or roots[read.origin] or guess_root(cwd, read.origin) for cwd, root in roots.items()}
    excluded = {cwd for cwd, repo in repos.items() if exclusions.cover(repo, cwd)}
    if read.origin in (*excluded, EXCLUDED_ORIGIN):
        excluded |= {cwd for cwd, root in roots.items() if root is None}
    scenes: dict[Scene, Scene] = {
        scene: replace(scene, repo=repos[scene.cwd], agent=agent.name)
        for scene in {turn.scene for turn in read.turns}
        if scene.cwd not in excluded
    }
    kept = [replace(turn, scene=scenes[turn.scene]) for turn in read.turns if turn.scene in scenes]
    bookmark = read.bookmark
    if read.cwd in excluded or read.origin in excluded:
        bookmark = replace(bookmark, state=agent.without_text(bookmark.state, excluded.__contains__))
    file, news = files.advance(
        db, fingerprint(read.path), agent.name, replace(read, turns=kept, bookmark=bookmark), partial=bool(excluded)
    )
    places.remember(db, {cwd: root for cwd, root in roots.items() if root and cwd not in excluded})
    outdated: set[int] = set()
    if read.start < bookmark.outdated:
        outdated = erasure.drop_outdated(db, file, read.start, bookmark.offset, (one.id for one in kept), read.stream)
    turns.add(db, file, read.stream, kept)
    if outdated:
        erasure.drop_orphans(db, outdated)
        meta.bump(db, meta.REVISION)
    if news:
        log.warning("%s: %s; it is left alone until it changes", read.path, read.problem)
