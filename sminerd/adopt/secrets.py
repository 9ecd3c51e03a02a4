"""Keeps secrets, and the mark that stands for one, out of every file and patch that a fix writes."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from sminerd.adopt.overlay import resolve
from sminerd.ingest.redact import MARK, Redactor
from sminerd.model.errors import PreconditionError
from sminerd.model.remedies import AddLine, Edit, Plan, Proposal, RemedyKind, ReplaceLine, WriteFile


def refuse_secret_wording(rule: str, redactor: Redactor) -> None:
    """The error doesn't quote the rule, since errors end up in logs."""
    if redactor.holds_secret(rule):
        raise PreconditionError(
            f"That wording holds {MARK if MARK in rule else 'what looks like a secret'}, so it was not kept.",
            "Word the rule without it: name the variable or the file that has the value.",
        )


def refuse_secrets(proposals: Mapping[str, Proposal], planned: Plan, redactor: Redactor) -> None:
    """Only what a fix adds is checked. What a file has already is the user's own business."""
    changed = {change.path for change in planned.changes}
    for name, proposal in proposals.items():
        added = (text for edit in proposal.edits if resolve(edit.path) in changed for text in _added(edit))
        if any(map(redactor.holds_secret, added)):
            as_line = "" if proposal.kind is RemedyKind.CLAUDE_MD else " --remedy claude_md"
            raise PreconditionError(
                f"The fix for {name} would write a secret, or {MARK} in the place of one, so it needs your wording.",
                f'Run `sminerctl finding accept {name}{as_line} --rule "..."`.',
            )


def _added(edit: Edit) -> Iterator[str]:
    match edit:
        case AddLine():
            yield from (edit.line, edit.heading)
        case ReplaceLine():
            yield from (item for item in edit.new if item != edit.old)
        case WriteFile() if edit.needed_by:
            pass  # sminer's own script
        case WriteFile() if edit.path.endswith(".json"):
            yield from _strings(json.loads(edit.content))  # JSON's escapes would hide `password="..."`
        case WriteFile():
            yield edit.content


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
