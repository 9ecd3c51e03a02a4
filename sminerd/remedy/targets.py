"""The files that a language model's fixes for one repository may cite or change."""

from functools import cached_property
from pathlib import Path

from sminerd.agents.setup import Setup
from sminerd.instructions.lines import InstructionLine, read_lines
from sminerd.instructions.managed import managed_spans, why_left_alone
from sminerd.instructions.markdown import blocks
from sminerd.language.compare import Relation, relation
from sminerd.model.remedies import Audience
from sminerd.model.setup import Destination, Document, Loading, UserCommand
from sminerd.remedy.audience import audience_of


class Targets:
    def __init__(self, setup: Setup, repo: str) -> None:
        """An empty `repo` stands for the user's own files alone."""
        self.setup = setup.used_in([repo])
        self.disk = setup.disk
        self.repo = repo
        self.scopes = tuple(dict.fromkeys((repo, "")))
        self._lines: dict[Path, list[InstructionLine]] = {}

    @cached_property
    def destinations(self) -> dict[Path, Destination]:
        """The files that take a new line by default, which need not exist yet."""
        found = (self.setup.destination(scope, audience) for scope in self.scopes for audience in (None, *Audience))
        return {destination.path: destination for destination in found}

    @cached_property
    def commands(self) -> dict[Path, UserCommand]:
        return {one.path: one for scope in self.scopes for one in self.setup.commands(scope).values()}

    @cached_property
    def documents(self) -> dict[Path, Document]:
        """The instruction files that exist."""
        return {one.path: one for scope in self.scopes for one in self.setup.documents(scope)}

    def document(self, path: Path) -> Document | None:
        """An instruction file, or the file of a command or a skill."""
        if (command := self.commands.get(path)) is None:
            return self.documents.get(path)
        spans = managed_spans(blocks(self.disk.text(path).split("\n")))
        return Document(
            path,
            command.repo,
            Loading.ON_DEMAND,
            audience_of(self.disk, path, command.repo),
            why_left_alone(self.disk, path, command.repo),
            tuple((span.start + 1, span.stop) for span in spans),
            misses=command.misses,
        )

    def lines(self, path: Path) -> list[InstructionLine]:
        if path not in self._lines:
            self._lines[path] = read_lines(self.disk, path)
        return self._lines[path]

    def find_line(self, path: Path, source: str) -> InstructionLine | None:
        return next((line for line in self.lines(path) if line.source == source), None)

    def similar(self, rule: str) -> set[int]:
        """The digests of the loaded lines that say the same as a rule, or the opposite, going by their words."""
        loaded = (path for path, document in self.documents.items() if document.loading is Loading.ALWAYS)
        lines = (line for path in loaded for line in self.lines(path))
        return {line.digest for line in lines if relation(rule, line.text) in (Relation.SAME, Relation.OPPOSITE)}

    def name(self, path: Path) -> str:
        """A path as a model is shown it, which doesn't spell out the user's home."""
        if self.repo and path.is_relative_to(self.repo):
            return str(path.relative_to(self.repo))
        return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)
