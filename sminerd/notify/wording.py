"""What a notification says."""

import unicodedata
from collections.abc import Sequence

from msgspec import Struct

from sminerd.model.views import FindingView

_RULE_LENGTH = 160
_LISTED = 3
_LISTED_LENGTH = 70
# Controls, surrogates and unassigned code points, for which a bus may drop the sender; and marks that reorder text.
_UNSHOWN = frozenset(("Cc", "Cs", "Cn"))
_REORDERING = frozenset("\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


class Notification(Struct, frozen=True):
    title: str  # never holds words from a transcript, since servers differ on whether it is markup
    body: str  # plain text


TEST = Notification("sminer: test", "Notifications work. A new finding will show up like this.")


def announcement(findings: Sequence[FindingView]) -> Notification:
    """One notification for these findings, which come ranked."""
    if len(findings) == 1:
        (one,) = findings
        step = f"sminerctl finding show {one.id}" if one.ready else f"Word it as a rule: sminerctl review {one.id}"
        return Notification(
            f"sminer: this came up {one.count} times in {one.sessions} sessions",
            f"{_line(_subject(one), _RULE_LENGTH)}\n{step}",
        )
    lines = [f"{one.count}× {_line(_subject(one), _LISTED_LENGTH)}" for one in findings[:_LISTED]]
    if not all(one.ready for one in findings):
        lines.append("Word the drafts: sminerctl review, or sminerctl distill")
    return Notification(f"sminer: {len(findings)} new findings", "\n".join([*lines, "See them: sminerctl report"]))


def _subject(finding: FindingView) -> str:
    """A draft's rule is only a fallback. Its title is what the person said, or what happened."""
    return finding.rule if finding.ready else finding.title


def _line(text: str, length: int) -> str:
    """On one line, so that a rule can't pass itself off as the command below it."""
    shown = (c for c in " ".join(text.split()) if unicodedata.category(c) not in _UNSHOWN and c not in _REORDERING)
    line = "".join(shown)
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
