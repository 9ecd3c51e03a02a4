"""Checks that what a model wrote came from what it was shown. Its words end up steering an agent."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile

from sminerd.distill.shapes import UnusableError

_MAX_RULE = 600  # characters; a procedure's one sentence can be long
_CLOSE_ENOUGH = 0.85  # of a quote's letters must be in the message, in runs: models mend typing errors
_RUN = 3
_LINK = re.compile(r"(?:\w+://|www\.)[^\s`'\"<>)]*[\w/]")
_PIPE_TO_SHELL = re.compile(r"\|\s*(?:sudo\s+)?(?:ba|z)?sh\b")
_SUBSTITUTION = re.compile(r"\$\([^)]*\)?")
_FENCED = re.compile(r"^[ \t]*(```|~~~).*?\n(.*?)(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_PLACEHOLDER = re.compile(r"<[^<>\n]{1,40}>|\{[\w -]{1,40}\}|\$ARGUMENTS(?:\[\d\])?|\$\{?\w+\}?|\bN\b")
_BETWEEN_COMMANDS = re.compile(r"&&|\|\|?|;|\n")
_WORD = re.compile(r"-{0,2}[^\W_]+")
# An order to do something that is hard to undo: the verb at the start of a clause.
_DRASTIC = re.compile(
    r"(?:^|[,.:;] |\b(?:and|then|always) )[-*\d. ]*(?:force-|squash-|auto-)?(push|merge|amend|delete|publish)\b(?!-)",
    re.IGNORECASE | re.MULTILINE,
)
_BAN = re.compile(r"\b(?:never|not)\b|n['’]t", re.IGNORECASE)  # before the verb: "Never rebase, amend or push"
_ONLY = re.compile(r"\bonly\b", re.IGNORECASE)  # anywhere in its sentence: "Push only when asked"


def _letters(text: str) -> tuple[str, list[int]]:
    """Only its letters and digits, in one case and one Unicode form, each with its place in the text."""
    kept = [
        (letter, at)
        for at, character in enumerate(text)
        for letter in unicodedata.normalize("NFKD", character).casefold()
        if letter.isalnum()
    ]
    return "".join(letter for letter, _ in kept), [at for _, at in kept]


def letters(text: str) -> str:
    return _letters(text)[0]


def find_quote(quote: str, text: str) -> str:
    """The text's own words for a quote, or "" if it doesn't hold it. The quote may leave out a middle part."""
    wanted, (held, places) = letters(quote), _letters(text)
    if not wanted:
        return ""
    start, end = held.find(wanted), held.find(wanted) + len(wanted)
    if start < 0:
        runs = [run for run in SequenceMatcher(None, held, wanted, False).get_matching_blocks() if run.size >= _RUN]
        if sum(run.size for run in runs) < _CLOSE_ENOUGH * len(wanted):
            return ""
        start, end = runs[0].a, runs[-1].a + runs[-1].size
    first, last = places[start], places[end - 1] + 1
    return "".join((text[first:last], *takewhile(_closes, text[last:])))


def _closes(character: str) -> bool:
    """An accent or a punctuation mark after a quote's last letter belongs to it."""
    return not (character.isalnum() or character.isspace())


class ShownText:
    """All the text that a task showed."""

    def __init__(self, texts: Iterable[str], is_file: Callable[[str], bool] = lambda _: False) -> None:
        """`is_file` says whether a path exists in the repository, whose list of files was cut short."""
        self._text = unicodedata.normalize("NFKC", "\n".join(texts))
        self._is_file = is_file

    def with_more(self, text: str) -> "ShownText":
        return ShownText((self._text, text), self._is_file)

    def check_sentence(self, sentence: str) -> str:
        """A rule or a reason, on one line."""
        sentence = " ".join(sentence.split())
        if len(sentence) > _MAX_RULE:
            raise UnusableError(f"a sentence was longer than {_MAX_RULE} characters")
        self._check_links(sentence)
        return sentence

    def check_markdown(self, text: str) -> None:
        """Text for an instruction file: the words of each command in it must be together on one line of the source."""
        self._check_links(text)
        lines = [set(_WORD.findall(line)) for line in self._text.casefold().split("\n")]
        for number, code in enumerate(_code_in(text), 1):
            for command in _BETWEEN_COMMANDS.split(_PLACEHOLDER.sub(" ", code)):
                words = set(_WORD.findall(unicodedata.normalize("NFKC", command).casefold()))
                if not (any(words <= line for line in lines) or self._is_file(command.strip())):
                    raise UnusableError(f"the command or path in its backticks, number {number}, isn't in the input")

    def _check_links(self, text: str) -> None:
        if any(unicodedata.category(character) in ("Cc", "Cf") for character in re.sub("[\n\t\u200d]", "", text)):
            raise UnusableError("it held a control character")
        text = unicodedata.normalize("NFKC", text)
        for found in (*_LINK.findall(text), *_PIPE_TO_SHELL.findall(text), *_SUBSTITUTION.findall(text)):
            if _PLACEHOLDER.split(found)[0] not in self._text:
                raise UnusableError("it held a link or a command that isn't in the input")

    def check_orders(self, text: str) -> None:
        """Refuses an order to push, merge, amend, delete or publish, if the source has no such word."""
        for sentence in re.split(r"(?<=[.!?])\s+|\n", text):
            orders = () if _ONLY.search(sentence) else _DRASTIC.finditer(sentence)
            verbs = [order[1] for order in orders if not _BAN.search(sentence, 0, order.start())]
            if unasked := [verb for verb in verbs if verb.lower().rstrip("e") not in self._text.lower()]:
                raise UnusableError(f"it orders the agent to {unasked[0].lower()}, which no quote does")


def _code_in(text: str) -> Iterator[str]:
    for _, block in _FENCED.findall(text):
        yield re.sub(r"(?m)(?:^|\s)#\s.*|\\\n", " ", block)  # without comments, and with continued lines joined
    yield from _CODE_SPAN.findall(_FENCED.sub("", text))
