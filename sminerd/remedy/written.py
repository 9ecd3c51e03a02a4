"""Finding a rule, a near one or its opposite among the lines that the user has written."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from sminerd.instructions.disk import Disk
from sminerd.instructions.lines import InstructionLine, read_lines
from sminerd.language.claims import claim
from sminerd.language.compare import Relation, similarity
from sminerd.language.grammar import is_directive
from sminerd.language.negation import rules_out_something
from sminerd.language.sentences import sentences
from sminerd.model.setup import ONLY_IN, Document
from sminerd.remedy.likeness import relation_to_line
from sminerd.remedy.wording import Rule

MAX_CLAUSE = 400  # characters; a longer one is prose or data, not a rule
_NEVER = re.compile(
    r"\W*(?:(?:things|what) (?:to )?|you (?:must|should) )?(?:never|don['’]?ts?|do not|not|avoid|forbidden)"
    r"(?: to)?(?: do)?(?: these| this| the following)?\W*",
    re.IGNORECASE,
)


class Match(Struct, frozen=True):
    document: Document
    line: InstructionLine
    clause: str  # the part of the line that matches, verbatim
    relation: Relation
    score: float

    @property
    def place(self) -> str:
        return f"{self.document.path}:{self.line.number}"

    @property
    def sentences(self) -> list[str]:
        return list(sentences(self.line.text))

    @property
    def is_negated(self) -> bool:
        return _is_negated(self.line)


class LineIndex:
    """Each file is indexed by term once, so that hundreds of findings needn't each meet every line."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._indexes: dict[Path, dict[str, list[tuple[InstructionLine, str, str]]]] = {}

    def matches(self, rule: Rule, documents: Iterable[Document], repos: Sequence[str]) -> list[Match]:
        """The closest first."""
        wording = rule.gist or rule.text
        terms = set(claim(wording).terms)
        found = []
        for document in documents:
            index = self._index(document.path)
            shared = Counter(entry for term in sorted(terms) for entry in index.get(term, ()))
            for (line, clause, meaning), count in shared.items():
                if count < len(terms) / 4 or rule.subject not in clause or not _holds_in(line, repos):
                    continue
                how = relation_to_line(wording, meaning)
                if rule.gist and rule.subject and count == len(terms) and not terms & claim(meaning).rejected:
                    how = Relation.SAME
                if how is not Relation.UNRELATED:
                    found.append(Match(document, line, clause, how, similarity(wording, meaning)))
        return sorted(found, key=lambda match: -match.score)

    def _index(self, path: Path) -> dict[str, list[tuple[InstructionLine, str, str]]]:
        """By term: each line, the clause that has the term, and what that clause means where it stands."""
        if path not in self._indexes:
            index = self._indexes[path] = defaultdict(list)
            for line in read_lines(self._disk, path):
                for clause in _clauses(ONLY_IN.sub("", line.text)):
                    meaning = "Never " * _is_negated(line) + clause.replace("**", "")
                    for term in claim(meaning).terms if len(clause) <= MAX_CLAUSE else ():
                        index[term].append((line, clause, meaning))
        return self._indexes[path]


def _holds_in(line: InstructionLine, repos: Sequence[str]) -> bool:
    limit = ONLY_IN.match(line.text)
    return limit is None or all(re.split(r"[/\\]", repo)[-1] == limit[1] for repo in repos)


def _is_negated(line: InstructionLine) -> bool:
    """Under "Never", "Push to main" means the opposite, and "Don't push to main" doesn't."""
    return bool(_NEVER.fullmatch(line.introduction)) and not rules_out_something(" ".join(line.text.split()[:3]))


def _clauses(text: str) -> list[str]:
    """A sentence is cut only where each part is a rule of its own."""
    found: list[str] = []
    for sentence in sentences(text):
        parts = re.split(r";\s+(?:and\s+)?|,?\s+and\s+(?=always |never |don't |do not )|,\s+(?=always )", sentence)
        found += parts if all(is_directive(part) and _is_closed(part) for part in parts) else [sentence]
    return found


def _is_closed(text: str) -> bool:
    return not text.count("`") % 2 and not text.count("**") % 2 and text.count("(") == text.count(")")
