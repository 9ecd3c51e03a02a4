"""Finding a rule, a near one or its opposite among the lines that the user has written."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from sminerd.instructions.disk import Disk
from sminerd.instructions.markdown import BULLET, blocks
from sminerd.language.claims import claim
from sminerd.language.compare import Relation, similarity
from sminerd.language.grammar import OPENERS, is_directive, is_imperative
from sminerd.language.sentences import sentences, steps
from sminerd.model.setup import Document
from sminerd.remedy.likeness import relation_to_line
from sminerd.remedy.wording import Rule

MAX_CLAUSE = 400  # characters; a longer one is prose or data, not a rule
_NEGATIVE_HEADING = re.compile(r"\W*(?:never|don'?ts?|do not|avoid|forbidden|what not to do)\W*", re.IGNORECASE)


class InstructionLine(Struct, frozen=True):
    """A list item, paragraph or table row."""

    number: int
    source: str  # verbatim, without line ends
    clauses: tuple[str, ...]  # its sentences, verbatim
    editable: bool  # it stands alone: not a table row, nor an item that leans on its heading or has sub-items

    @property
    def marker(self) -> str:
        bullet = BULLET.match(self.source)
        return bullet[0] if bullet else ""

    @property
    def is_bundle(self) -> bool:
        return sum(map(is_directive, self.clauses)) > 1


class Match(Struct, frozen=True):
    document: Document
    line: InstructionLine
    clause: str
    relation: Relation
    score: float

    @property
    def place(self) -> str:
        return f"{self.document.path}:{self.line.number}"


class LineIndex:
    """Each file is indexed by term once, so that hundreds of findings needn't each meet every line."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._indexes: dict[Path, dict[str, list[tuple[InstructionLine, str, str]]]] = {}

    def matches(self, rule: Rule, said: Sequence[str], documents: Iterable[Document]) -> list[Match]:
        """The closest first. `said` are some of the sentences that the user put the rule in."""
        wordings = [rule.gist or rule.text, *said]
        terms = set(claim(wordings[0]).terms)
        found = []
        for document in documents:
            index = self._index(document.path)
            shared = Counter(entry for term in sorted(terms) for entry in index.get(term, ()))
            for (line, clause, meaning), count in shared.items():
                if count < len(terms) / 4 or rule.subject not in clause:
                    continue
                how = relation_to_line(wordings, meaning)
                if rule.gist and rule.subject and count == len(terms) and not terms & claim(meaning).rejected:
                    how = Relation.SAME
                if how is not Relation.UNRELATED:
                    found.append(Match(document, line, clause, how, similarity(wordings[0], meaning)))
        return sorted(found, key=lambda match: -match.score)

    def _index(self, path: Path) -> dict[str, list[tuple[InstructionLine, str, str]]]:
        if path not in self._indexes:
            index = self._indexes[path] = defaultdict(list)
            for line, prefix in _lines(self._disk.text(path)):
                for clause in line.clauses:
                    meaning = prefix + clause.replace("**", "")
                    for term in claim(meaning).terms if len(clause) <= MAX_CLAUSE else ():
                        index[term].append((line, clause, meaning))
        return self._indexes[path]


def _lines(text: str) -> Iterator[tuple[InstructionLine, str]]:
    """Each line with what its heading adds to it: under "Never", "Push to main" means the opposite."""
    rows = [row.removesuffix("\r") for row in text.split("\n")]
    prefix = ""
    for block in blocks(rows):
        if block.kind == "heading" or (block.kind == "paragraph" and block.text.rstrip("*").endswith(":")):
            prefix = "Never " if _NEGATIVE_HEADING.fullmatch(block.text) else ""
        if block.kind not in ("item", "paragraph", "row"):
            continue
        below = rows[block.end] if block.end < len(rows) else ""
        has_children = _indent(below) > _indent(rows[block.start]) or block.text.rstrip("*").endswith(":")
        clauses = tuple(clause for sentence in sentences(block.text) for clause in _clauses(sentence))
        editable = block.kind != "row" and not prefix and not has_children
        line = InstructionLine(block.start + 1, "\n".join(rows[block.start : block.end]), clauses, editable)
        yield line, "" if re.match(r"\W*(?:never|don'?t|do not|no|avoid)\b", block.text, re.IGNORECASE) else prefix


def _clauses(sentence: str) -> list[str]:
    """A sentence is cut only where each part is a rule of its own."""
    parts = re.split(r";\s+(?:and\s+)?|,?\s+and\s+(?=always |never |don't |do not )|,\s+(?=always )", sentence)
    is_whole = all(is_directive(part) and _is_closed(part) for part in parts)
    if len(parts) > 1 and is_whole:
        return parts
    # Steps that share a condition or an order are one rule.
    parts = steps(sentence)
    is_list = len(parts) > 2 and all(is_imperative(part) and " " in part and _is_closed(part) for part in parts)
    return (
        parts
        if is_list and not OPENERS.match(sentence) and not re.search(r"\b(?:then|never|not|don't)\b", sentence, re.I)
        else [sentence]
    )


def _is_closed(text: str) -> bool:
    return not text.count("`") % 2 and not text.count("**") % 2 and text.count("(") == text.count(")")


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip()) if row.strip() else 0
