"""Checks one entry of the write step's answer, and makes a fix of it."""

import re
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from sminerd.distill.grounding import ShownText, letters
from sminerd.distill.shapes import UnusableError, as_chance
from sminerd.guards.validate import fault
from sminerd.instructions.defuse import defuse_body
from sminerd.instructions.lines import InstructionLine
from sminerd.model.cases import Case
from sminerd.model.distilled import FixForm, ModelConflict, ModelFix, ModelSkill, Needless
from sminerd.model.guards import Guard
from sminerd.model.remedies import Audience
from sminerd.model.setup import Document, Loading
from sminerd.remedy.model_fixes import LOADS_WHEN_NEEDED
from sminerd.remedy.targets import Targets

_LONGEST_SKILL, _LONGEST_LINE = 6_000, 1_800  # characters of text
_SKILL_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+){0,6}")
_SOMEONES_HOME = re.compile(r"(?<![\w.])/(?:home|Users)/\w|\b[A-Za-z]:\\Users\\")


class FixEntry(Struct):
    """As the model gives it."""

    finding: str
    fix: FixForm
    because: Needless | None = None
    of: str = ""
    rule: str = ""
    reason: str = ""
    file: str = ""
    heading: str = ""
    line: int = 0
    old: str = ""
    text: str = ""
    skill: ModelSkill | None = None
    guard: Guard | None = None
    confidence: float = 1.0


class ConflictEntry(Struct):
    file: str
    line: int
    old: str
    other_file: str
    other_line: int
    reason: str
    text: str = ""


class FixChecker:
    """For the entries of one answer."""

    def __init__(self, targets: Targets, shown: ShownText, redact: Callable[[str], str]) -> None:
        self._targets = targets
        self._shown = shown
        self._redact = redact
        hooks = (enforcer.path for scope in targets.scopes for enforcer in targets.setup.enforcers(scope))
        paths = (*targets.destinations, *targets.documents, *targets.commands, *hooks)
        self._paths = {name: path for path in paths for name in (str(path), targets.name(path))}
        self._skills = {command.name for command in targets.commands.values()}
        self._edited: set[int] = set()

    def fix(self, entry: FixEntry, case: Case, finding: ShownText) -> ModelFix:
        """`finding` is what was shown of this one alone. Raises UnusableError."""
        rule, reason = (self._redact(self._shown.check_sentence(text)) for text in (entry.rule, entry.reason))
        members = tuple(evidence.turn for evidence in case.evidence)
        fix = ModelFix(members, entry.fix, rule or case.title, reason, repo=self._targets.repo)
        if entry.fix is FixForm.NOTHING:
            return self._nothing(entry, fix)
        path = self._path(entry)
        self._check_file(entry.fix, path)
        old, text = "", self._text(entry, path)
        if entry.fix is FixForm.EDIT:
            line, text = self._edit(entry, path, text)
            old = line.source
        # What the agent ran may go into a skill, which the user sets off. Any other order must be in the user's words.
        asked = ShownText([case.title, *(evidence.excerpt for evidence in case.evidence)])
        (finding if entry.fix is FixForm.SKILL else asked).with_more(old).check_orders(text)
        return replace(
            fix,
            path=str(path),
            heading=self._redact(self._shown.check_sentence(entry.heading)).lstrip("# "),
            old=old,
            after=self._line_to_follow(entry, path),
            text=text,
            skill=self._skill(entry.skill) if entry.fix is FixForm.SKILL else None,
            guard=self._guard(entry.guard) if entry.fix is FixForm.GUARD else None,
            confidence=as_chance(entry.confidence),
            similar=tuple(sorted(self._targets.similar(fix.rule))),
        )

    def conflict(self, entry: ConflictEntry) -> ModelConflict:
        """Raises UnusableError."""
        as_edit = FixEntry("", FixForm.EDIT, file=entry.file, line=entry.line, old=entry.old, text=entry.text)
        path, other_path = self._path(as_edit), self._path(replace(as_edit, file=entry.other_file))
        self._check_file(FixForm.EDIT, path)
        other = next(
            (one for one in self._targets.lines(other_path) if one.number <= entry.other_line <= one.last), None
        )
        document = self._targets.document(other_path)
        if other is None or other.digest in self._edited or not document or document.loading is not Loading.ALWAYS:
            raise UnusableError("the line that is to stay isn't in force")
        line, text = self._edit(as_edit, path, self._text(as_edit, path) if entry.text else "")
        if line.digest == other.digest or self._redact(other.source) != other.source or not (text or line.is_whole):
            raise UnusableError("its lines can't be changed so")
        ShownText([line.source, other.source]).check_orders(text)
        self._edited.add(other.digest)
        reason = self._redact(self._shown.check_sentence(entry.reason))
        return ModelConflict(self._targets.repo, str(path), line.source, str(other_path), other.source, reason, text)

    def _nothing(self, entry: FixEntry, fix: ModelFix) -> ModelFix:
        if entry.because is not Needless.WRITTEN:
            return replace(fix, needless=entry.because or Needless.UNCLEAR)
        path = self._path(entry)
        document = self._targets.document(path)
        length = len(self._targets.disk.text(path).splitlines())
        if not length or not 0 <= entry.line <= length:
            raise UnusableError("the line that it cites doesn't exist")
        # A heading or a code block is no line of its own, so the next one stands for it.
        lines = self._targets.lines(path) if document and entry.line else []
        line = next((line for line in lines if line.last >= entry.line), None)
        old = line.source if line and self._redact(line.source) == line.source else ""
        return replace(fix, needless=Needless.WRITTEN, path=str(path), old=old)

    def _path(self, entry: FixEntry) -> Path:
        """A skill needs no file: by default it is the repository's."""
        name = entry.file.strip().removeprefix("./")
        if entry.fix is FixForm.SKILL and self._paths.get(name) not in self._targets.destinations:
            return self._targets.setup.destination("" if name.startswith("~") else self._targets.repo).path
        if name not in self._paths:
            raise UnusableError("its `file` wasn't one of those shown")
        return self._paths[name]

    def _check_file(self, form: FixForm, path: Path) -> None:
        if path in self._targets.destinations and form is not FixForm.STEP:
            return
        document = self._targets.document(path)
        if document is None or document.left_alone:
            raise UnusableError("its `file` is closed")
        is_command = path in self._targets.commands
        if form is FixForm.STEP and not is_command:
            raise UnusableError("a step needs the `file` of a command or a skill")
        if not (document.loading in LOADS_WHEN_NEEDED or (is_command and form in (FixForm.STEP, FixForm.EDIT))):
            raise UnusableError("its `file` doesn't load by itself")

    def _edit(self, entry: FixEntry, path: Path, text: str) -> tuple[InstructionLine, str]:
        """The line that holds `old`, the nearest to its number, and its new text. `old` may be some of its rows."""
        old = letters(entry.old)
        fitting = [(line, around) for line in self._targets.lines(path) if old and (around := _around(old, line))]
        document = self._targets.document(path)
        if not fitting or document is None:
            raise UnusableError("`old` wasn't the whole text of a list item or paragraph in its file")
        line, (before, after) = min(fitting, key=lambda found: abs(found[0].number - entry.line))
        if not self._may_edit(document, line):
            raise UnusableError("that line is closed, or another fix edits it: add a line instead")
        self._edited.add(line.digest)
        return line, "\n".join(filter(None, (*before, text, *after)))

    def _line_to_follow(self, entry: FixEntry, path: Path) -> str:
        """The last one that starts at or above the given number, if it is under the given heading."""
        above = [line for line in self._targets.lines(path) if line.number <= entry.line]
        fits = above and entry.fix is not FixForm.EDIT and letters(entry.heading) in ("", letters(above[-1].heading))
        return above[-1].source if fits and self._redact(above[-1].source) == above[-1].source else ""

    def _may_edit(self, document: Document, line: InstructionLine) -> bool:
        """A line that imports a file or runs a command would stop doing so, and a secret would be lost."""
        is_plain = defuse_body(line.source).split() == line.source.split() and self._redact(line.source) == line.source
        return is_plain and document.may_change(line.number, line.last) and line.digest not in self._edited

    def _text(self, entry: FixEntry, path: Path) -> str:
        text = entry.text.replace("\r\n", "\n").strip("\n").rstrip()
        if entry.fix is FixForm.SKILL:
            text = re.sub(r"\A---\n.*?\n---\n+", "", text, flags=re.DOTALL)  # sminer writes the front matter
        if not letters(text) or len(text) > (_LONGEST_SKILL if entry.fix is FixForm.SKILL else _LONGEST_LINE):
            raise UnusableError("its `text` was empty, or too long")
        if "[REDACTED" in text or self._redact(text) != text:
            raise UnusableError("its `text` held a secret, or the mark of one")
        file = self._targets.destinations.get(path) or self._targets.document(path)
        if file and file.audience is Audience.TEAM and _SOMEONES_HOME.search(text):
            raise UnusableError("it put a path in someone's home folder into a shared file")
        self._shown.with_more(entry.skill.name if entry.skill else "").check_markdown(text)
        return text

    def _skill(self, skill: ModelSkill | None) -> ModelSkill:
        name = skill.name.strip().lstrip("/").lower() if skill else ""
        if skill is None or not _SKILL_NAME.fullmatch(name) or len(name) > 64 or name in self._skills:
            raise UnusableError("a skill needs a new `name`, of lower-case letters, digits and hyphens")
        self._skills.add(name)
        description, arguments = (self._shown.check_sentence(text) for text in (skill.description, skill.arguments))
        return ModelSkill(name, self._redact(description), self._redact(arguments))

    def _guard(self, guard: Guard | None) -> Guard | None:
        """It is only data, and has yet to pass the backtest. Without a sound one, the entry's line is the fix."""
        if guard is None:
            raise UnusableError("its `guard` was missing")
        reason = self._redact(self._shown.check_sentence(guard.reason))
        self._shown.check_markdown(reason)
        guard = replace(guard, reason=reason)
        return None if fault(guard) else guard


def _around(old: str, line: InstructionLine) -> tuple[list[str], list[str]] | None:
    """The rows of a wrapped line before and after those that spell `old`; None if no run of them does."""
    rows = line.source.split("\n")
    if old == letters(line.text):
        return [], []
    spelled = list(map(letters, rows))
    runs = combinations(range(len(rows) + 1), 2)
    return next(((rows[:start], rows[end:]) for start, end in runs if "".join(spelled[start:end]) == old), None)
