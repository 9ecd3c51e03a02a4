"""A finding's rule, and whether it is ready to be written down or only a draft."""

import re
from collections import Counter

from msgspec import Struct

from sminerd.cluster.swaps import swap_between
from sminerd.instructions.defuse import defuse, plain, short
from sminerd.language.claims import claim
from sminerd.language.compare import similarity
from sminerd.language.conditions import condition_of, opens_with_condition
from sminerd.language.rules import as_rule, stands_alone
from sminerd.language.terms import is_name
from sminerd.model.cases import Case

MAX_RULE = 300  # characters
_RECENT = 20  # quotes, of which one is shown


class Rule(Struct, frozen=True):
    """An empty text means that there is nothing useful to say, and the note says why."""

    text: str
    condition: str = ""  # a phrase such as "before committing", which the text may hold too
    quote: str = ""
    note: str = ""
    # For a rule made from a template, which would otherwise resemble every other from that template:
    subject: str = ""  # text that a line must hold to be about the same thing
    gist: str = ""  # what to compare lines with
    ready: bool = True  # it stands alone as a rule; if not, the finding is a draft

    @property
    def sentence(self) -> str:
        """The rule with its condition, safe to write into an instruction file."""
        text = self.text
        if self.condition and self.condition.lower() not in text.lower():
            joint = "," if opens_with_condition(self.condition) else ":"
            text = f"{self.condition[0].upper()}{self.condition[1:].rstrip(':')}{joint} {lower_first(text)}"
        return finished(defuse(text))


def spoken_rule(case: Case) -> Rule:
    """The rule of a finding that is made of words: the user's or a model's wording, or else its most telling quote."""
    text = plain(case.rule) or short(as_rule(case.title), MAX_RULE)
    said = [evidence.sentence for evidence in case.evidence[-_RECENT:] if evidence.sentence]
    quote = max(reversed(said), key=lambda sentence: similarity(text, sentence), default="")
    condition = plain(case.condition).rstrip(".") or condition_of(text)
    return Rule(text, lower_first(condition), short(quote, MAX_RULE), ready=bool(case.rule) or _is_ready(text, case))


def _is_ready(text: str, case: Case) -> bool:
    """A plain order such as "use the logger" is meant to last if the person said so, or keeps correcting with it."""
    corrections = sum(evidence.confirmed for evidence in case.evidence)
    is_meant_to_last = case.standing or 2 * corrections > len(case.evidence)
    return stands_alone(text, is_meant_to_last=is_meant_to_last) and (case.standing or _is_borne_out(text, case))


def _is_borne_out(text: str, case: Case) -> bool:
    """Whether the rule says no more than was said again: no file of that one day, and few words of its own."""
    swaps = (swap_between(evidence.action, evidence.next_action) for evidence in case.evidence)
    if sum(swap is not None and swap.rule == text for swap in swaps) > 1:
        return True
    counts = Counter(term for evidence in case.evidence for term in claim(evidence.sentence).terms)
    terms = claim(text).terms
    once = [term for term in terms if counts[term] < 2]
    return 2 * len(once) <= len(terms) and not any(map(is_name, once))


def finished(sentence: str) -> str:
    return sentence if sentence.rstrip("*_").endswith((*".!?…。！？",)) else f"{sentence}."


def lower_first(text: str) -> str:
    """Names such as README or GitHub, and "I", keep their capital."""
    return text[0].lower() + text[1:] if re.match(r"[^\W\d_][a-z']+(?![\w.])", text) and text[:2] != "I'" else text
