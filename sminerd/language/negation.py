"""The one reading of negation: which parts of a text are asked for, and which are ruled out.

"Use pnpm, not npm" and "npm is not allowed" both rule out npm. "Don't forget the changelog" rules out nothing.
"""

import re
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from sminerd.language import conditions
from sminerd.language.terms import content_words
from sminerd.language.tokens import lowered


class Stance(Enum):
    WANTED = auto()
    RULED_OUT = auto()
    BEFORE = auto()  # "lint before *you push*"
    AFTER = auto()
    NEITHER = auto()  # a reason, a report or a condition: "because *the build is slow*"


class Phrase(NamedTuple):
    """The words between two markers, by their place in the text."""

    start: int
    end: int
    stance: Stance


# Each kind of marker, in scripts with spaces and in those without. The first kind that matches decides.
_MARKERS = {
    # It sounds negative, and asks for the thing.
    "wanted": (
        r"(?:do ?n'?t|not|never|stop) forget\w*|why (?:not|(?:do|did|are)(?: ?n'?t| (?:you|we) not))"
        r"|shouldn'?t (?:we|you|this)|no(?= (?:use|run|we|i|you|it|the|just|please|let'?s|always)\b)"
        r"|no olvides|oublie pas|não esqueça|vergiss nicht|не забу?ы?\w+",
        "[别別]忘|不要忘|忘れ[ずな]|잊지",
    ),
    # It rules out what came before it in its clause.
    "banned": (
        r"(?:is|are)(?: ?n'?t| not| never) (?:allowed|permitted|used|ok)|(?:is|are) (?:banned|forbidden|off.limits)"
        r"|(?:should|must)(?:n'?t| not| never) be used|nicht(?=\s*(?:[,.;!]|$))",
        "ないで|使わな|ではなく|じゃなく|やめて|の代わりに|禁止(?=[でだ。！]|$)|지 ?[마말]|말고|금지|대신",
    ),
    "instead": (r"instead of|rather than|en vez|en lugar|em vez|au lieu|plutôt que|(?:an)?statt|вместо", "而不是"),
    "ruled_out": (
        r"no|not|never|do ?n'?t|(?:should|must)n'?t|does ?n(?:'|o)?t(?= use)|avoid|stop|quit|skip|too m(?:any|uch)"
        r"|why (?:did|do|are|would) (?:you|u|we)|nunca|jamás|evit[ae]|não|nao|non|ne|n(?=')|pas|jamais|évite|arrête"
        r"|nicht|nie|niemals|kein\w*|niet|geen|не|никогда|нельзя|хватит",
        "不[要用是能准许許]|(?<![分特区區级級识識类類])[别別]|禁止",
    ),
    "without": (r"without|sin|sem|sans|ohne|без", ""),
    "unless": (r"unless|until|till|except|(?:have|has|did) ?n(?:'|o)?t", ""),
    "before": (conditions.BEFORE, ""),
    "after": (conditions.AFTER, ""),
    "neither": (
        rf"{conditions.WHEN}|because|since|which|that(?= \w+s\b)|why|(?:does|is|are|was|ca|wo) ?n(?:'|o)?t|can ?not"
        r"|(?:still|it's|that's) not|(?:(?<=remove )|(?<=delete ))(?:the|all|any)",
        "",
    ),
    # It starts a new order where a comma was left out: "don't print use the logger".
    "resumes": (r"(?<!to )(?<!or )(?:use|just|only|then|so|always)", ""),
    "ends": (r"but|pero|sino|mais|aber|sondern|но", r"[,;:!?.](?!\S)|[\n()，。；：！？、—–]| - |而是"),
}
_PREFER_OVER = re.compile(r"(?<=\bprefer )([^,.;]+ )over\b")
_OPENS = {
    "ruled_out": Stance.RULED_OUT,
    "instead": Stance.RULED_OUT,
    "without": Stance.RULED_OUT,
    "unless": Stance.NEITHER,
    "before": Stance.BEFORE,
    "after": Stance.AFTER,
    "neither": Stance.NEITHER,
}


@cache
def _marker() -> re.Pattern[str]:
    """A marker is a whole word, and no part of a name such as `--no-verify`. The text must be in lower case."""
    # For speed, the group that names a kind comes after its words, and no sign is tried at a letter or a plain space.
    spaced = "|".join(f"(?:{words})(?P<{kind}>)" for kind, (words, _) in _MARKERS.items())
    unspaced = "|".join(f"(?:{signs})(?P<{kind}_>)" for kind, (_, signs) in _MARKERS.items() if signs)
    return re.compile(rf"(?<![\w/.-])(?:{spaced})(?![\w-]|\.\w)|(?![a-z]| \w)(?:{unspaced})")


@lru_cache(maxsize=1024)
def stretches(text: str) -> tuple[Phrase, ...]:
    """All of the text but its markers, in order."""
    text = text.replace("’", "'")
    plain = lowered(text)
    found: list[Phrase] = []
    start, stance, clause = 0, Stance.WANTED, 0  # `clause` is the place in `found` at which this clause began
    for marker in _marker().finditer(_PREFER_OVER.sub(r"\1 not", plain) if "prefer " in plain else plain):
        kind = str(marker.lastgroup).rstrip("_")
        is_ban = stance is Stance.RULED_OUT
        if kind == "resumes" and not (is_ban and content_words(text[start : marker.start()])):
            continue
        found.append(Phrase(start, marker.start(), stance))
        start, stance = marker.end(), _OPENS.get(kind, Stance.WANTED)
        if kind == "banned":
            found[clause:] = [one._replace(stance=Stance.RULED_OUT) for one in found[clause:]]
        if is_ban and kind in ("instead", "without", "unless"):  # "never push without asking" wants the asking
            stance = Stance.WANTED
        if kind in ("ends", "banned"):
            clause = len(found)
    return (*found, Phrase(start, len(text), stance))


def is_ruled_out(text: str, at: int) -> bool:
    """Whether the word that starts at this place in the text is ruled out."""
    return any(one.stance is Stance.RULED_OUT and one.start <= at < one.end for one in stretches(text))


def is_forbidden(text: str, at: int) -> bool:
    """Stricter: the word is the very thing ruled out, as "commit" is in "never commit" but not in "no WIP commit"."""
    around = (one for one in stretches(text) if one.stance is Stance.RULED_OUT and one.start <= at < one.end)
    return any({"run", "running", "call", "calling"}.issuperset(content_words(text[one.start : at])) for one in around)


def rules_out_something(text: str) -> bool:
    return any(one.stance is Stance.RULED_OUT and content_words(text[one.start : one.end]) for one in stretches(text))
