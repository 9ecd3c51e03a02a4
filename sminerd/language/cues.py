"""The cue list: English phrases that often mark a correction. It is the baseline that the judge is scored against."""

import re

OPENING = 300  # characters: in a long message, a cue further on is usually part of a task or a paste

_HARMLESS = re.compile(r"\b(?:no problems?|(?:don'?t|do not) worry|no worries)\b")
_STRONG = re.compile(
    r"""
      ^\W*(?: no | nope | stop | wait )(?![a-z0-9_-])
    | (?<![\w-])(?:
          don'?t | do\ not | never | instead | revert | undo | wrong
        | i\ said | i\ told\ you | why\ did\ you | that'?s\ not | you\ forgot
        | we\ use | we\ always | use\ \S+(?:\ \S+){0,2}\ not\ \S+
      )(?!\w)
    """,
    re.VERBOSE,
)
_WEAK = re.compile(r"\b(?:actually|please use|prefer|should be|remember|always)\b")


def has_cue(text: str) -> bool:
    """Whether the opening of `text` has one strong cue or two different weak ones."""
    opening = " ".join(text.lstrip()[:OPENING].lower().replace("’", "'").split())
    opening = _HARMLESS.sub("fine", opening)
    return bool(_STRONG.search(opening)) or len(set(_WEAK.findall(opening))) >= 2
