"""Turning what a person said into an instruction."""

import re

_OPENING = re.compile(
    r"^(?:(?:no|nope|ok|okay|yes|wait|stop|hmm+|again|actually)\s*[,.!:]+|(?:please|also|and|but|then|now|so)\b,?"
    r"|i (?:already )?(?:told you|said)(?: to| that)?[,:]?|(?:can|could|would) (?:you|we)\b|let'?s\b)\s*",
    re.IGNORECASE,
)
_NEED = re.compile(r"^(?:do we need to|should we)\s+(.+?)\s*\?*$", re.IGNORECASE)


def as_instruction(sentence: str) -> str:
    """The sentence without its pushback and politeness, worded as an instruction."""
    text = " ".join(sentence.split())
    while (rest := _OPENING.sub("", text)) and rest != text:
        text = rest
    text = _NEED.sub(r"check whether you need to \1", text).rstrip(" .!?")
    return text[:1].upper() + text[1:]
