"""A finding's evidence as the derivation reads it: the user's words, with the actions before and after them."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from msgspec import Struct

from sminerd.language.negation import is_forbidden, is_ruled_out
from sminerd.model.actions import Action
from sminerd.model.cases import Case, Evidence
from sminerd.model.guards import Guard
from sminerd.model.turns import Scene
from sminerd.shell.scanner import SimpleCommand, scan

T = TypeVar("T", bound=Hashable)

_ENGLISH = re.compile(
    r"\b(?:the|you|this|that|it|is|are|be|to|and|not|don'?t|please|we|of|for|with|never|should|use|run|add|again|first"
    r"|too|update|make|keep|leave|stop|why|what|more|instead|wrong|yes|fix|now|all|wait|check|try|just|my|one|out|up)\b"
)
_MAX_WORDS = 300  # characters of a remark that are read


class Candidate(Struct, frozen=True):
    """A guard that the evidence suggests, before its backtest."""

    guard: Guard
    rule: str
    sign_off: bool = False  # the user wants to be asked every time, so a call that they let pass is no false alarm
    guessed: bool = False  # from the words alone; only the history can show that they name a command or a path
    drafted: bool = False  # by a language model
    request: str = ""  # a pattern for the user's other requests for the same, which clustering may have left out


class Remark(Struct, frozen=True):
    """One piece of evidence."""

    words: str  # in lower case; empty for a silent refusal
    message: str  # likewise, with what was said around them
    objects: bool  # it pushes back on what the agent had just done
    scene: Scene
    before: tuple[SimpleCommand, ...]  # the commands of the call before it
    after: tuple[SimpleCommand, ...]
    edited: str  # the file that the call before it edited
    edited_after: str

    @property
    def foreign(self) -> bool:
        """The words aren't English, which is all that the patterns here read well."""
        return bool(self.words) and not _ENGLISH.search(self.words)

    @property
    def opaque(self) -> bool:
        """An objection whose words can't be read here, so that the actions have to tell."""
        return self.objects and (self.foreign or not self.words)

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.words) is not None

    def bans(self, pattern: str) -> bool:
        return any(is_ruled_out(self.words, found.start()) for found in re.finditer(pattern, self.words))

    def wants(self, pattern: str) -> bool:
        """Neither end of a match may be ruled out: "PRs should not be drafts" doesn't ask for draft PRs."""
        ends = ((found.start(), found.end() - 1) for found in re.finditer(pattern, self.words))
        return any(not (is_ruled_out(self.words, first) or is_ruled_out(self.words, last)) for first, last in ends)

    def names(self, name: str) -> bool:
        """Like the two methods below, it looks for the plain text first: compiling a pattern is slow."""
        return name.lower() in self.words and self.says(literal(name))

    def bans_name(self, name: str, then: str = "") -> bool:
        return name.lower() in self.words and self.bans(literal(name) + then)

    def forbids(self, pattern: str) -> bool:
        """Stricter than `bans`: "never commit" forbids committing, and "no emoji when you commit" doesn't."""
        return any(is_forbidden(self.words, found.start()) for found in re.finditer(pattern, self.words))

    def wants_name(self, name: str, after: str = "") -> bool:
        return name.lower() in self.words and self.wants(after + literal(name))


def remarks_of(case: Case) -> list[Remark]:
    if not case.evidence:  # a rule that the user added
        words = _lowered(case.rule[:_MAX_WORDS])
        return [Remark(words, words, False, Scene("", case.repo, repo=case.repo), (), (), "", "")]
    return [_remark(evidence, case) for evidence in case.evidence]


def _lowered(text: str) -> str:
    return text.strip().lower().replace("’", "'")


def _remark(evidence: Evidence, case: Case) -> Remark:
    said = "" if case.key else (evidence.sentence or evidence.excerpt)[:_MAX_WORDS]
    before, edited = _parts(evidence.action)
    after, edited_after = _parts(evidence.next_action)
    words = _lowered(f"{said}\n{case.rule[:_MAX_WORDS]}")
    message = "" if case.key else evidence.excerpt[:_MAX_WORDS].lower()
    objects = evidence.confirmed or bool(case.key)
    return Remark(words, message, objects, evidence.scene, before, after, edited, edited_after)


def _parts(action: Action) -> tuple[tuple[SimpleCommand, ...], str]:
    return tuple(command for command in scan(action.command) if command.argv), action.edited.replace("\\", "/")


def literal(text: str) -> str:
    """A pattern for a command's name or a flag as a whole word, also amid a script that has no spaces."""
    return rf"(?<![a-z0-9_/.-]){re.escape(text.lower())}(?![a-z0-9_/-]|\.[a-z])"


def agreed(remarks: Sequence[Remark], read: Callable[[Remark], Iterable[T]]) -> list[T]:
    """What half of the remarks or more bear out, commonest first. Less would be an aside, not the finding's rule."""
    counts = Counter(value for remark in remarks for value in dict.fromkeys(read(remark)))
    enough = max(min(2, len(remarks)), len(remarks) / 2)
    return [value for value, count in counts.most_common() if count >= enough]


def mostly(remarks: Sequence[Remark], holds: Callable[[Remark], bool]) -> bool:
    return bool(agreed(remarks, lambda remark: [True] if holds(remark) else []))
