"""What a sentence asks for and what it rules out."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import pairwise

from msgspec import Struct

from sminerd.language.scripts import may_be_unspaced
from sminerd.language.terms import PHRASES, UNSPACED_WORDS, is_name, term

_NONE: frozenset[str] = frozenset()  # shared, because an empty set takes as much memory as a full one


class Claim(Struct, frozen=True):
    terms: tuple[str, ...]  # distinct, in order of appearance
    wanted: frozenset[str] = _NONE  # a term on both sides, or in a condition, is in neither set
    rejected: frozenset[str] = _NONE
    before: frozenset[str] = _NONE  # what the wanted thing must precede
    after: frozenset[str] = _NONE
    places: frozenset[str] = _NONE  # names that only say where: "no prints in main.py"


class _Side(Enum):
    WANTED = auto()
    REJECTED = auto()
    BEFORE = auto()
    AFTER = auto()
    NEITHER = auto()


class _Mark(Enum):
    BREAK = auto()  # the clause ends
    NOT = auto()  # rules out the rest of the clause
    NOT_THAT = auto()  # rules out the clause before it
    WITHOUT = auto()
    UNLESS = auto()
    BEFORE = auto()
    AFTER = auto()
    ASIDE = auto()  # the rest of the clause is a condition, reason or report: neither wanted nor rejected
    DO = auto()  # a negation that asks for the thing: "don't forget"


_MARKS = {
    word: mark
    for mark, words in {
        _Mark.BREAK: ". , ; : ! ? ( ) — – - 。 、 but pero sino mas mais aber sondern но 而是",
        _Mark.NOT: "no not never don't dont do_not shouldn't shouldnt mustn't avoid stop quit skip instead_of "
        "rather_than why_did nunca jamás evita evite en_vez en_lugar não nao em_vez ne n pas jamais évite arrête "
        "au_lieu plutôt_que nicht nie niemals kein keine keinen statt anstatt не никогда нельзя вместо хватит "
        "不要 别 不用 不是 不能 不准 不许 而不是",
        _Mark.NOT_THAT: "forbidden banned ないで ではなく じゃなく 禁止 やめて の代わりに",
        _Mark.WITHOUT: "without sin sem sans ohne без",
        _Mark.UNLESS: "unless until till except haven't hasn't didn't didnt",
        _Mark.BEFORE: "before prior antes avant vor bevor перед",
        _Mark.AFTER: "after después depois après nach после",
        _Mark.ASIDE: "when whenever if because since that which why doesn't doesnt isn't aren't wasn't can't cannot "
        "won't is_not are_not was_not does_not did_not still_not it's_not that's_not can_not",
        _Mark.DO: "don't_forget dont_forget not_forget never_forget why_not why_don't why_aren't shouldn't_we "
        "shouldn't_this shouldn't_you no_olvides oublie_pas não_esqueça vergiss_nicht не_забудь не_забывай 别忘 不要忘",
    }.items()
    for word in words.split()
}
# After these, a bare "no" is an answer whose comma was left out.
_AFTER_AN_ANSWER = frozenset({"use", "we", "i", "you", "it", "just", "please", "let's", "lets", "always", "run", "the"})

_PHRASES = PHRASES | {word for word in _MARKS if "_" in word}
_PHRASE_STARTS = frozenset(phrase.split("_")[0] for phrase in _PHRASES)
_UNSPACED = "\u3041-\u30ff\u3400-\u9fff"
# The folders of a path would outweigh the rest of a sentence, so only its last part is kept.
_FOLDERS = re.compile(r"https?://\S+|(?<![\w/])(?:[@~/.][\w./~-]*/(?=[\w.])|[\w-]+/(?:[\w.-]+/)*(?=[\w-]+\.\w))")
_OPENS = {
    _Mark.NOT: _Side.REJECTED,
    _Mark.WITHOUT: _Side.REJECTED,
    _Mark.BEFORE: _Side.BEFORE,
    _Mark.AFTER: _Side.AFTER,
    _Mark.DO: _Side.WANTED,
}
_SIDES = (_Side.WANTED, _Side.REJECTED, _Side.BEFORE, _Side.AFTER)
_BREAKS = frozenset(word for word, mark in _MARKS.items() if mark is _Mark.BREAK)
_SIDE_CHANGERS = frozenset(_MARKS) - _BREAKS | {"over"}
_PLACING = frozenset({"in", "inside", "for", "en", "dans", "em", "в"})
_DELETE = term("delete")


@lru_cache(maxsize=1024)
def claim(text: str) -> Claim:
    tokens = _tokens(text)
    places = frozenset([b for a, b in pairwise(tokens) if a in _PLACING and is_name(b)]) or _NONE
    if _SIDE_CHANGERS.isdisjoint(tokens):  # most text, and much quicker
        terms = dict.fromkeys(filter(None, map(term, tokens)))
        if _DELETE not in terms:
            return Claim(tuple(terms), frozenset(terms), places=places)
    found = [pair for clause in _clauses(tokens) for pair in _sides(clause)]
    wanted, rejected, before, after = (frozenset([word for word, on in found if on is side]) for side in _SIDES)
    sides = (side or _NONE for side in (wanted - rejected, rejected - wanted, before, after, places))
    return Claim(tuple(dict(found)), *sides)


def _tokens(text: str) -> list[str]:
    """Words, phrases joined by `_`, and the punctuation that ends a clause."""
    text = text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    unspaced = may_be_unspaced(text)
    plain: list[str] = _token_pattern(unspaced).findall(_FOLDERS.sub(" ", text) if "/" in text else text)
    if not unspaced and _PHRASE_STARTS.isdisjoint(plain):
        return plain
    tokens: list[str] = []
    for token in plain:
        last = tokens[-1] if tokens else ""
        if unspaced and "\u3041" <= token[0] <= "\u9fff":
            tokens += _split_unspaced(token)
        elif last in _PHRASE_STARTS and (phrase := _phrase(last, token)):
            tokens[-1] = phrase
        elif last == "why_did" and token not in ("you", "u"):
            tokens[-1:] = ["why", token]
        elif last == "no" and token in _AFTER_AN_ANSWER:
            tokens[-1] = token
        else:
            tokens.append(token)
    return tokens


@cache
def _token_pattern(unspaced: bool) -> re.Pattern[str]:
    letter = rf"[^\W{_UNSPACED}]" if unspaced else r"\w"
    start = rf"(?:{letter}+|(?<![^\s`\"(])(?:--?|[.%])(?=[a-z]){letter}+)"
    joint = r"(?:[._]|'(?=(?:t|s|d|m|ll|re|ve)\b)|-(?=[\w-]+\.\w))"
    others = r"[.,;:!?()—–。、]|-(?<= -)(?= )" + (f"|[{_UNSPACED}]+" if unspaced else "")
    return re.compile(f"{start}(?:{joint}{letter}+)*|{others}")


@cache
def _unspaced_words() -> re.Pattern[str]:
    known = UNSPACED_WORDS | {word for word in _MARKS if "\u3041" <= word[0] <= "\u9fff"}
    longest_first = sorted(known, key=lambda word: (-len(word), word))
    return re.compile(f"({'|'.join(longest_first)})|[\u3041-\u3096]|([\u30a1-\u30ff]+)")


def _phrase(first: str, second: str) -> str:
    joined = f"{first}_{second}"
    return next((phrase for phrase in (joined, joined[:-1], joined[:-2], joined[:-3]) if phrase in _PHRASES), "")


def _split_unspaced(run: str) -> Iterator[str]:
    """Known words, runs of katakana, and pairs of characters for the rest."""
    for place, piece in enumerate(_unspaced_words().split(run)):
        if piece and place % 3:
            yield piece
        elif piece:
            yield from (piece[i : i + 2] for i in range(max(len(piece) - 1, 1)))


def _clauses(tokens: list[str]) -> Iterator[list[str]]:
    start = 0
    for end, token in enumerate(tokens):
        if token in _BREAKS:
            yield tokens[start:end]
            start = end + 1
    yield tokens[start:]


def _sides(clause: list[str]) -> list[tuple[str, _Side]]:
    found: list[tuple[str, _Side]] = []
    side = _Side.WANTED
    for token in clause:
        mark = _Mark.NOT if token == "over" and "prefer" in clause else _MARKS.get(token)
        if token == "use" and found and found[-1][1] is _Side.REJECTED:
            mark = _Mark.DO  # "dont use print use the logger"
        if mark is None:
            if word := term(token):
                found.append((word, side))
            if word == _DELETE and side is _Side.WANTED:
                side = _Side.NEITHER  # "remove the prints" doesn't want prints
        elif mark is _Mark.NOT_THAT or (token == "nicht" and token == clause[-1]):
            found, side = [(word, _Side.REJECTED) for word, _ in found], _Side.WANTED
        elif mark in (_Mark.WITHOUT, _Mark.UNLESS) and side is _Side.REJECTED:
            # "Never push without asking" wants the asking, and has nothing against pushing.
            found, side = [(word, _Side.NEITHER) for word, _ in found], _Side.WANTED
        else:
            side = _OPENS.get(mark, _Side.NEITHER)
    return found
