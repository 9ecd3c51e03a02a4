"""Stores one slice: its turns, its offset and its pending mark commit together, without what is excluded."""

import logging
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from sminerd.agents.agent import Agent
from sminerd.ingest.checkouts import Project
from sminerd.ingest.projects import regrouped, repository_of
from sminerd.ingest.repos import Exclusions, fingerprint
from sminerd.model.ingest import EXCLUDED_ORIGIN, PROMPTS_ONLY, Slice
from sminerd.model.turns import Scene, Turn
from sminerd.store import erasure, files, meta, places, prompts, turns
from sminerd.store.database import Connection

log = logging.getLogger(__name__)

_REGROUPED = "regrouped"  # unset in a database of sminer 1.0, which may have one project under several names


def folders_of(read: Slice) -> set[str]:
    """The working directories whose repositories must be known before the slice is stored."""
    return {turn.scene.cwd for turn in read.turns} | {read.origin, read.cwd}


def store(
    db: Connection, agent: Agent, read: Slice, projects: Mapping[str, Project | None], exclusions: Exclusions
) -> None:
    repos = {cwd: repository_of(cwd, read.origin, projects) for cwd in projects}
    checkouts = {cwd: project for cwd, project in projects.items() if project and project.is_versioned}
    excluded = {cwd for cwd, repo in repos.items() if exclusions.cover(repo, cwd)}
    excluded |= {cwd for cwd, one in checkouts.items() if any(exclusions.cover(alias, cwd) for alias in one.aliases)}
    excluded |= {cwd for cwd in projects.keys() - checkouts.keys() if _is_forgotten_with_home(cwd, exclusions)}
    if read.origin in (*excluded, EXCLUDED_ORIGIN):
        excluded |= projects.keys() - checkouts.keys()
    scenes: dict[Scene, Scene] = {
        scene: replace(scene, repo=repos[scene.cwd], agent=agent.name)
        for scene in {turn.scene for turn in read.turns}
        if scene.cwd not in excluded
    }
    kept = [replace(turn, scene=scenes[turn.scene]) for turn in read.turns if turn.scene in scenes]
    kept = _counted_once(db, read.stream, kept)
    is_new_place = not all(places.is_visited(db, *visit) for visit in {(one.cwd, one.repo) for one in scenes.values()})
    bookmark = read.bookmark
    if read.cwd in excluded or read.origin in excluded:
        bookmark = replace(bookmark, state=agent.without_text(bookmark.state, excluded.__contains__))
    file, news = files.advance(
        db, fingerprint(read.path), agent.name, replace(read, turns=kept, bookmark=bookmark), partial=bool(excluded)
    )
    outdated: set[int] = set()
    if read.start < bookmark.outdated:
        outdated = erasure.drop_outdated(db, file, read.start, bookmark.offset, (one.id for one in kept), read.stream)
    turns.add(db, file, read.stream, kept)
    is_new_checkout = any(places.remembered(db, cwd) != checkouts[cwd].root for cwd in checkouts.keys() - excluded)
    if is_new_checkout or is_new_place or not meta.get(db, _REGROUPED):
        _keep_whole(db, {cwd: one for cwd, one in projects.items() if one and cwd not in excluded}, exclusions)
    if outdated:
        erasure.drop_orphans(db, outdated)
        meta.bump(db, meta.REVISION)
    if news:
        log.warning("%s: %s; it is left alone until it changes", read.path, read.problem)


def _is_forgotten_with_home(folder: str, exclusions: Exclusions) -> bool:
    """To sminer 1.0, a plain folder in a home under git was part of that repository, and was forgotten with it."""
    home = Path.home()
    return Path(folder).is_relative_to(home) and exclusions.cover(str(home), folder) and (home / ".git").exists()


def _counted_once(db: Connection, stream: str, new: list[Turn]) -> list[Turn]:
    """A transcript takes the place of what the agent's list of past prompts gave."""
    if stream.endswith(PROMPTS_ONLY):
        return prompts.untranscribed(db, stream, new)
    if replaced := prompts.drop_transcribed(db, stream, new):
        erasure.drop_orphans(db, replaced)
    return new


def _keep_whole(db: Connection, projects: Mapping[str, Project], exclusions: Exclusions) -> None:
    """What a folder tells about its project may also hold for sessions that were stored earlier."""
    moves = regrouped(places.visited(db), places.known(db), projects.values())
    meta.put(db, _REGROUPED, True)
    places.remember(db, {cwd: project.root for cwd, project in projects.items() if project.is_versioned})
    # The checkout that stands for a bare repository can change. The next one learns of it by the alias.
    places.remember(db, {alias: project.root for project in projects.values() for alias in project.aliases})
    if moves:
        places.move(db, moves)
        places.hide_only(db, places.scenes_where(db, exclusions.cover))
