"""Describe a message as groups of hashed features."""

import math
from collections.abc import Set
from functools import cache
from itertools import pairwise
from zlib import crc32

from sminerd.judge.lexicon import lexicon
from sminerd.judge.reading import Sentence, read
from sminerd.language.own_words import own_words
from sminerd.model.signals import Message

SLOTS = 1 << 18
_REVISION = 3  # raise it with any change to what a message's features are, in this file or in those that it imports
_LONGEST = 2000  # characters, as a stored message has
_OPENING = 12  # words
_SHORT = 20  # words
_REPLY_OPENING = 100  # characters
_PAIR_REACH = 4  # classes
_RULE_LIKE = {"standing": 2, "routine": 2, "manner": 1, "care": 1, "objection": 1}  # by family
_UNDAMPED = frozenset({"opening", "form", "context", "reply_opening"})  # their size doesn't grow with the message

Groups = dict[str, Set[str]]


def feature_version() -> str:
    """Weights fit only the features that they were trained on."""
    return f"{_REVISION}.{lexicon().digest:08x}"


def features(message: Message) -> Groups:
    text = message.text[:_LONGEST]
    own = own_words(text)
    sentences = read(own)
    words = [word for sentence in sentences for word in sentence.words]
    classes = [name for sentence in sentences for name in sentence.classes]
    meaning = _meaning(sentences)
    is_terse = len(words) <= _SHORT and not any(sentence.asks for sentence in sentences)
    return {
        **_wording(sentences, words),
        **meaning,
        # In a short statement, a "no" or a "don't" is nearly all there is, and counts for more.
        "terse": meaning["openers"] | meaning["class_steps"] if is_terse else set(),
        **_whole(words, classes),
        **_strongest(sentences),
        "form": _form(sentences, words) | {f"pasted {len(own) < 0.7 * len(text)}"},
        "context": _context(message, classes),
        **_reply(message.reply, _asks(sentences), len(words)),
    }


def slots(group: str, names: Set[str]) -> list[int]:
    """Where the weights of these features are. Hashing keeps the training text out of the weights."""
    seed = crc32(group.encode())
    return [crc32(name.encode(), seed) % SLOTS for name in names]


def strength(group: str, size: int) -> float:
    """The value of each feature in a group of `size`: a long message must not win by its length alone."""
    return 1.0 if group in _UNDAMPED else float(((size + 4) / 10) ** -0.3)


def _wording(sentences: list[Sentence], words: list[str]) -> Groups:
    return {
        "words": set(words),
        "word_pairs": {pair for sentence in sentences for pair in _steps(sentence.words, sentence.asks)},
    }


def _meaning(sentences: list[Sentence]) -> Groups:
    family_of = lexicon().families
    steps, pairs, families = [], [], []
    for sentence in sentences:
        names = list(filter(None, sentence.classes))
        kin = [family_of[name] for name in names if name in family_of]
        mood = "?" if sentence.asks else "."
        steps += _steps(names, sentence.asks)
        pairs += [
            f"{a} {b}" if a < b else f"{b} {a}" for at, a in enumerate(names, 1) for b in names[at : at + _PAIR_REACH]
        ]
        families += [family + mood for family in kin] + _steps(kin, sentence.asks)
    openers = {name for sentence in sentences for name in sentence.openers if name}
    return {"class_steps": set(steps), "class_pairs": set(pairs), "families": set(families), "openers": openers}


def _whole(words: list[str], classes: list[str]) -> Groups:
    family_of = lexicon().families
    names = set(filter(None, classes))
    short = len(words) <= _SHORT
    kin = [family_of[name] for name in names if name in family_of]
    return {
        "classes": names,
        "texture": _levels("classed", 6 * (len(classes) - classes.count("")) // (len(classes) + 1))
        | _levels("identifiers", (len(words) - sum(map(str.isalpha, words))).bit_length()),
        "short_classes": names if short else set(),
        "family_counts": {f"{family} {n} {short}" for family in set(kin) for n in range(min(kin.count(family), 3))},
        "opening": _starts("word", words, 2) | _starts("class", classes, 3),
        "opening_words": set(words[:_OPENING]),
        "opening_classes": set(filter(None, classes[:_OPENING])),
    }


def _strongest(sentences: list[Sentence]) -> Groups:
    """The sentence that is most like a rule, on its own, so that a long task around it doesn't drown it."""
    if not sentences:
        return {}
    likeness = list(map(_rule_likeness, sentences))
    best = sentences[likeness.index(max(likeness))]
    names = list(filter(None, best.classes))
    return {
        "strongest_classes": {*names, *_steps(names, best.asks)},
        "strongest_form": _levels("rule", int(4 * max(likeness))) | set(best.openers),
    }


def _rule_likeness(sentence: Sentence) -> float:
    points = _rule_points()
    return sum([points[name] for name in points.keys() & sentence.classes]) / math.sqrt(len(sentence.words) + 8)


@cache
def _rule_points() -> dict[str, int]:
    return {name: _RULE_LIKE[family] for name, family in lexicon().families.items() if family in _RULE_LIKE}


def _form(sentences: list[Sentence], words: list[str]) -> set[str]:
    return {f"words {len(words).bit_length()}", f"sentences {len(sentences).bit_length()}", f"asks {_asks(sentences)}"}


def _context(message: Message, classes: list[str]) -> set[str]:
    """How the message arrived, and what the agent had just done or asked."""
    tool = message.action.tool.partition("__")[0]
    asked = "?" in message.assistant[-80:] or "？" in message.assistant[-80:]
    return {
        f"channel {message.channel}",
        f"interrupt {message.after_interrupt} {message.channel}",
        f"after tool {message.after_tool}",
        f"first {not message.after_tool and not message.assistant}",
        f"tool {tool!a}",
        f"asked {asked}",
        f"asked {asked} {classes[:1]}",
    }


def _reply(reply: str, asked: bool, length: int) -> Groups:
    """A "you're right" means less after a question, or after a long message such as a pasted review."""
    sentences = read(reply[:_REPLY_OPENING])
    if not sentences:
        return {}
    words = [word for sentence in sentences for word in sentence.words]
    classes = [name for sentence in sentences for name in sentence.classes]
    yields = {name for name in classes[:_OPENING] if lexicon().families.get(name) == "reply"}
    return {
        "reply_opening": {"replied"} | _starts("word", words, 3) | _starts("class", classes, 1),
        "reply_yields": {f"{name} {asked}" for name in yields} | {f"{bool(yields)} {length > 2 * _SHORT}"},
    }


def _steps(items: list[str], asks: bool) -> list[str]:
    return [f"{a} {b}" for a, b in pairwise(["^", *items, "?" if asks else "$"])]


def _starts(label: str, items: list[str], most: int) -> set[str]:
    return {f"{label} {n} {' '.join(items[:n])}" for n in range(1, most + 1)}


@cache
def _levels(label: str, height: int) -> frozenset[str]:
    return frozenset(f"{label} {n}" for n in range(height))


def _asks(sentences: list[Sentence]) -> bool:
    return bool(sentences) and sentences[-1].asks
