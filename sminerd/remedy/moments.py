"""When a request applies, for one whose words don't say.

"Update the docs" made sense at the moment it was typed. In a file that is always loaded, it needs that moment.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from sminerd.language.grammar import condition_of, first_verb
from sminerd.language.phrasing import is_standing
from sminerd.language.sentences import sentences
from sminerd.model.cases import Evidence
from sminerd.shell import names

_PR = r"(?:PR|pull request|MR|merge request)s?\b"
# The stages of a piece of work, in order: how people ask for each, and what it is called in a condition.
_STAGES = (
    (re.compile(r"(?:^|[,.;] ?|\b(?:and|then|please) )commit\b", re.IGNORECASE), "you commit"),
    (re.compile(r"(?:^|[,.;] ?|\b(?:and|then|please) )push\b", re.IGNORECASE), "you push"),
    (re.compile(rf"\b(?:open|create|raise|make) (?:\w+ ){{0,2}}{_PR}", re.IGNORECASE), "you open a pull request"),
    (re.compile(r"\b(?:publish|(?:cut|do|make) (?:a|the) release)\b", re.IGNORECASE), "you release"),
    (re.compile(r"\bmerged\b", re.IGNORECASE), "a pull request is merged"),
)
_COMMANDS = {"git commit": "you commit", "git push": "you push", "gh pr create": "you open a pull request"}
# Some requests name their own moment. The first that matches decides.
_BY_WORDS = (
    (rf"(?:open|create|raise|make) (?:an? |the )?(?!an? |the |new )\w+ {_PR}", "when asked for a pull request"),
    (r"(?:create|cut|make|start|use)\b.{0,20}\b(?:branch|worktree)\b", "before you start a change"),
)
_CHORES = frozenset(
    {
        "add",
        "bump",
        "check",
        "document",
        "ensure",
        "lint",
        "make",
        "regenerate",
        "review",
        "run",
        "test",
        "update",
        "verify",
    }
)
_UPKEEP = re.compile(r"\b(?:test|lint|format|type ?check|review|doc|readme|changelog|plan|version|build|check)", re.I)
_HARD_TO_UNDO = frozenset({"clean", "commit", "delete", "deploy", "merge", "publish", "push", "release"})
_MANNER = re.compile(r"\b(?:with|using|via|through|from|instead|rather|not|only|never|don't)\b", re.IGNORECASE)


def moment(rule: str, evidence: Sequence[Evidence]) -> str:
    """A condition such as "before you push". Empty for a rule on how a thing is done, which always applies."""
    if stated := _usual(evidence, _stated):
        return stated
    if is_standing(rule) or _MANNER.search(rule):
        return ""
    if named := next((when for pattern, when in _BY_WORDS if re.match(pattern, rule, re.IGNORECASE)), ""):
        return named
    verb = first_verb(rule)
    is_chore = verb in _CHORES and bool(_UPKEEP.search(rule))
    if not (is_chore or verb in _HARD_TO_UNDO or " /" in rule):
        return ""
    if beside := _usual(evidence, _beside) or _usual(evidence, _just_done):
        return "" if beside.endswith(verb) else beside
    return "before you call a change done" if is_chore else ""


def _usual(evidence: Sequence[Evidence], read: Callable[[Evidence], str]) -> str:
    counts = Counter(filter(None, map(read, evidence)))
    return next((found for found, count in counts.most_common(1) if count >= max(2, len(evidence) / 3)), "")


def _stated(evidence: Evidence) -> str:
    whole = next((text for text in sentences(evidence.excerpt) if evidence.sentence in text), evidence.sentence)
    return condition_of(whole).lower()


def _beside(evidence: Evidence) -> str:
    """The stage that the same message asks for next, or else the one that it names before."""
    before, _, after = evidence.excerpt.partition(evidence.sentence or "\0")
    later = (f"before {stage}" for pattern, stage in _STAGES[:-1] if pattern.search(after[:80]))
    earlier = (f"after {stage}" for pattern, stage in reversed(_STAGES) if pattern.search(before[-80:]))
    return next(later, "") or next(earlier, "")


def _just_done(evidence: Evidence) -> str:
    """A chore that is asked for right after a commit or a push was missing from it."""
    done = [" ".join(argv) for argv in names.commands(evidence.action.command)]
    stage = next((stage for start, stage in _COMMANDS.items() if any(line.startswith(start) for line in done)), "")
    return stage and f"{'after' if stage == _COMMANDS['gh pr create'] else 'before'} {stage}"
