"""Words reduced to terms, so that two wordings of one rule share them."""

import math
import re
from functools import cache, lru_cache

from sminerd.language import lexicon
from sminerd.language.tokens import tokens

_IS_NAME = re.compile(r"^[-%.]|\w[._/]\w")
RARE = 0.001  # the share of sentences that a word outside words/common.txt is taken to occur in


@lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    """Snowball's stem: Russian for a Cyrillic word, and English for any other."""
    import snowballstemmer  # it loads thirty languages, 3 MB, which an idle daemon does without

    language = "russian" if "а" <= word[0] <= "я" else "english"
    return str(snowballstemmer.stemmer(language).stemWord(word)) if word.isalpha() else word


def _is_unspaced(char: str) -> bool:
    """Katakana or Han. Hiragana is mostly grammar."""
    return "\u30a1" <= char <= "\u30fa" or char == "\u30fc" or "\u3400" <= char <= "\u9fff"


_EMPTY = lexicon.words("empty")
_SYNONYMS = {stem(word): stem(line[0]) for line in lexicon.lines("synonyms") for word in line}
PHRASES = frozenset(word for word in _SYNONYMS if "_" in word)
UNSPACED_WORDS = frozenset(word for word in (*_EMPTY, *_SYNONYMS) if _is_unspaced(word[0]))


@lru_cache(maxsize=1 << 13)
def term(word: str) -> str:
    """The term for a word in lower case; empty if it says nothing about which rule is meant."""
    word = word.removesuffix("'s") if word not in _EMPTY else ""
    if not word or word in _EMPTY or word.isdigit() or (len(word) == 1 and not _is_unspaced(word)):
        return ""
    stemmed = stem(word)
    return _SYNONYMS.get(stemmed, stemmed)


def content_words(text: str) -> list[str]:
    """The tokens that say something about which rule is meant."""
    return [word for word in tokens(text) if word not in _EMPTY_TOKENS]


_EMPTY_TOKENS = frozenset(word.replace("'", "") for word in _EMPTY)


def terms_in(name: str) -> frozenset[str]:
    """The terms of a word list."""
    return frozenset(map(term, lexicon.words(name))) - {""}


CHORES = terms_in("chores")


def is_name(text: str) -> bool:
    """Whether a term is spelt like a file, flag or identifier."""
    return not text.isalpha() and bool(_IS_NAME.search(text))


@cache
def _shares() -> dict[str, float]:
    shares: dict[str, float] = {}
    share = RARE
    for line in lexicon.lines("common"):
        if line[0][0].isdigit():
            share = float(line[0])
        else:
            shares |= {term(word): share for word in line if term(word) not in shares}
    return shares


def prior_share(text: str) -> float:
    """The share of sentences expected to hold a term, before anything is known of the user."""
    return _shares().get(text, RARE)


def prior_weight(text: str) -> float:
    return -math.log(prior_share(text))
