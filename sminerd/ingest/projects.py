"""Which repository a session's folder is stored under, so that each project is one repository."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PureWindowsPath

from sminerd.ingest.checkouts import Project
from sminerd.ingest.spelling import folded, ignores_case
from sminerd.ingest.worktree_folders import guess_root, pooled, working_folder
from sminerd.paths import is_within

Visit = tuple[str, str]  # a working directory, and the repository that it is stored under


def repository_of(cwd: str, origin: str, projects: Mapping[str, Project | None]) -> str:
    """For a session that started in `origin`. `projects` has what the disk says of both folders."""
    # A step into a folder that is no checkout is still work on the one that the session started in.
    for project in (projects[cwd], projects[origin]):
        if project and project.is_versioned:
            return project.root
    folder, guess = working_folder(cwd, origin), guess_root(cwd, origin)
    project = projects[folder]
    return project.root if project and guess == folder else guess


def regrouped(visits: Sequence[Visit], known: Mapping[str, str], found: Iterable[Project]) -> dict[Visit, str]:
    """The visits that belong under another repository, now that these projects have been found.

    `visits` come oldest first. `known` has the folders whose checkout was found on the disk before, with that checkout.
    """
    repos = {visit: visit[1] for visit in visits}
    checkouts = set(known.values())
    for project in found:
        names = {*project.aliases, *(known[alias] for alias in project.aliases if alias in known)}
        for visit, repo in repos.items():
            if repo in names or _is_part_of(project, visit[0], repo, checkouts):
                repos[visit] = project.root
    repos |= _one_spelling(repos)
    repos |= _out_of_pools(repos, known)
    return {visit: repo for visit, repo in repos.items() if repo != visit[1]}


def _is_part_of(project: Project, cwd: str, repo: str, checkouts: set[str]) -> bool:
    """Whether a folder of the project is stored under one above the project, or under a mere subfolder."""
    if not repo or not is_within(cwd, project.root):
        return False
    if is_within(project.root, repo):
        return True
    is_subfolder = is_within(repo, project.root) and repo not in checkouts
    return is_subfolder and project.is_versioned and not Path.home().resolve().is_relative_to(project.root)


def _out_of_pools(repos: Mapping[Visit, str], known: Mapping[str, str]) -> dict[Visit, str]:
    """A deleted worktree joins the repository of its neighbours in the pool, or else the only one of its name."""
    pools = {visit: pool for visit in repos if (pool := pooled(visit[0]))}
    guessed = {
        repos[visit]: (stand_in, name)
        for visit, (stand_in, name) in pools.items()
        if visit[0] not in known and is_within(repos[visit], stand_in.removesuffix(name))
    }
    neighbours, namesakes = defaultdict(set), defaultdict(set)
    for visit, repo in repos.items():
        if visit[0] in known and visit in pools:
            neighbours[pools[visit][0]].add(repo)
        if repo not in guessed:
            namesakes[PureWindowsPath(repo).name].add(repo)
    homes = {}
    for repo, (stand_in, name) in guessed.items():
        candidates = neighbours[stand_in] or namesakes[name]
        homes[repo] = next(iter(candidates)) if len(candidates) == 1 else stand_in
    return {visit: homes[repo] for visit, repo in repos.items() if repo in homes and visit[0] not in known}


def _one_spelling(repos: Mapping[Visit, str]) -> dict[Visit, str]:
    """`c:\\shop` joins `C:\\shop`, if that came first."""
    first: dict[str, str] = {}
    spelled = {repo: first.setdefault(folded(repo), repo) for repo in dict.fromkeys(repos.values())}
    same = {repo: other for repo, other in spelled.items() if other != repo and ignores_case(repo)}
    return {visit: same[repo] for visit, repo in repos.items() if repo in same}
