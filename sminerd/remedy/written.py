"""Finding a rule, a near one or its opposite among the lines that the user has written."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from sminerd.remedy.disk import Disk
from sminerd.remedy.grammar import is_directive
from sminerd.remedy.inventory import Document
from sminerd.remedy.markdown import BULLET, blocks
from sminerd.remedy.wording import Rule
from sminerd.text.claims import Claim, claim
from sminerd.text.compare import Relation, relation, similarity
from sminerd.text.sentences import sentences

MAX_CLAUSE = 400  # characters; a longer one is prose or data, not a rule
NEAR_ENOUGH = 0.4  # to put a rule on another's line
ONE_TERM_ENOUGH = 0.65  # for a rule and a line that share a single term
_ADDITION = re.compile(r"(?:\b(?:and|also|plus) (?:the )?|(?<=[ `])(?=--?\w))(\S+)")
_NEGATIVE_HEADING = re.compile(r"\W*(?:never|don'?ts?|do not|avoid|forbidden|what not to do)\W*", re.IGNORECASE)


class Line(Struct, frozen=True):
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
    line: Line
    clause: str
    relation: Relation
    score: float

    @property
    def place(self) -> str:
        return f"{self.document.path}:{self.line.number}"


class Written:
    """Each file is indexed by term once, so that hundreds of findings needn't each meet every line."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._indexes: dict[Path, dict[str, list[tuple[Line, str, str]]]] = {}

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
                how = _relation(wordings, meaning)
                if rule.gist and rule.subject and count == len(terms) and not terms & claim(meaning).rejected:
                    how = Relation.SAME
                if how is not Relation.UNRELATED:
                    found.append(Match(document, line, clause, how, similarity(wordings[0], meaning)))
        return sorted(found, key=lambda match: -match.score)

    def _index(self, path: Path) -> dict[str, list[tuple[Line, str, str]]]:
        if path not in self._indexes:
            index = self._indexes[path] = defaultdict(list)
            for line, prefix in _lines(self._disk.text(path)):
                for clause in line.clauses:
                    meaning = prefix + clause.replace("**", "")
                    for term in claim(meaning).terms if len(clause) <= MAX_CLAUSE else ():
                        index[term].append((line, clause, meaning))
        return self._indexes[path]


def _relation(wordings: Sequence[str], clause: str) -> Relation:
    """Stricter than between two messages: a wrong match hides a finding or rewrites a line of the user's."""
    rule = wordings[0]
    how, score = relation(rule, clause), similarity(rule, clause)
    shares_several = len(set(claim(rule).terms) & set(claim(clause).terms)) > 1
    if not is_directive(clause):  # it describes the project, and must have the rule's very words to count
        return how if how is Relation.SAME and shares_several and score >= 0.8 else Relation.UNRELATED
    if score < NEAR_ENOUGH:
        return Relation.UNRELATED
    if _contradicts(claim(rule), claim(clause), how):
        return Relation.OPPOSITE
    if how is Relation.OPPOSITE:
        return Relation.UNRELATED
    if not shares_several and score < ONE_TERM_ENOUGH:
        return Relation.UNRELATED
    if how is Relation.SAME:
        return Relation.NEAR if _widens(rule, clause) else how
    if sum(relation(said, clause) is Relation.SAME for said in wordings[1:]) > len(wordings[1:]) / 2:
        return Relation.SAME
    return how if shares_several else Relation.UNRELATED


def _contradicts(rule: Claim, line: Claim, how: Relation) -> bool:
    if rule.rejected and line.rejected:  # two prohibitions clash only if each wants what the other rules out
        return bool(rule.rejected & line.wanted and line.rejected & rule.wanted)
    if how is not Relation.NEAR:
        return how is Relation.OPPOSITE
    # "Use A, not B" against "Use B for C".
    return any(a.wanted and a.rejected and a.rejected <= b.wanted for a, b in ((rule, line), (line, rule)))


def _widens(rule: str, clause: str) -> bool:
    """The rule asks for all that the line does, and for one more thing or flag."""
    asked, written = claim(rule), set(claim(clause).terms)
    added = claim(" ".join(_ADDITION.findall(rule))).terms
    return written <= set(asked.terms) and any(term in asked.wanted and term not in written for term in added)


def _lines(text: str) -> Iterator[tuple[Line, str]]:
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
        line = Line(block.start + 1, "\n".join(rows[block.start : block.end]), clauses, editable)
        yield line, "" if re.match(r"\W*(?:never|don'?t|do not|no|avoid)\b", block.text, re.IGNORECASE) else prefix


def _clauses(sentence: str) -> list[str]:
    """A sentence is cut only where each part is a rule of its own."""
    parts = re.split(r";\s+(?:and\s+)?|,?\s+and\s+(?=always |never |don't |do not )|,\s+(?=always )", sentence)
    is_whole = all(is_directive(part) and not part.count("`") % 2 and not part.count("**") % 2 for part in parts)
    return parts if is_whole else [sentence]


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip()) if row.strip() else 0
