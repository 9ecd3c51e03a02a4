"""Whether a hook or a deny rule of the user's enforces a rule already."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from sminerd.language.claims import claim
from sminerd.language.compare import Relation, relation
from sminerd.model.actions import EDITING, Action, ActionKind
from sminerd.model.lists import most
from sminerd.model.setup import Enforcer
from sminerd.shell.names import commands


def enforces(enforcer: Enforcer, rule: str, corrected: Sequence[Action]) -> bool:
    """By what it says, or because it stops just what the rule forbids."""
    if any(relation(rule, message) is Relation.SAME for message in enforcer.messages):
        return True
    said = claim(rule)
    stopped = set(claim(re.sub(r"\\[a-zA-Z]|[^\w.-]|(?<!\S)-+", " ", enforcer.pattern)).terms)
    if not stopped & {term.lstrip("-") for term in said.rejected} or stopped & said.wanted:
        return False
    named = {term.lstrip("-") for term in said.terms} | set(claim("git").terms)
    return stopped <= named or most(_stops(enforcer, action) for action in corrected)


def _stops(enforcer: Enforcer, action: Action) -> bool:
    if action.is_shell and enforcer.watches is ActionKind.SHELL:
        glob = re.sub(r"[: ]\*$", "*", enforcer.pattern)
        return any(fnmatchcase(" ".join(argv), glob) for argv in commands(action.command))
    glob = "*/" + re.sub(r"^(?:\./|/+|\*\*/)+", "", enforcer.pattern)
    return action.is_edit and enforcer.watches in EDITING and fnmatchcase(action.edited, glob)
