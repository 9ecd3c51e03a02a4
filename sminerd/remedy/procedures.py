"""A procedure in the user's own words: a prompt that they keep pasting, or steps that they keep spelling out."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate

from msgspec import Struct

from sminerd.instructions.defuse import plain, short
from sminerd.language.compare import NEAR, SAME, similarity
from sminerd.language.grammar import is_directive, is_imperative
from sminerd.language.rules import as_rule, capitalised, orders_what_is_hard_to_undo
from sminerd.language.sentences import sentences, steps
from sminerd.model.cases import Case
from sminerd.model.lists import most
from sminerd.model.turns import MESSAGE_LIMIT
from sminerd.remedy.wording import finished, lower_first

MIN_STEPS = 3
MIN_COPIES = 3  # a prompt that was sent twice may just have been sent again
LONG_PROMPT = 200  # characters
SAMPLE = 9  # the latest messages; comparing them is quadratic
_COPY = 0.6  # the share of their words that two copies of a prompt have in common
_VALUE = re.compile(r"\d|\w[/\\.]\w|^[@#/`\"']")  # a number, path, address or quotation
_LOCAL_PATH = re.compile(r"@?(?:/home/|/users/|/tmp/|[a-z]:\\users\\)")
_SLOT = "\ue000"  # stands for an argument while the words around it are defused
SLOT = re.compile(f"{_SLOT}\\d")
_ARGUMENT = re.compile(f"(?::| (?:to|as|at|in|for|from|of|on))? *{SLOT.pattern}")
_PREAMBLE = re.compile(r"^@\S+ |^what(?:'s| is) the best way to ", re.IGNORECASE)
_EDGES = ".,;:!?()"


class Procedure(Struct, frozen=True):
    steps: tuple[str, ...]  # with a SLOT in the place of each argument
    examples: tuple[str, ...] = ()  # a value that each argument has had
    numbered: bool = True
    is_partial: bool = False  # its message was stored cut short, or with a secret taken out
    is_pasted: bool = False  # the same words come back, and not just the same steps

    @property
    def ready(self) -> bool:
        """Only a prompt that was pasted whole says all that its owner means. Steps picked from messages are a draft."""
        is_whole = self.is_pasted and not self.is_partial and sum(map(is_directive, self.steps)) >= MIN_STEPS
        return is_whole and not orders_what_is_hard_to_undo("\n".join(self.steps))

    @property
    def summary(self) -> str:
        parts = [_briefly(step) for step in self.steps]
        if self.numbered:
            return short(", ".join([parts[0], *map(lower_first, parts[1:])]), 160)
        count = max(1, sum(length <= 160 for length in accumulate(map(len, parts))))
        return short(" ".join(map(finished, parts[:count])), 200).rstrip(".")


def _briefly(step: str) -> str:
    """A step as a summary has it: without its arguments, and without a file that is only mentioned before it."""
    text = _ARGUMENT.sub("", _PREAMBLE.sub("", step)).rstrip(" .")
    return plain(as_rule(text)) if text else "…"


def procedure(case: Case, *, insist: bool = False) -> Procedure | None:
    """None unless most of the messages are one long prompt or one run of steps, or the caller insists."""
    messages = [evidence.excerpt.replace(_SLOT, "") for evidence in case.evidence[-SAMPLE:] if evidence.sentence]
    candidates = [text for text in messages if len(text) >= LONG_PROMPT or len(_orders(text)) >= MIN_STEPS]
    if not messages or (not insist and (len(candidates) <= len(messages) / 2 or len(candidates) < MIN_COPIES)):
        return None
    model = max(reversed(candidates or messages), key=lambda text: sum(similarity(text, other) for other in messages))
    others = list(messages)
    others.remove(model)
    template, examples = _with_arguments(model, others)
    is_pasted = _most_with_its_own(_is_copy(model, other) for other in others)
    if len(model) >= LONG_PROMPT and is_pasted:
        kept, numbered = _recurring(sentences(template), others), False
    else:
        kept, numbered = _recurring(_orders(template), others), True
        is_pasted = is_pasted and len(kept) == sum(len(steps(sentence)) for sentence in sentences(template))
    if not insist and (len(kept) < MIN_STEPS if numbered else len(" ".join(kept)) < LONG_PROMPT / 2):
        return None
    if not insist and not _states(kept, case.title):
        return None
    kept = [capitalised(plain(step)) for step in kept]
    used = [value for n, value in enumerate(examples) if any(f"{_SLOT}{n}" in step for step in kept)]
    is_partial = len(model) >= 0.98 * MESSAGE_LIMIT or any("[REDACTED]" in step for step in kept)
    return Procedure(tuple(kept), tuple(used), numbered, is_partial, is_pasted) if kept else None


def _states(kept: Sequence[str], title: str) -> bool:
    """Whether the steps hold the finding's rule, and aren't just what else its messages have in common."""
    return any(similarity(step, part) >= SAME for step in kept for part in (*sentences(title), *_orders(title)))


@lru_cache(maxsize=4 * SAMPLE)
def _orders(text: str) -> list[str]:
    return [step for sentence in sentences(text) for step in steps(as_rule(sentence)) if is_imperative(step)]


def _recurring(parts: Sequence[str], others: Sequence[str]) -> list[str]:
    """The parts of one message that are no remark of that one day."""
    elsewhere = [_orders(other) + sentences(other) for other in others]
    return [
        part
        for part in parts
        if _most_with_its_own(
            any(similarity(part, said) > NEAR or _is_copy(part, said) for said in o) for o in elsewhere
        )
    ]


def _with_arguments(model: str, others: Sequence[str]) -> tuple[str, list[str]]:
    """The message with a slot wherever the other messages have something else between the same words."""
    tokens = list(re.finditer(r"\S+", model))
    words = _words(model)
    replaced: Counter[int] = Counter()
    dropped: Counter[int] = Counter()
    for other in others:
        if _is_copy(model, other):
            for tag, start, end, *_ in SequenceMatcher(None, words, _words(other), autojunk=False).get_opcodes():
                replaced.update(range(start, end) if tag == "replace" else ())
                dropped.update(range(start, end) if tag == "delete" else ())
    # Other words may be just another wording, so they must differ every time; a value need only differ now and then.
    varying = [n for n in sorted(replaced) if _VALUE.search(words[n]) or (replaced[n] == len(others) >= 2 and n)]
    # A folder of this machine is the subject of one day's work, even if it was the same each time.
    varying = sorted({*varying, *(n for n, word in enumerate(words) if _LOCAL_PATH.match(word))})
    if is_imperative(" ".join(words[1:3])):
        varying = [n for n in varying if n]  # what comes before the order is a preamble, not its object
    examples: list[str] = []
    spans = []
    for first, last in _runs([n for n in varying if dropped[n] <= replaced[n]]):
        start, end = tokens[first].start(), tokens[last].end()
        value = model[start:end].rstrip(_EDGES).lstrip("(")
        if value and value not in examples and len(examples) < 3:
            examples.append(value)
        if value in examples:
            spans.append((model.index(value, start), value))
    for start, value in reversed(spans):
        model = f"{model[:start]}{_SLOT}{examples.index(value)}{model[start + len(value) :]}"
    return model, examples


def _runs(numbers: Sequence[int]) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1] = (runs[-1][0], number)
        else:
            runs.append((number, number))
    return runs


def _words(text: str) -> list[str]:
    return [word.strip(_EDGES) for word in text.lower().split()]


def _is_copy(a: str, b: str) -> bool:
    first, second = set(_words(a)), set(_words(b))
    return 2 * len(first & second) / (len(first) + len(second) or 1) >= _COPY


def _most_with_its_own(votes_of_others: Iterable[bool]) -> bool:
    """The message that the others are compared with counts too."""
    return most([True, *votes_of_others])
