"""One setup that stands for several agents, so that what proposes a fix needs no agent's name."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from sminerd.agents.setup import AgentSetup, Setup
from sminerd.agents.user_files import real
from sminerd.instructions.managed import why_left_alone
from sminerd.model.guards import Guard, Hook
from sminerd.model.lists import listed
from sminerd.model.remedies import AddLine, Audience
from sminerd.model.setup import (
    NEVER_READ,
    WHY_NOT_LOADED,
    Destination,
    Document,
    Enforcer,
    Loading,
    Miss,
    Registration,
    UserCommand,
)

# An agent that was only tried out in a repository earns no file there. Either of these shows real use.
MIN_SESSIONS = 3
MIN_SHARE = 0.25
_LINES_OF_A_COPY = 3  # at least so many, and half of a file, are elsewhere too


def setup_for(setups: Sequence[AgentSetup], sessions: Mapping[str, Counter[str]]) -> Setup:
    """For the agents that have a session, or else for the first. `sessions` counts them by repository and agent."""
    used = [one for one in setups if any(counts[one.agent] for counts in sessions.values())] or setups[:1]
    return used[0] if len(used) == 1 else JointSetup(used, used, sessions)


class JointSetup(Setup):
    def __init__(
        self, served: Sequence[AgentSetup], present: Sequence[AgentSetup], sessions: Mapping[str, Counter[str]]
    ) -> None:
        """A fix must reach the agents that are `served`, and harm none of those that are `present`."""
        super().__init__(served[0].disk)
        self._served = served
        self._present = present
        self._sessions = sessions
        # Hundreds of findings ask about the same few repositories.
        self._narrowed = cache(self._narrow)
        self._documents = cache(self._find_documents)
        self._commands = cache(self._find_commands)

    @property
    def agents(self) -> dict[str, str]:
        return {one.agent: one.title for one in self._served}

    def used_in(self, repos: Collection[str], said_to: Collection[str] = ()) -> Setup:
        names = set(said_to)
        for repo in repos:
            counts = (repo and self._sessions.get(repo)) or sum(self._sessions.values(), Counter[str]())
            names |= {name for name, count in counts.items() if count >= min(MIN_SESSIONS, MIN_SHARE * counts.total())}
        return self._narrowed(frozenset(names))

    def _narrow(self, names: frozenset[str]) -> Setup:
        used = [one for one in self._present if one.agent in names] or self._present[:1]
        return used[0] if len(used) == 1 else JointSetup(used, used, self._sessions)

    def apart_from(self, agents: Collection[str]) -> Setup:
        served = [one for one in self._served if one.agent not in agents]
        return JointSetup(served, self._present, self._sessions) if 0 < len(served) < len(self._served) else self

    def folder(self, repo: str) -> Path:
        return self._served[0].folder(repo)

    def destination(self, repo: str, audience: Audience | None = None, folders: Collection[str] = ()) -> Destination:
        """One file for all, with as few imports as may be. Failing that, a copy of the line in each agent's file."""
        usual = [self._usual(one, repo, audience, folders) for one in self._served]
        best = min(self._common_files(repo, usual), key=self._new_things, default=None)
        return best or self._copies(usual)

    def _usual(self, setup: AgentSetup, repo: str, audience: Audience | None, folders: Collection[str]) -> Destination:
        """The agent's own choice, unless a line there would harm another."""
        chosen = setup.destination(repo, audience, folders)
        if not (harm := self._harm(chosen.repo, chosen.path)) or not chosen.repo:
            return chosen
        personal = setup.destination(repo, Audience.ME, folders)
        return replace(personal, notes=(f"{chosen.path} is left alone: {harm}.", *personal.notes))

    def _harm(self, repo: str, path: Path) -> str:
        return next(filter(None, (one.harm(repo, path) for one in self._present)), "")

    def _common_files(self, repo: str, usual: Sequence[Destination]) -> Iterator[Destination]:
        """Those of the agents' usual files that all of them load, or could through an import."""
        for candidate in usual if len(usual) > 1 else ():
            ways = [
                own if own.path == candidate.path else self._way(setup, candidate)
                for setup, own in zip(self._served, usual, strict=True)
            ]
            if None not in ways and (candidate.repo == repo or all(one.audience is Audience.ME for one in usual)):
                yield replace(
                    candidate,
                    notes=(
                        f"It reaches {listed(self.agents.values())}.",
                        *dict.fromkeys(note for way in ways if way for note in way.notes),
                    ),
                    preparations=tuple(dict.fromkeys(edit for way in ways if way for edit in way.preparations)),
                )

    def _way(self, setup: AgentSetup, candidate: Destination) -> Destination | None:
        way = setup.way_to_load(candidate.repo, candidate.path)
        if way is None or not way.is_newly_loaded:
            return way
        if candidate.audience is Audience.ME or self._is_copy(setup, candidate):
            return None
        rows = len(self.disk.text(candidate.path).splitlines())
        note = f"An import makes {setup.title} load {candidate.path.name}" + (
            f", all {rows} lines." if rows > 1 else "."
        )
        return replace(way, notes=(note, *way.notes))

    def _is_copy(self, setup: AgentSetup, candidate: Destination) -> bool:
        """Whether the agent has most of that file's text already, so that an import would load it twice."""
        loaded = (one.path for one in setup.documents(candidate.repo) if one.loading is Loading.ALWAYS)
        known = {row.strip() for path in loaded for row in self.disk.text(path).splitlines()}
        rows = [row.strip() for row in self.disk.text(candidate.path).splitlines() if row.strip()]
        return sum(row in known for row in rows) >= max(_LINES_OF_A_COPY, len(rows) / 2)

    def _new_things(self, destination: Destination) -> int:
        """The imports and the files that it adds."""
        paths = {destination.path, *(Path(edit.path) for edit in destination.preparations)}
        return len(destination.preparations) + sum(not self.disk.exists(path) for path in paths)

    def _copies(self, usual: Sequence[Destination]) -> Destination:
        """A file in the repository comes first. An agent that loads another's file needs no copy."""
        pairs = sorted(zip(self._served, usual, strict=True), key=lambda pair: not pair[1].repo)
        files = {own.path: own for _, own in pairs}
        readers = {
            path: [setup.title for setup, own in pairs if own.path == path or _loads_unaided(setup, file)]
            for path, file in files.items()
        }
        for path in reversed(files):
            others = {title for other, titles in readers.items() if other != path for title in titles}
            if others.issuperset(readers[path]):
                del readers[path]
        chosen = [files[path] for path in readers]
        places = (f"{path} for {listed(titles)}" for path, titles in readers.items())
        notes = [f"The line goes into {', and into '.join(places)}."]
        notes += dict.fromkeys(note for one in chosen for note in one.notes if note not in one.for_other_agents)
        return replace(chosen[0], notes=tuple(notes), copies=tuple(chosen[1:]))

    def named_destination(self, repo: str, path: Path) -> Destination:
        each = [one.named_destination(repo, path) for one in self._present]
        notes = [note for one in each for note in one.notes if note not in one.for_other_agents]
        for setup, named in zip(self._present, each, strict=True):
            way = setup.way_to_load(repo, path)
            is_unread = way is None or (way.is_newly_loaded and not named.is_newly_loaded)
            if is_unread and not named.notes and not why_left_alone(self.disk, path, repo):
                notes.append(f"You chose {path}, but {setup.title} doesn't load it.")
        return replace(each[0], notes=tuple(dict.fromkeys(notes)))

    def documents(self, repo: str, start: str = "") -> list[Document]:
        return self._documents(repo, start)

    def _find_documents(self, repo: str, start: str) -> list[Document]:
        each = [{real(one.path): one for one in setup.documents(repo, start)} for setup in self._served]
        found = []
        for path in dict.fromkeys(path for documents in each for path in documents):
            views = [documents.get(path) for documents in each]
            best = min(filter(None, views), key=lambda one: one.loading.value)
            misses = (miss for setup, view in zip(self._served, views, strict=True) for miss in _misses(setup, view))
            found.append(replace(best, misses=tuple(misses)))
        return found

    def imports_for(self, document: Document) -> tuple[AddLine, ...]:
        candidate = Destination(document.path, document.repo, document.audience)
        ways = (self._way(one, candidate) for one in self._served)
        return tuple(edit for way in ways if way for edit in way.imports)

    def commands(self, repo: str) -> dict[str, UserCommand]:
        return self._commands(repo)

    def _find_commands(self, repo: str) -> dict[str, UserCommand]:
        found = {name: command for one in reversed(self._served) for name, command in one.commands(repo).items()}
        return {
            name: replace(
                command,
                misses=tuple(
                    Miss(one.agent, one.title, f"{one.title} doesn't have it")
                    for one in self._served
                    if name not in one.commands(repo)
                ),
            )
            for name, command in found.items()
        }

    def enforcers(self, repo: str) -> list[Enforcer]:
        return [enforcer for one in self._served for enforcer in one.enforcers(repo)]

    def skill_paths(self, repo: str, name: str) -> tuple[Path, ...]:
        folders: list[Path] = []
        for one in sorted(self._served, key=lambda one: len(one.skill_folders(repo))):  # the choosiest first
            if not set(map(real, one.skill_folders(repo))) & set(map(real, folders)):
                folders.append(one.skill_folders(repo)[0])
        return tuple(folder / name / "SKILL.md" for folder in folders)

    def skill_usage(self, name: str, arguments: str) -> str:
        titles: dict[str, list[str]] = {}
        for one in self._served:
            titles.setdefault(one.skill_usage(name, arguments), []).append(one.title)
        return ", or ".join(f"{usage} in {listed(names)}" for usage, names in titles.items())

    def skill_notes(self, text: str) -> tuple[str, ...]:
        return tuple(note for one in self._served for note in one.skill_notes(text))

    def cannot_run(self, guard: Guard) -> dict[str, str]:
        return {name: why for one in self._served for name, why in one.cannot_run(guard).items()}

    def register_hook(self, hook: Hook) -> Registration:
        each = [one.register_hook(hook) for one in self._served]
        notes = (f"It is installed for {listed(self.agents.values())}.", *(note for one in each for note in one.notes))
        return Registration(tuple(edit for one in each for edit in one.edits), notes)


def _loads_unaided(setup: AgentSetup, file: Destination) -> bool:
    way = setup.way_to_load(file.repo, file.path)
    return way is not None and not way.is_newly_loaded


def _misses(setup: AgentSetup, document: Document | None) -> Iterable[Miss]:
    """`document` is the agent's own view of a file, if it has one."""
    if document and document.loading not in NEVER_READ:
        return document.misses
    why = f": {WHY_NOT_LOADED[document.loading]}" if document else ""
    return [Miss(setup.agent, setup.title, f"{setup.title} doesn't load it{why}")]
