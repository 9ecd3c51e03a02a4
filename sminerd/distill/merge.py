"""The merge step: which rules mean the same. One task at a time, so that each sees what the last one did."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from sminerd.distill.grounding import ShownText
from sminerd.distill.shapes import TEXT, UnusableError, as_object, list_of, read_as, record
from sminerd.distill.work import Terms, Work, as_many_as_fit, json_line, opening
from sminerd.model.distilled import Checked, KnownRule, MergedRules, RuleState
from sminerd.model.tasks import Step

_MOST_RULES = 400  # new ones, in one task
_COMPARED_SHARE = 0.35  # of the room is kept for the rules that were compared before, if they need it
_QUOTES = 2
_COMPANIONS = 3
_ROOM_FOR_FAULT = 200


class _GroupEntry(Struct):
    rules: list[str | int]
    text: str = ""


class MergeWork(Work):
    step = Step.MERGE
    schema = record(groups=list_of(record(rules=list_of(TEXT), text=TEXT)))

    def __init__(self, terms: Terms, rules: Mapping[int, KnownRule]) -> None:
        super().__init__(terms)
        commonest = sorted(rules.values(), key=lambda rule: (-len(rule.mentions), rule.id))
        self._rules = {str(rule.id): rule for rule in commonest}
        self._stated_by: dict[int, list[int]] = {}  # each message's rules
        for rule in commonest:
            for mention in rule.mentions:
                self._stated_by.setdefault(mention.turn, []).append(rule.id)
        self._frame = f"{self.instructions}\n# Rules\n\n"
        self._room = terms.max_characters - len(self._frame) - _ROOM_FOR_FAULT

    @property
    def waiting(self) -> list[str]:
        new = [subject for subject, rule in self._rules.items() if rule.state is not RuleState.COMPARED]
        return new if len(self._rules) > 1 else []

    def batches(self, subjects: Sequence[str]) -> Iterable[Sequence[str]]:
        compared = sum(len(self._line(rule)) for rule in self._rules.values() if rule.state is RuleState.COMPARED)
        room = self._room - min(compared, int(self._room * _COMPARED_SHARE))
        sizes = {subject: len(self._line(self._rules[subject])) for subject in subjects}
        return list(self.packed(sizes, room, _MOST_RULES))[:1]

    def prompt(self, subjects: Sequence[str]) -> str:
        new = "".join(self._line(self._rules[subject]) for subject in subjects if subject in self._rules)
        compared = (self._line(rule) for rule in self._rules.values() if rule.state is RuleState.COMPARED)
        fault = next(filter(None, map(self.last_fault, subjects)), "")
        new += f"\nYour last answer failed: {fault}.\n" if fault else ""
        return self._frame + "".join(as_many_as_fit(compared, self._room - len(new))) + new

    def name_of(self, subject: str, subjects: Sequence[str]) -> str:
        return f"R{subject}"

    def _line(self, rule: KnownRule) -> str:
        redact = self.terms.redact
        quotes = list(dict.fromkeys(mention.quote for mention in rule.mentions if mention.quote))[-_QUOTES:]
        beside = Counter(other for one in rule.mentions for other in self._stated_by[one.turn] if other != rule.id)
        return json_line(
            id=f"R{rule.id}",
            new=rule.state is not RuleState.COMPARED,
            text=opening(redact(rule.text), 400),
            times=len(rule.mentions),
            said_with={f"R{other}": times for other, times in beside.most_common(_COMPANIONS) if times > 1},
            quotes=[opening(redact(quote), 90) for quote in quotes],
        )

    def check(self, subjects: Sequence[str], answer: Any) -> Checked:
        merges: list[MergedRules] = []
        taken: set[int] = set()
        fault = ""
        for entry in as_object(answer, "groups")["groups"]:
            try:
                merged = self._merged(read_as(entry, _GroupEntry), taken)
            except UnusableError as error:
                fault = str(error)
                continue
            taken.update(merged.rules)
            merges += [merged] if len(merged.rules) > 1 else []
        if fault:
            return Checked(merges=tuple(merges), faults=dict.fromkeys(subjects, fault))
        return Checked(merges=tuple(merges), compared=tuple(map(int, subjects)))

    def _merged(self, group: _GroupEntry, taken: set[int]) -> MergedRules:
        """A rule that is named twice stays in its first group."""
        names = dict.fromkeys(str(name).strip().upper().removeprefix("R") for name in group.rules)
        if not names or not names.keys() <= self._rules.keys():
            raise UnusableError("a group named a rule that wasn't in its task")
        members = [self._rules[name] for name in names]
        text = ShownText(map(self._line, members)).check_sentence(group.text) or members[0].text
        return MergedRules(tuple(rule.id for rule in members if rule.id not in taken), self.terms.redact(text))
