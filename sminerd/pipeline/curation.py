"""The user's own hand in the list of findings: stating a rule, and joining twins."""

from collections.abc import Sequence
from pathlib import Path

from sminerd.cluster.identity import candidate_ids
from sminerd.ingest.redact import Redactor
from sminerd.ingest.repos import Exclusions
from sminerd.model.errors import NotFoundError, PreconditionError, UsageError
from sminerd.model.findings import Choice, Finding, Status
from sminerd.model.settings import Settings
from sminerd.model.turns import MESSAGE_LIMIT
from sminerd.store import findings, places
from sminerd.store.database import Database


def add(database: Database, settings: Settings, text: str, repo: str) -> str:
    """Gives the finding's id. The same rule for the same repository is the same finding."""
    rule = " ".join(text.split())
    if not any(map(str.isalnum, rule)) or len(rule) > MESSAGE_LIMIT or not rule.isprintable():
        raise UsageError(
            f"A rule must be plain text of 1 to {MESSAGE_LIMIT:,} characters.",
            'State it in a sentence: `sminerctl finding add "Never use floats for money"`.',
        )
    if Redactor(settings.redact.patterns).holds_secret(rule):
        raise UsageError("The rule seems to hold a secret, so it wasn't stored.", "Word it without the secret.")
    if repo and Exclusions(settings.exclude_repos, ()).cover(repo, repo):
        raise PreconditionError(f"{repo} is excluded.", "Take it out of `exclude_repos`.")
    with database.write(durable=True) as db:
        if repo and not Path(repo).is_dir() and repo not in places.repositories(db):
            raise NotFoundError(f"{repo} is not a folder.", "Give the path of the repository, or . for this one.")
        known = findings.load(db)
        name = next(
            name
            for name in candidate_ids(f"{repo} {rule.casefold()}")
            if name not in known or known[name].added_for == repo
        )
        findings.add(db, Finding(name, title=rule, choice=Choice(rule), added_for=repo))
    return name


def merge(database: Database, ids: Sequence[str]) -> str:
    """Gives the id that all of them go by now: that of the one that the user has had most say in, else the first."""
    with database.write(durable=True) as db:
        names = list(dict.fromkeys(findings.resolve(db, prefix) for prefix in ids))
        known = findings.load(db, names)
        if fixes := [name for name in names if known[name].is_audit_fix]:
            raise UsageError(
                f"{fixes[0]} is the fix for an audit's note, so it has no evidence to merge.",
                "Accept or dismiss it on its own.",
            )
        if len(set(ids)) < 2:
            raise UsageError("Merging takes two findings or more.", "Give their ids: `sminerctl finding merge ID ID`.")
        survivor, *others = sorted((known[name] for name in names), key=_say, reverse=True)
        if adopted := [other.id for other in others if _is_adopted(other)]:
            raise PreconditionError(
                f"{survivor.id} and {adopted[0]} have each been accepted, and a finding has one fix.",
                f"Run `sminerctl finding undo {adopted[0]}` first.",
            )
        findings.join(db, survivor.id, [other.id for other in others])
    return survivor.id


def _is_adopted(finding: Finding) -> bool:
    return finding.frozen or finding.status is Status.ACCEPTED


def _say(finding: Finding) -> tuple[bool, ...]:
    return _is_adopted(finding), finding.status is Status.DISMISSED, finding.choice != Choice()
