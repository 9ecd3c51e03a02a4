"""How the write step shows a repository to a model: its instruction files, commands, hooks and file names."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sminerd.distill.work import CUT, as_many_as_fit, json_line, opening
from sminerd.instructions.disk import VENDOR_FOLDERS
from sminerd.language.terms import content_words
from sminerd.model.remedies import Audience
from sminerd.model.setup import WHY_NOT_LOADED, Destination, Document, Loading
from sminerd.remedy.targets import Targets
from sminerd.remedy.track_record import day

# Shares of the room. What one part doesn't need goes to the text of the files.
_COMMANDS_SHARE, _HOOKS_SHARE, _NAMES_SHARE = 0.14, 0.03, 0.05
_LOADED_SHARE = 0.75  # of what is left is for the files that always load, if they need it
_NUMBERING = 1.15  # how much longer numbers and dates make a file
_FOR_THE_REST = 20_000  # characters
_LEAST = 1_500  # characters: a smaller excerpt of a file is of no use
_LONGEST_LINE = 900
_NAMES_IN_A_FOLDER = 14


class FilesShown:
    def __init__(self, targets: Targets, uses: Counter[str], redact: Callable[[str], str]) -> None:
        """`uses` counts the runs of each command and skill."""
        self._targets = targets
        self._disk = targets.disk
        self._uses = uses
        self._redact = redact

    def text(self, rules: Sequence[str], followed: set[str], room: int) -> str:
        """What is cut is what has least to do with `rules`. `followed` are the commands that they were said after."""
        lists = "".join(
            f"\n# {title}\n\n{''.join(as_many_as_fit(map(self._redact, lines), int(room * share)))}"
            for title, lines, share in (
                ("Commands and skills", self._commands(), _COMMANDS_SHARE),
                ("Hooks and deny rules", self._hooks(), _HOOKS_SHARE),
                ("Some of the repository's files", self._names(), _NAMES_SHARE),
            )
        )
        repo = f" for the repository {self._redact(Path(self._targets.repo).name)!r}" if self._targets.repo else ""
        head = f"\n# Instruction files{repo}\n" + "".join(map(self._not_there_yet, self._targets.destinations.values()))
        room -= len(lists) + len(head)
        wanted = [set(content_words(rule)) for rule in rules]
        loaded = self._main_files()
        others = self._on_demand(wanted, followed)
        first = self._share_out(loaded, wanted, int(room * _LOADED_SHARE) if others else room)
        return head + first + self._share_out(others, wanted, room - len(first)) + lists

    def least_room(self) -> int:
        """What it takes to show the main files whole, with a few commands."""
        return int(_NUMBERING * sum(len(self._disk.text(one.path)) for one in self._main_files())) + _FOR_THE_REST

    def _main_files(self) -> list[Document]:
        documents = self._targets.documents.values()
        return [one for one in documents if one.loading is Loading.ALWAYS or one.path in self._targets.destinations]

    def _on_demand(self, wanted: Sequence[set[str]], followed: set[str]) -> list[Document]:
        """The other files and the commands, those with the most bearing first."""
        targets = self._targets

        def bearing(path: Path) -> tuple[bool, float]:
            command = targets.commands.get(path)
            about = f"{command.name} {command.description}" if command else self._disk.text(path)[:2_000]
            used = self._uses[command.name] if command else 3
            is_instructions = path in targets.documents and targets.documents[path].loading is not Loading.ON_DEMAND
            is_first = command.name in followed if command else is_instructions
            return is_first, _overlap(about, wanted) * (1 + min(used, 10))

        main = self._main_files()
        paths = [path for path, one in targets.documents.items() if one not in main]
        ranked = sorted(dict.fromkeys([*paths, *targets.commands]), key=bearing, reverse=True)
        return [document for path in ranked[:30] if (document := targets.document(path))]

    def _share_out(self, documents: Sequence[Document], wanted: Sequence[set[str]], room: int) -> str:
        """Short files are shown whole, and the long ones share the rest alike."""
        documents = documents[: max(room // _LEAST, 1)] if room > _LEAST // 3 else []
        shown: dict[Path, str] = {}
        for done, document in enumerate(sorted(documents, key=lambda one: len(self._disk.text(one.path)))):
            shown[document.path] = self._excerpt(document, wanted, room // (len(documents) - done))
            room -= len(shown[document.path])
        return "".join(shown[document.path] for document in documents)

    def _excerpt(self, document: Document, wanted: Sequence[set[str]], room: int) -> str:
        rows = self._redact(self._disk.text(document.path)).split("\n")
        dates = {
            line.number: day(self._disk.written(document.path, line.source))
            for line in self._targets.lines(document.path)
        }
        numbered = {number: opening(row.rstrip(), _LONGEST_LINE) for number, row in enumerate(rows, 1) if row.strip()}
        header = self._header(document)
        text = header + _numbered(numbered, dates, set(numbered))
        ranked = sorted(numbered, key=lambda n: (not numbered[n].startswith("#"), -_overlap(numbered[n], wanted), n))
        while len(text) > room and ranked:
            ranked = ranked[: min(len(ranked) * room // len(text), len(ranked) - 1)]
            text = header + _numbered(numbered, dates, set(ranked))
        return text if len(text) <= room else ""

    def _header(self, document: Document) -> str:
        loading = "always loads" if document.loading is Loading.ALWAYS else WHY_NOT_LOADED[document.loading]
        if document.path in self._targets.destinations and document.loading is not Loading.ALWAYS:
            loading = "new lines belong here: it doesn't load yet, and sminer adds the import with any line"
        facts = [
            _whose(document),
            loading,
            *(
                miss.why + f", so it misses all from line {miss.first_line}" * (miss.first_line > 1)
                for miss in document.misses
            ),
            f"closed: {document.left_alone}" if document.left_alone else "open",
            *(f"lines {first}-{last} belong to a tool, and are closed" for first, last in document.managed),
        ]
        return f"\n## {self._name(document.path)} ({'; '.join(facts)})\n"

    def _not_there_yet(self, destination: Destination) -> str:
        if self._disk.is_file(destination.path):
            return ""
        return f"\n## {self._name(destination.path)} ({_whose(destination)}; would always load; open; empty so far)\n"

    def _name(self, path: Path) -> str:
        return " ".join(self._redact(self._targets.name(path)).split())

    def _briefly(self, text: str) -> str:
        """Redacted first: a secret may no longer be recognised once it is cut short, or escaped for JSON."""
        return opening(self._redact(text), 140)

    def _commands(self) -> Iterator[str]:
        """The most used first. Those with no file are built in, or come from a plugin."""
        commands = {command.name: command for command in self._targets.commands.values()}
        for name in sorted(commands.keys() | self._uses.keys(), key=lambda name: (-self._uses[name], name)):
            command = commands.get(name)
            yield json_line(
                name=f"/{name}",
                used=self._uses[name] or "never",
                file=command and self._name(command.path),
                description=command and self._briefly(command.description),
            )

    def _hooks(self) -> Iterator[str]:
        for scope in self._targets.scopes:
            for one in self._targets.setup.enforcers(scope):
                says = self._briefly(" ".join(one.messages))
                yield json_line(what=self._briefly(one.what), file=self._name(one.path), says=says)

    def _names(self) -> Iterator[str]:
        """The top two levels, without what git ignores at the top."""
        if not self._targets.repo:
            return
        top = [
            path
            for path in self._disk.entries(Path(self._targets.repo))
            if path.name not in (".git", *VENDOR_FOLDERS) and not self._disk.is_ignored(path)
        ]
        yield json_line(folder=".", holds=" ".join(path.name for path in top))
        for folder in filter(self._disk.is_dir, top):
            names = [path.name for path in self._disk.entries(folder)]
            yield json_line(folder=folder.name, holds=" ".join([*names[:_NAMES_IN_A_FOLDER], CUT][: len(names)]))


def _whose(file: Document | Destination) -> str:
    if file.audience is Audience.TEAM:
        return "shared with the repository"
    return "their own, in this repository" if file.repo else "their own, in all their repositories"


def _overlap(text: str, wanted: Sequence[set[str]]) -> float:
    """The largest share of one rule's words that the text holds."""
    words = set(content_words(text))
    return max((len(words & rule) / (len(rule) + 2) for rule in wanted), default=0)


def _numbered(rows: dict[int, str], dates: dict[int, str], kept: set[int]) -> str:
    lines: list[str] = []
    date = ""
    for number, row in rows.items():
        if number not in kept:
            lines += [] if lines[-1:] == [CUT] else [CUT]
            continue
        mark = f" [{dates[number]}]" if dates.get(number, date) != date else ""
        date = dates.get(number, date)
        lines.append(f"{number}{mark}| {row}")
    return "\n".join([*lines, ""])
