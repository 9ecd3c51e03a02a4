"""One imperative rule, and the condition under which it applies."""

import re

from msgspec import Struct

from sminerd.instructions.defuse import defuse, plain, short
from sminerd.language.compare import similarity
from sminerd.language.grammar import OPENERS, condition_of, is_directive
from sminerd.language.phrasing import as_instruction, dangling
from sminerd.language.sentences import sentences
from sminerd.model.cases import Case
from sminerd.remedy.moments import moment

MAX_RULE = 300
_COMPLAINT = re.compile(r"You(?:'ve|'re)? (?:\w+ed|\w+ing|forgot|broke|didn't|did|keep|never|still)\b", re.I)
_OMISSION = re.compile(r"^You(?:'ve| have)? (?:missed|forgot(?:ten)?|skipped|left out) ", re.I)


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
            lead = self.condition if OPENERS.match(self.condition) else f"{self.condition}:"
            text = f"{lead[0].upper()}{lead[1:]}{'' if lead.endswith(':') else ','} {lower_first(text)}"
        return finished(defuse(text))


def spoken_rule(case: Case) -> Rule:
    """The rule of a finding that the user put into words."""
    text = plain(case.rule) or short(_imperative(as_instruction(case.title)), MAX_RULE)
    said = [evidence.sentence for evidence in case.evidence[-20:] if evidence.sentence]
    quote = max(reversed(said), key=lambda sentence: similarity(text, sentence), default="")
    condition = plain(case.condition).rstrip(".") or condition_of(text)
    if not condition and not case.rule:
        condition = moment(text, [evidence for evidence in case.evidence[-20:] if evidence.sentence])
    pronoun = "" if case.rule else dangling(text)
    note = f'In a file, "{pronoun}" refers to nothing: name it with `accept --rule`.' if pronoun else ""
    return Rule(text, lower_first(condition), short(quote, 200), note)


def _imperative(text: str) -> str:
    """Without the complaint that led up to it. A complaint that stands alone is turned into an order."""
    parts = sentences(text)
    orders = [part for part in parts if not _COMPLAINT.match(part)]
    if len(orders) < len(parts) and any(map(is_directive, orders)):
        return " ".join(orders).rstrip(".")
    return _OMISSION.sub("Don't forget ", text)


def finished(sentence: str) -> str:
    return sentence if sentence.rstrip("*_").endswith((*".!?…。！？",)) else f"{sentence}."


def lower_first(text: str) -> str:
    """Names such as README or GitHub, and "I", keep their capital."""
    return text[0].lower() + text[1:] if re.match(r"[^\W\d_][a-z']+(?![\w.])", text) and text[:2] != "I'" else text
