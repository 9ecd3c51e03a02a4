"""Words reduced to terms, so that two wordings of one rule share them: "the docs" and "documentation" are `doc`."""

import re
from functools import cache, lru_cache

from sminerd.language import lexicon
from sminerd.language.tokens import may_be_unspaced, tokens

_EMPTY = lexicon.words("empty")
_ADDRESS = re.compile(r"https?://\S+")
_NAME = re.compile(r"^[-.]|\w[._]\w")


def content_words(text: str) -> list[str]:
    """The tokens that say something about which rule is meant. It needs no stemmer, so it is cheap."""
    text = _unspaced_grammar().sub(" ", text) if may_be_unspaced(text) else text
    parts = (part for word in tokens(_ADDRESS.sub(" ", text)) for part in _parts(word))
    return [word for word in parts if word not in _EMPTY and not word.isdigit() and (word[1:] or may_be_unspaced(word))]


def terms(text: str) -> list[str]:
    """The terms of a text, in order. Two words that the synonyms list as a phrase give one term."""
    found: list[str] = []
    synonyms = _synonyms()
    for word in map(stem, content_words(text)):
        if found and (phrase := synonyms.get(f"{found[-1]}_{word}")):
            found[-1] = phrase
        else:
            found.append(synonyms.get(word, word))
    return found


@cache
def listed_terms(name: str) -> frozenset[str]:
    """The terms of a word list."""
    return frozenset(term for word in lexicon.words(name) for term in terms(word))


def is_name(word: str) -> bool:
    """Whether a word is spelt like a file, a flag or an identifier."""
    return bool(_NAME.search(word))


@lru_cache(maxsize=1 << 15)
def stem(word: str) -> str:
    """Snowball's stem: Russian for a Cyrillic word, and English for any other."""
    import snowballstemmer  # it loads thirty languages, 3 MB, which an idle daemon does without

    language = "russian" if "а" <= word[0] <= "я" else "english"
    return str(snowballstemmer.stemmer(language).stemWord(word)) if word.isalpha() else word


def _parts(word: str) -> list[str]:
    """`hand-edit` is two words. `docs/setup.md` is its last part, or its folders would outweigh the sentence."""
    last = word.rpartition("/")[2]
    return [last] if word.isalpha() or is_name(last) else word.replace("/", " ").replace("-", " ").split()


@cache
def _unspaced_grammar() -> re.Pattern[str]:
    """Hiragana and the empty words, which must go before characters are paired. A Korean particle ends its word."""
    words = sorted(filter(may_be_unspaced, _EMPTY), key=lambda word: (-len(word), word))
    return re.compile("|".join([*(word + r"\b" * (word >= "가") for word in words), "[\u3041-\u309f]"]))


@cache
def _synonyms() -> dict[str, str]:
    lines = lexicon.lines("synonyms")
    return {"_".join(map(stem, word.split("_"))): stem(line[0]) for line in lines for word in line}
