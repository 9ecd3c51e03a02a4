"""Turning what a person said into an instruction."""

import re
from functools import lru_cache

from sminerd.language.scripts import may_be_unspaced
from sminerd.language.sentences import VERBS, sentences
from sminerd.language.terms import RARE, prior_share, term

_OPENING = re.compile(
    r"""(?:
        (?: no+ | wait | stop | wrong | again | good | great | nice | perfect | right | sure | well | y | sorry | thanks
          | remember | reminder | note | go\ ahead
          | let'?s\ (?:go|do\ (?:it|this|that)) | do\ it | looks\ good | not\ like\ that
          | that'?s\ (?:wrong|not\ (?:right|it|what\ i\ \w+))
          | one\ more\ thing | (?:for\ the\ )?(?:second|third|fourth|last|\w+th)\ time(?:\ now)? | once\ again
          | (?:así|assim)\ n[oã]o? | não | non | nein | нет | не\ так | falsch | otra\ vez | de\ novo
          | encore | nochmal
        )\s*(?:[,.!:;–—]+|-\s|$)
      | (?: nope | nah | ok(?:ay)? | yes | yeah | yep | hm+ | u[mh] | oh | ah | ugh | actually | btw | also | and | but
          | then | now | so | just | please | pls | kindly | go\ ahead\ and | from\ now\ on | going\ forward
          | by\ the\ way | apart\ from\ th(?:is|at)
          | in\ (?:the\ )?future | next\ time | (?:as|like)\ i\ (?:said|told\ you)(?:\ before)?
          | i(?:'ve|\ have)?\ (?:already\ |just\ )?(?:told\ you|asked\ you|said)
            (?:\ (?:before|already|twice))?(?:\ that)?
          | i\ keep\ telling\ you | how\ many\ times\ do\ i\ have\ to\ (?:tell\ you|say\ (?:it|this))
          | no(?=\ (?:no|don'?t|do\ not|never|use|we|i|you|please|just)\b)
          | por\ favor | bitte | пожалуйста | s'il\ te\ plaît | (?:ya\ )?te\ (?:dije|he\ dicho)(?:\ que)?
          | (?:eu\ )?já\ (?:te\ )?disse(?:\ que)? | je\ t'ai\ (?:déjà\ )?dit | wie\ gesagt | я\ же\ (?:говорил|сказал)а?
        )(?![\w'-]|\.\w)[,.!:;?]*(?:\s[-–—])?
      | (?:不对|不是|不行|错了|我说过了?|違う|違います|いや|いいえ|だから)[，、。！,!：] | 请
    )\s*""",
    re.IGNORECASE | re.VERBOSE,
)
_CLOSING = re.compile(
    r"(?:,? (?:please|pls|thanks|thank you|por favor|bitte|for (?:me|this|that)"
    r"|as well|too|now|ok|again|accordingly|(?:and )?e(?:tc|ct))|, (?:remember|right))$",
    re.IGNORECASE,
)
_WHO = r"(?:you|we|u)"
# The first that matches the opening of a sentence rewrites it; {1} and {2} are its groups.
_REWRITES = (
    (rf"(?:not to|to not|let'?s not|(?:can|could) {_WHO} (?:please )?not|why did you|dont) ", "don't "),
    (rf"{_WHO} (?:shouldn'?t|should not|must not|don'?t(?! have| need| want)|do not) ", "don't "),
    (rf"(?:(?:can|could|would|will|did) {_WHO}|let'?s|why (?:didn'?t|don'?t) {_WHO}|why not) ", ""),
    (rf"(?:i(?: want|'d like| would like| need) you to|{_WHO} (?:should|must|need to|have to|forgot to)) ", ""),
    (r"(?:remember to|don'?t forget to|to(?= (?:use|always|never|stop|run)\b)) ", ""),
    (rf"why (?:aren'?t {_WHO}|are {_WHO} not) using ", "use "),
    (rf"why are {_WHO} (?:still )?using ", "don't use "),
    (rf"(?:can'?t|couldn'?t) {_WHO} ", ""),
    (r"(?:can'?t|couldn'?t|shouldn'?t) (?!you |we )(.{2,40}?) be ", "{1} should be "),
    (r"we (?=(?:always|never|only|use|prefer)\b)|i (?=prefer\b)", ""),
    (rf"do {_WHO} (?:also |still )?(need|have) to ", "check whether you {1} to "),
    (rf"(?:should|shouldn'?t) {_WHO} ", "check whether you should "),
    (r"run (?:it|them|this) (?:by|past|through|with) (?=the \S+ agent\b)", "consult "),
    (rf"do {_WHO} have ", "make sure we have "),
    (rf"have {_WHO} ", "make sure you have "),
    (r"(is|are) there ", "check whether there {1} "),
    (r"do (?!not )(.{2,40}?) need (?=.*\?)", "check whether {1} need "),
    (r"does (.{2,40}?) need ", "check whether {1} needs "),
    (r"does (.{2,40}?) have ", "check whether {1} has "),
    (r"(is|are) (.{2,40}?) (?=(?:up to date|\w+ed)\b(?: \S+){0,3}\?)", "check whether {2} {1} "),
)
_REWRITE = re.compile("|".join(f"(?P<n{at}>{pattern})" for at, (pattern, _) in enumerate(_REWRITES)), re.IGNORECASE)
_AGENT_MENTION = re.compile(r'(?:the )?@"([^"]+) \(agent\)"(?: agent)?')
_FILE_MENTION = re.compile(
    r"(?<!\S)@(?=[\w.~/-]*\.\w|[\w.~/-]*/(?!\w)|[_.~/]|[\w-]+/[\w-]+/)"
)  # in CLAUDE.md, it would import the file
_CONDITION = re.compile(r"(?:before|after|when|whenever|if|once|every time)\b[^,]{0,80}, ", re.IGNORECASE)
_ORDERS = frozenset({"always", "never", "don't", "only", "siempre", "nunca", "sempre", "immer", "toujours", "всегда"})
# After these, a word such as "build" or "test" was the subject of a report.
_REPORTS = re.compile(
    r"(?:is|isn't|was|has|does|doesn't|did|didn't|still|keeps|fails?|failed|failing|broke|works|crashe[sd])\b"
)
_REMARK = re.compile(
    r"(?:i|you|we|it|they|there|that|this|these|those|or|would|why|what|how|where|is|are|\d+)\b(?! (?:like|want)\b)"
)
_DANGLING = re.compile(r"(?:[Dd]on't )?(?!Keep |Make )\w+ (it|them|(?:this|that)(?= (?:as|by|in|is|to|with)\b|$))\b")
_SUGGESTS = re.compile(r"(?:can|could|should)n?'?t ")
# These two are run over most sentences, in lower case. Their twins for Chinese and Japanese would treble the time.
_STANDING = re.compile(
    r"\b(?:always|never|from now on|whenever|every time|each time|before (?:every|each)|after (?:every|each)"
    r"|remember to|don'?t forget|siempre|sempre|nunca|toujours|jamais|immer(?! noch)|niemals|всегда|никогда)\b"
)
_OBLIGES = re.compile(
    r"\b(?:please|pls|should|must|make sure|ensure|we use|usamos|utilisons|benutzen|verwenden|используем)\b"
)
_STANDING_UNSPACED = re.compile("每次|记得|必ず|常に")
_OBLIGES_UNSPACED = re.compile(
    r"^请|(?<![调应作引通])用(?![户例])|记得|必须|一定要|每次|[てで](?:ください|下さい)?[。！]?$"
)


def as_instruction(sentence: str) -> str:
    """What was said, without its pushback and politeness, worded as an instruction and with no final stop."""
    text = _FILE_MENTION.sub("", _AGENT_MENTION.sub(r"the \1 agent", sentence))
    parts = [_capitalised(part) for part in map(_plain, sentences(text)) if part]
    return ". ".join(parts) or " ".join(sentence.split())


@lru_cache(maxsize=1024)
def request_verb(step: str) -> str:
    """The word that makes a step ask for something, in lower case; empty for a report, a remark or a question."""
    text = step.lower()
    if condition := _CONDITION.match(text):
        text = text[condition.end() :]
    reworded = _reworded(text)
    first, _, rest = reworded.partition(" ")
    first = first.rstrip(".,:;!?")
    is_question = text.endswith("?") and not _SUGGESTS.match(text)
    if is_question and (text.endswith("right?") or (first == "do" and text.startswith("do "))):
        return ""
    if (first in VERBS and not _REPORTS.match(rest)) or first in _ORDERS:
        return first
    if is_question:
        return ""
    return _obliging(reworded) or (_obliging(text) if text != reworded else "")


def is_remark(step: str) -> bool:
    """Whether a step is plainly a report or a question. What can't be parsed, as in most languages, is not."""
    if request_verb(step) or is_standing(step):
        return False
    text = _reworded(step.lower())
    return text.isascii() and bool(_REMARK.match(text))


def dangling(instruction: str) -> str:
    """The pronoun, if any, by which an instruction points at something that was on the screen at the time."""
    found = _DANGLING.match(instruction)
    return found[1] if found else ""


def is_standing(text: str) -> bool:
    """Whether the words themselves say that they hold from now on."""
    return bool(_STANDING.search(text.lower()) or (not text.isascii() and _STANDING_UNSPACED.search(text)))


def _obliging(text: str) -> str:
    found = _OBLIGES.search(text) or (not text.isascii() and _OBLIGES_UNSPACED.search(text))
    return found[0] if found else ""


def _plain(sentence: str) -> str:
    text = _reworded(" ".join(sentence.split())).replace(" please ", " ").replace(" , ", ", ")
    return _CLOSING.sub("", text.rstrip(" .,:;!?。！？")).rstrip(" ,")


def _reworded(text: str) -> str:
    text = text.replace("’", "'")
    for _ in range(3):  # "no, can you please remember to" has several layers
        while opening := _OPENING.match(text):
            text = text[opening.end() :]
        found = _REWRITE.match(text)
        if found is None:
            break
        replacement = _REWRITES[int(str(found.lastgroup)[1:])][1]
        text = replacement.format(*filter(None, found.groups())) + text[found.end() :]
    return text


def _capitalised(text: str) -> str:
    """Shouting is lowered. `npm` and other words that may be names keep their case."""
    if text.isupper() and " " in text:
        return text.capitalize()
    first = text.partition(" ")[0]
    if may_be_unspaced(first):
        return text
    ordinary = first in VERBS or not first.isascii() or prior_share(term(first)) > RARE or not term(first)
    return text[0].upper() + text[1:] if ordinary else text
