"""The read step: which messages push back, and which lasting rules they state."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from sminerd.distill.grounding import ShownText, find_quote
from sminerd.distill.shapes import (
    FLAG,
    INTEGER,
    NUMBER,
    TEXT,
    UnusableError,
    as_chance,
    as_object,
    list_of,
    read_as,
    record,
)
from sminerd.distill.work import CUT, Terms, Work, as_many_as_fit, ending, json_line, opening
from sminerd.language.own_words import own_words
from sminerd.model.distilled import Checked, KnownRule, Mention, MessageReading, StatedRule
from sminerd.model.signals import Statement
from sminerd.model.tasks import Step

_MOST_MESSAGES = 220  # in one task
_KNOWN_RULES_SHARE = 0.12  # of a prompt is kept for them; they also get what the messages leave
_SHORT = 300  # characters: a message up to this is sent whole, and with more of its context
_HEAD, _TAIL = 700, 400  # what is kept of a long one; a routine is often tacked on at the end
_BARE = 12  # bytes, in a single word: "commit", "yes", "继续"
_NUMBERING = len('"n": 000, \n')


class _NewRuleEntry(Struct):
    name: str
    text: str


class _MentionEntry(Struct):
    rule: str
    quote: str
    standing: bool = False
    confidence: float = 1.0


class _Numbered(Struct):
    n: int


class _MessageEntry(_Numbered):
    pushback: bool = False
    rules: list[_MentionEntry] = []


def is_bare(said: Statement) -> bool:
    """A word of assent or command, or nothing but a paste."""
    words = own_words(said.message.text)
    return said.kind is None and len(words.split()) <= 1 and len(words.encode()) <= _BARE


def wording(said: Statement) -> str:
    """What identical messages share."""
    return " ".join(said.message.text.casefold().split())


class ReadWork(Work):
    step = Step.READ
    schema = record(
        new_rules=list_of(record(name=TEXT, text=TEXT)),
        messages=list_of(
            record(
                n=INTEGER, pushback=FLAG, rules=list_of(record(rule=TEXT, quote=TEXT, standing=FLAG, confidence=NUMBER))
            )
        ),
        last_read=INTEGER,
    )

    def __init__(
        self, terms: Terms, unread: Iterable[Statement], known: Mapping[int, KnownRule], *, messages_only: bool = False
    ) -> None:
        """`unread` are oldest first. Of those with the same words, only the first is sent."""
        super().__init__(terms)
        self._known = known
        self._messages_only = messages_only
        self._unread = {str(said.id): said for said in unread}
        self._times = Counter(map(wording, self._unread.values()))

    @property
    def waiting(self) -> list[str]:
        """Session by session, so that each message follows those that led up to it."""
        firsts: dict[str, str] = {}
        sessions: dict[str, list[str]] = {}
        for subject, said in self._unread.items():
            if firsts.setdefault(wording(said), subject) == subject:
                sessions.setdefault(said.session, []).append(subject)
        return [subject for subjects in sessions.values() for subject in subjects]

    def batches(self, subjects: Sequence[str]) -> Iterable[Sequence[str]]:
        room = int(self.terms.max_characters * (1 - _KNOWN_RULES_SHARE)) - len(self._frame("", ""))
        sizes = {subject: len(self._line(subject)) + _NUMBERING for subject in subjects}
        return self.packed(sizes, room, _MOST_MESSAGES)

    def prompt(self, subjects: Sequence[str]) -> str:
        lines, session = [], ""
        for number, subject in enumerate(subjects, 1):
            if said := self._unread.get(subject):
                lines.append("\n" * (said.session != session) + self._line(subject, number))
                session = said.session
        messages = "".join(lines)
        commonest = sorted(self._known.values(), key=lambda rule: (-len(rule.mentions), -rule.id))
        rules = (json_line(id=f"R{rule.id}", text=self.terms.redact(rule.text)) for rule in commonest)
        room = self.terms.max_characters - len(self._frame("", messages))
        return self._frame("".join(as_many_as_fit(rules, room)), messages)

    def name_of(self, subject: str, subjects: Sequence[str]) -> str:
        return f"Message {subjects.index(subject) + 1}"

    def _frame(self, rules: str, messages: str) -> str:
        return f"{self.instructions}\n# Known rules\n\n{rules}\n# Messages, with a gap between sessions\n{messages}"

    def _line(self, subject: str, number: int = 0) -> str:
        said, redact = self._unread[subject], self.terms.redact
        message, times = said.message, self._times[wording(said)]
        return json_line(
            n=number,
            # Only a command's first line: a heredoc's body is a file's content.
            did=opening(redact(str(message.action)).partition("\n")[0], 100),
            said=""
            if self._messages_only
            else ending(redact(message.assistant), 100 if len(message.text) > _SHORT else 220),
            after_command="" if self._messages_only else said.command and f"/{redact(said.command)}",
            text=_shortened(redact(message.text)),
            times=times if times > 1 else 0,
            your_last_answer_failed=self.last_fault(subject),
        )

    def check(self, subjects: Sequence[str], answer: Any) -> Checked:
        given = as_object(answer, "messages")
        entries: dict[int, list[Any]] = {}
        for entry in given["messages"]:
            entries.setdefault(read_as(entry, _Numbered).n, []).append(entry)
        if not entries.keys() <= set(range(1, len(subjects) + 1)):
            raise UnusableError("the answer named a message that wasn't in its task")
        last = len(subjects)
        with suppress(UnusableError):
            last = max(read_as(given.get("last_read"), int), *entries, 0)
        source = ShownText(self._line(subject) for subject in subjects if subject in self._unread)
        names = self._names(given.get("new_rules"), source)
        readings, faults = [], {}
        for number, subject in enumerate(subjects, 1):
            try:
                if subject in self._unread and number > last:
                    raise UnusableError("`last_read` stopped short of it")
                if subject in self._unread:
                    readings.append(self._reading(self._unread[subject], entries.get(number, []), names))
            except UnusableError as error:
                faults[subject] = str(error)
        return Checked(tuple(readings), faults=faults)

    def _names(self, new_rules: Any, source: ShownText) -> dict[str, int | str | UnusableError]:
        """What each name in an answer stands for."""
        names: dict[str, int | str | UnusableError] = {}
        for entry in new_rules if isinstance(new_rules, list) else ():
            with suppress(UnusableError):
                rule = read_as(entry, _NewRuleEntry)
                try:
                    names[rule.name.casefold()] = self.terms.redact(source.check_sentence(rule.text))
                except UnusableError as error:
                    names[rule.name.casefold()] = error
        return {f"r{rule}": rule for rule in self._known} | names

    def _reading(
        self, said: Statement, entries: Sequence[Any], names: Mapping[str, int | str | UnusableError]
    ) -> MessageReading:
        given = [read_as(entry, _MessageEntry) for entry in entries]
        rules = []
        for one in (rule for entry in given for rule in entry.rules):
            rule = names.get(one.rule.strip().casefold()) or UnusableError(
                "its rule was neither known nor in `new_rules`"
            )
            if isinstance(rule, UnusableError):
                raise rule
            if not (quote := find_quote(one.quote, self.terms.redact(said.message.text))):
                raise UnusableError("its quote wasn't in its text")
            rules.append(StatedRule(rule, Mention(said.id, quote, one.standing, as_chance(one.confidence))))
        return MessageReading(said.id, any(entry.pushback for entry in given), tuple(rules))


def _shortened(text: str) -> str:
    """Without pasted logs, and without the middle of what is still long."""
    if len(text) <= _SHORT:
        return text
    typed = own_words(text)
    if len(typed) > _HEAD + _TAIL:
        return f"{typed[:_HEAD]} {CUT} {typed[-_TAIL:]}"
    return typed if typed.split() == text.split() else f"{typed} {CUT}"
