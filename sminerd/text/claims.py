"""What a sentence asks for and what it rules out."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct

from sminerd.text.terms import PHRASES, UNSPACED_WORDS, term


class Claim(Struct, frozen=True):
    terms: tuple[str, ...]  # distinct, in order of appearance
    wanted: frozenset[str]  # a term on both sides, or in a condition, is in neither set
    rejected: frozenset[str]


class _Mark(Enum):
    BREAK = auto()  # the clause ends
    NOT = auto()  # rules out the rest of the clause
    NOT_THAT = auto()  # rules out the clause before it
    WITHOUT = auto()
    UNLESS = auto()
    ASIDE = auto()  # the rest of the clause is a condition, reason or report: neither wanted nor rejected
    DO = auto()  # a negation that asks for the thing: "don't forget"


_MARKS = {
    word: mark
    for mark, words in {
        _Mark.BREAK: ". , ; : ! ? ( ) — – - ， 。 、 ； ： ！ ？ but pero sino mas mais aber sondern но 而是",
        _Mark.NOT: "no not never don't dont do_not shouldn't shouldnt mustn't avoid stop quit skip instead_of "
        "rather_than nunca jamás evita evite en_vez en_lugar não nao em_vez ne n pas jamais évite arrête "
        "au_lieu plutôt_que nicht nie niemals kein keine keinen statt anstatt не никогда нельзя вместо хватит "
        "不要 别 不用 不是 不能 不准 不许 而不是",
        _Mark.NOT_THAT: "forbidden banned ないで ではなく じゃなく 禁止 やめて の代わりに",
        _Mark.WITHOUT: "without sin sem sans ohne без",
        _Mark.UNLESS: "unless until till except",
        _Mark.ASIDE: "before after prior when whenever if because since that which why didn't didnt doesn't doesnt "
        "isn't aren't wasn't haven't hasn't can't cannot won't antes después depois avant après vor bevor nach перед "
        "после",
        _Mark.DO: "don't_forget dont_forget not_forget never_forget why_not why_don't shouldn't_we shouldn't_this "
        "shouldn't_you no_olvides não_esqueça vergiss_nicht не_забудь не_забывай 别忘 不要忘",
    }.items()
    for word in words.split()
}
# After these, a bare "no" is an answer whose comma was left out.
_AFTER_AN_ANSWER = frozenset({"use", "we", "i", "you", "it", "just", "please", "let's", "lets", "always", "run", "the"})

_PHRASES = PHRASES | {word for word in _MARKS if "_" in word}
_PHRASE_STARTS = frozenset(phrase.split("_")[0] for phrase in _PHRASES)
_UNSPACED = "\u3041-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W{_UNSPACED}]"
_KNOWN = sorted(
    UNSPACED_WORDS | {word for word in _MARKS if "\u3041" <= word[0] <= "\u9fff"}, key=lambda w: (-len(w), w)
)
_SPLIT_UNSPACED = re.compile(f"({'|'.join(_KNOWN)})|[\u3041-\u3096]|([\u30a1-\u30ff]+)")
_TOKEN = re.compile(
    rf"https?://\S+|(?:(?<!\S)(?:--?|[.%])(?=[a-z]))?{_LETTER}+(?:(?:[._]|'(?=(?:t|s|d|m|ll|re|ve)\b)|-(?=[\w-]+\.\w)){_LETTER}+)*"
    rf"|[{_UNSPACED}]+|[.,;:!?()—–，。、；：！？]|(?<= )-(?= )"
)


def claim(text: str) -> Claim:
    terms: dict[str, None] = {}
    wanted: set[str] = set()
    rejected: set[str] = set()
    for clause in _clauses(_tokens(text)):
        for found, side in _sides(clause):
            terms[found] = None
            if side is not None:
                (wanted if side else rejected).add(found)
    return Claim(tuple(terms), frozenset(wanted - rejected), frozenset(rejected - wanted))


def _tokens(text: str) -> list[str]:
    tokens: list[str] = []
    for token in _TOKEN.findall(text.lower().replace("’", "'")):
        if "\u3041" <= token[0] <= "\u9fff":
            tokens += _split_unspaced(token)
        elif tokens and tokens[-1] in _PHRASE_STARTS and (phrase := _phrase(tokens[-1], token)):
            tokens[-1] = phrase
        elif tokens and tokens[-1] == "no" and token in _AFTER_AN_ANSWER:
            tokens[-1] = token
        elif "://" not in token:
            tokens.append(token)
    return tokens


def _phrase(first: str, second: str) -> str:
    joined = f"{first}_{second}"
    return next((phrase for phrase in (joined, joined[:-1], joined[:-2], joined[:-3]) if phrase in _PHRASES), "")


def _split_unspaced(run: str) -> Iterator[str]:
    """Known words, runs of katakana, and pairs of characters for the rest."""
    for place, piece in enumerate(_SPLIT_UNSPACED.split(run)):
        if piece and place % 3:
            yield piece
        elif piece:
            yield from (piece[i : i + 2] for i in range(max(len(piece) - 1, 1)))


def _clauses(tokens: list[str]) -> Iterator[list[str]]:
    start = 0
    for end, token in enumerate(tokens):
        if _MARKS.get(token) is _Mark.BREAK:
            yield tokens[start:end]
            start = end + 1
    yield tokens[start:]


def _sides(clause: list[str]) -> list[tuple[str, bool | None]]:
    """Each term of a clause: True if it is wanted, False if it is rejected."""
    found: list[tuple[str, bool | None]] = []
    side: bool | None = True
    for token in clause:
        mark = _MARKS.get(token)
        if token == "over" and "prefer" in clause:
            mark = _Mark.NOT
        if mark is None:
            if word := term(token):
                found.append((word, side))
        elif mark is _Mark.NOT_THAT or (token == "nicht" and token == clause[-1]):
            found, side = [(word, False) for word, _ in found], True
        elif mark in (_Mark.WITHOUT, _Mark.UNLESS) and side is False:
            # "Never push without asking" wants the asking, and has nothing against pushing.
            found, side = [(word, None) for word, _ in found], True
        elif mark in (_Mark.NOT, _Mark.WITHOUT):
            side = False
        else:
            side = True if mark is _Mark.DO else None
    return found
