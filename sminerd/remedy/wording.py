"""A finding's rule, and whether it is ready to be written down or only a draft."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from sminerd.cluster.swaps import swap_between
from sminerd.instructions.defuse import defuse, plain, short
from sminerd.language.claims import claim
from sminerd.language.compare import similarity
from sminerd.language.conditions import condition_of, opens_with_condition
from sminerd.language.grammar import is_standing
from sminerd.language.rules import LONGEST_RULE, as_rule, says_how, stands_alone
from sminerd.language.terms import is_name
from sminerd.model.cases import Case, Evidence
from sminerd.model.lists import most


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
    text = plain(case.rule) or short(as_rule(case.title), LONGEST_RULE)
    said = [evidence.sentence for evidence in case.evidence if evidence.sentence]
    quote = max(reversed(said), key=lambda sentence: similarity(text, sentence), default="")
    condition = plain(case.condition).rstrip(".") or condition_of(text)
    return Rule(
        text, lower_first(condition), short(quote, LONGEST_RULE), ready=bool(case.rule) or _is_ready(text, case)
    )


def _is_ready(text: str, case: Case) -> bool:
    """A plain order such as "use the logger" is meant to last if the person said so, or keeps correcting with it."""
    quotes = [one for one in case.evidence if one.sentence]
    is_corrected = most(one.confirmed for one in quotes) and len({one.scene.session for one in quotes}) > 1
    if not stands_alone(text, is_meant_to_last=case.standing or (is_corrected and says_how(text))):
        return False
    swaps = [swap.rule for one in case.evidence if (swap := swap_between(one.action, one.next_action))]
    if swaps.count(text) > 1 or (case.standing and len(quotes) <= 2):
        return True
    is_put_as_a_rule = is_corrected or most(stands_alone(as_rule(one.sentence)) for one in quotes)
    return (is_put_as_a_rule or case.standing or is_standing(text)) and _is_borne_out(text, quotes)


def _is_borne_out(text: str, quotes: Sequence[Evidence]) -> bool:
    """Whether the rule says no more than was said again: no file of that one day, and few words of its own."""
    counts = Counter(term for one in quotes for term in claim(one.sentence).terms)
    once = [term for term in claim(text).terms if counts[term] < 2]
    return 2 * len(once) < len(claim(text).terms) and not any(map(is_name, once))


def finished(sentence: str) -> str:
    return sentence if sentence.rstrip("*_").endswith((*".!?…。！？",)) else f"{sentence}."


def lower_first(text: str) -> str:
    """Names such as README or GitHub, and "I", keep their capital."""
    return text[0].lower() + text[1:] if re.match(r"[^\W\d_][a-z']+(?![\w.])", text) and text[:2] != "I'" else text
