"""What is kept of a failed call's output, whichever agent made the call: the lines that state the error."""

import re

from sminerd.ingest.redact import Redactor
from sminerd.model.turns import ERROR_LIMIT, TEXT_LIMIT

_START, _END = 4_000, 2_000  # characters looked at: a shell's own complaint often comes after pages of output
_LINE_LIMIT = 200  # of the lines after the first
# Patterns for text in lower case are several times as fast as those that ignore case.
_SOUNDS_LIKE_ERROR = re.compile(
    r"error|fail|fatal|panic|exception|not found|no such|cannot|can't|denied|unknown|invalid|missing|undefined"
)
# How shells and programs complain of the call itself, rather than of the code that it ran.
_OPENS_A_COMPLAINT = re.compile(
    r"(?:\(eval\)|zsh|(?:\S*/)?(?:ba|da)?sh|fish):|\W{0,3}(?i:usage|fatal):|(?:\w+Error|error): [^\n]*externally"
)
_HOLDS_A_COMPLAINT = re.compile(
    r"command not found|not recognized|no such file|is a directory|not permitted|read-only file|paths are ignored"
    r"|(?:unknown|unrecognized|unexpected|illegal|invalid) (?:\w+ )?(?:flag|option|argument|(?:sub)?command|field)"
    r"|arguments are required|no module named|missing script|command timed out|did you mean"
    r"|(?:cannot find|could not resolve) (?:module|package|dependency)"
)
_WARNING = re.compile(r"(?i)\W*(?:\w+ )?warn(?:ing)?\b")


def kept_error(output: str, redactor: Redactor) -> str:
    """The line that best states the error, and under it the others that tell its cause, without secrets."""
    # Redact before picking lines: the lines of a private key don't look like one on their own.
    start = _lines(redactor.clean(output, _START))
    end = _lines(redactor.clean_end(output, _END))[1:] if len(output) > _START else []
    if not start:
        return ""
    lines = start + end
    further = [*_with_their_lists(lines), *filter(_sounds_like_error, lines[-2:])]
    kept = [first_line(start)[:TEXT_LIMIT]]
    for line in further:
        is_new = not any(one.startswith(line[:_LINE_LIMIT]) for one in kept)
        if is_new and len("\n".join([*kept, line[:_LINE_LIMIT]])) <= ERROR_LIMIT:
            kept.append(line[:_LINE_LIMIT])
    return "\n".join(kept)


def first_line(lines: list[str]) -> str:
    """The first line of the error itself: banners and progress often come before it."""
    if lines[0].startswith("Traceback"):
        return lines[-1]
    lines = [line for line in lines if not _WARNING.match(line)] or lines
    return next(filter(_sounds_like_error, lines), lines[0])


def _sounds_like_error(line: str) -> bool:
    return bool(_SOUNDS_LIKE_ERROR.search(line.lower()))


def _lines(text: str) -> list[str]:
    return [line for raw in text.splitlines() if (line := raw.strip())]


def _with_their_lists(lines: list[str]) -> list[str]:
    """The lines about the call. One that ends in a colon, as "These paths are ignored:", brings the next along."""
    found = []
    for at, line in enumerate(lines):
        if _OPENS_A_COMPLAINT.match(line[:TEXT_LIMIT]) or _HOLDS_A_COMPLAINT.search(line[:TEXT_LIMIT].lower()):
            found += lines[at : at + 1 + line.endswith(":")]
    return found
