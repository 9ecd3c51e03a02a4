"""The user's decisions on findings: dismiss, reopen, reword, accept and undo.

The daemon never changes a user's file. To apply a fix, a client asks for the changes (`prepare`), makes them, and then
says so (`accept`). The receipts are stored first, so a client that is killed half way can be run again, or undone.
"""

import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sminerd.adopt import whereabouts
from sminerd.adopt.plan import plan
from sminerd.adopt.secrets import refuse_secret_wording, refuse_secrets
from sminerd.adopt.undo import revert
from sminerd.agents.registry import DEFAULT
from sminerd.guards import install
from sminerd.ingest.redact import Redactor, storable
from sminerd.instructions.disk import Disk
from sminerd.model.errors import PreconditionError, UsageError
from sminerd.model.findings import Choice, Finding, Status
from sminerd.model.remedies import Operation, Plan, Proposal, Receipt, RemedyKind
from sminerd.model.turns import MESSAGE_LIMIT
from sminerd.model.views import PatchFile
from sminerd.paths import DataDir, write_private
from sminerd.store import findings, meta, places, receipts
from sminerd.store.database import Connection, Database

Repropose = Callable[[list[Finding]], dict[str, Proposal]]


class AdoptionStep(NamedTuple):
    findings: list[Finding]
    plan: Plan
    patches: tuple[PatchFile, ...] = ()
    backups: str = ""  # the folder for copies of the files that change
    absent: tuple[str, ...] = ()  # in an undo, the findings whose fix isn't all where it was put


class Decisions:
    """Each method takes ids or their prefixes, and changes all of those findings or, if one is unknown, none."""

    def __init__(
        self, database: Database, data: DataDir, redactor: Redactor, repropose: Repropose, decided: Callable[[], None]
    ) -> None:
        """`repropose` gives the proposals that go with the findings' choices. `decided` follows each change."""
        self._database = database
        self._data = data
        self._redactor = redactor
        self._repropose = repropose
        self._decided = decided

    def dismiss(self, ids: Sequence[str], reason: str) -> list[Finding]:
        reason = self._redactor.clean(reason)

        def dismissed(finding: Finding) -> Finding:
            if finding.status is Status.DISMISSED:
                return replace(finding, reason=reason or finding.reason)
            return replace(finding, status=Status.DISMISSED, decided_at=time.time(), reason=reason, frozen=False)

        return self._decide(ids, dismissed)

    def reopen(self, ids: Sequence[str]) -> list[Finding]:
        return self._decide(ids, _reopened)

    def revise(self, ids: Sequence[str], choice: Choice) -> list[Finding]:
        revised = {finding.id: finding for finding in self._revised(ids, choice)}
        return self._decide(ids, lambda finding: revised.get(finding.id, finding))

    def preview(self, ids: Sequence[str], choice: Choice) -> AdoptionStep:
        """What accepting would change. Nothing is stored, not even the choice."""
        chosen = self._revised(ids, choice)
        return AdoptionStep(chosen, self._plan(chosen))

    def prepare(self, ids: Sequence[str]) -> AdoptionStep:
        chosen, planned = self._freeze(ids)
        return AdoptionStep(chosen, planned, backups=self._backups(chosen))

    def release(self, ids: Sequence[str]) -> list[Finding]:
        """The client couldn't make the changes that it was given, so the proposals follow the files again."""
        return self._decide(ids, lambda finding: replace(finding, frozen=finding.status is Status.ACCEPTED))

    def accept(self, ids: Sequence[str], *, applied: bool) -> AdoptionStep:
        """With `applied`, the client has made the changes that `prepare` gave it. Without, patches are written."""
        if applied and not all(finding.frozen for finding in self._load(ids)):
            raise PreconditionError(
                "These fixes were not prepared.", "Call finding.prepare, and make its changes first."
            )
        planned = Plan() if applied else self._freeze(ids)[1]
        patches = self._write_patches(planned)
        return AdoptionStep(self._decide(ids, _accepted), planned, patches)

    def prepare_undo(self, ids: Sequence[str], repo: str = "") -> AdoptionStep:
        """Refuses if a fix can't be taken out here and is still in use. `repo` is a checkout that it has gone to."""
        chosen = self._load(ids)
        if repo:
            self._follow(chosen, Path(repo).resolve())
        with self._database.read() as db:
            stored = receipts.load(db, [finding.id for finding in chosen])
            repos = places.repositories(db)
        planned = revert([receipt for _, _, receipt in stored])
        absent, warnings = [], list(planned.warnings)
        for finding in chosen:
            own = [receipt for name, _, receipt in stored if name == finding.id]
            astray = list(whereabouts.on_disk(own, planned.changes, repos))
            left = list(dict.fromkeys([*astray, *whereabouts.in_git(own)]))
            is_reached = whereabouts.is_in_place(own) or any(one.before != one.after for one in revert(own).changes)
            in_use = [one for one in left if one.is_in_use]
            if in_use and not is_reached:
                raise _not_undone(finding.id, in_use)
            if astray or (own and not is_reached) or (in_use and not whereabouts.is_all_in_place(own)):
                absent.append(finding.id)
            warnings += [f"The fix for {finding.id} {one.where}. {one.cure}" for one in left]
        planned = replace(planned, warnings=tuple(warnings))
        return AdoptionStep(chosen, planned, backups=self._backups(chosen), absent=tuple(absent))

    def undo(self, ids: Sequence[str], absent: Collection[str] = ()) -> list[Finding]:
        """The client has made the changes that `prepare_undo` gave it. A receipt stays while its fix may come back."""
        undone = self._decide(ids, lambda one: one if one.status is Status.DISMISSED else _reopened(one))
        names = [finding.id for finding in undone]
        out = [name for name in names if name not in absent and whereabouts.is_out_for_good(self._receipts(name))]
        with self._database.write(durable=True) as db:
            receipts.discard(db, out)
            meta.bump(db, meta.PRECIOUS)
            for path in receipts.own_patches(db, names):
                (self._data.root / path).unlink(missing_ok=True)
        return undone

    def _receipts(self, name: str) -> list[Receipt]:
        with self._database.read() as db:
            return [receipt for _, _, receipt in receipts.load(db, [name])]

    def _follow(self, chosen: Sequence[Finding], folder: Path) -> None:
        """Add receipts for the fixes' copies in a folder. They replace those whose own folder is gone."""
        if not folder.is_dir():
            raise UsageError(f"{folder} isn't a folder.", "Give --repo the top of the checkout that has the fix.")
        with self._database.write(durable=True) as db:
            for name, remedy, receipt in receipts.load(db, [finding.id for finding in chosen]):
                if there := whereabouts.followed_to(receipt, folder):
                    receipts.save(db, name, remedy, there)
                    if whereabouts.is_out_of_reach(receipt):
                        receipts.discard_one(db, name, receipt)

    def _load(self, ids: Sequence[str]) -> list[Finding]:
        with self._database.read() as db:
            return _named(db, ids)

    def _decide(self, ids: Sequence[str], change: Callable[[Finding], Finding]) -> list[Finding]:
        with self._database.write(durable=True) as db:
            changed = [change(finding) for finding in _named(db, ids)]
            for finding in changed:
                findings.decide(db, finding)
        self._decided()
        return changed

    def _revised(self, ids: Sequence[str], choice: Choice) -> list[Finding]:
        """The findings as they would be with the user's choice, each with a proposal."""
        chosen = [_repaired(one) for one in self._load(ids)]
        if choice.rule and len(chosen) > 1:
            raise UsageError("One wording can't serve several findings.", "Give --rule with one id at a time.")
        if len(choice.rule) > MESSAGE_LIMIT:
            raise UsageError(
                f"That wording is over {MESSAGE_LIMIT:,} characters.", "Say the rule in a sentence or two."
            )
        choice = replace(choice, rule=" ".join(storable(choice.rule).split()))
        refuse_secret_wording(choice.rule, self._redactor)
        stale = [
            _with_choice(one, choice) for one in chosen if one.proposal is None or choice.over(one.choice) != one.choice
        ]
        proposals = self._repropose(stale) if stale else {}
        revised = {one.id: replace(one, proposal=_as_chosen(one, proposals.get(one.id), choice)) for one in stale}
        return [revised.get(finding.id, finding) for finding in chosen]

    def _plan(self, chosen: Sequence[Finding]) -> Plan:
        """Every preview, patch and change of an accept comes from here."""
        proposals = {finding.id: finding.proposal for finding in chosen if finding.proposal}
        with self._database.read() as db:
            stored = receipts.load(db, findings.load(db))
        # Of most receipts only the files that they created matter, so they go under names that no finding has.
        earlier = {f"receipt {number}": receipt for number, (_, _, receipt) in enumerate(stored)}
        earlier |= {name: one for name, remedy, one in stored if name in proposals and proposals[name].kind is remedy}
        planned = plan(proposals, earlier)
        refuse_secrets(proposals, planned, self._redactor)
        drafts = (one.id for one in chosen if one.proposal and not one.proposal.ready and not one.choice.rule)
        warnings = (f"{name} is a draft: its wording may not work as a rule. --rule gives it yours." for name in drafts)
        return replace(planned, warnings=(*planned.warnings, *warnings))

    def _freeze(self, ids: Sequence[str]) -> tuple[list[Finding], Plan]:
        """Keep analyses from changing these proposals, and store their receipts."""
        chosen = [replace(finding, frozen=True) for finding in self._revised(ids, Choice())]
        planned = self._plan(chosen)
        with self._database.write(durable=True) as db:
            for finding in chosen:
                assert finding.proposal
                findings.decide(db, finding)
                receipts.save(db, finding.id, finding.proposal.kind, planned.receipts[finding.id])
        return chosen, planned

    def _backups(self, chosen: Sequence[Finding]) -> str:
        folder = self._data.backups / chosen[0].id
        with self._database.write() as db:
            receipts.note_artifact(db, [finding.id for finding in chosen], str(folder.relative_to(self._data.root)))
        return str(folder)

    def _write_patches(self, planned: Plan) -> tuple[PatchFile, ...]:
        data = self._data
        written: list[PatchFile] = []
        for patch in planned.patches:
            name = "-".join(patch.findings[:8])
            number = sum(other.path.startswith(str(data.patches / name)) for other in written)
            path = data.patches / (f"{name}.{number + 1}.patch" if number else f"{name}.patch")
            with self._database.write() as db:
                receipts.note_artifact(db, patch.findings, str(path.relative_to(data.root)))
            write_private(path, patch.text)
            written.append(PatchFile(str(path), patch.root))
        return tuple(written)


def _named(db: Connection, ids: Sequence[str]) -> list[Finding]:
    names = list(dict.fromkeys(findings.resolve(db, prefix) for prefix in ids))
    found = findings.load(db, names)
    return [found[name] for name in names]


def _not_undone(name: str, left: Sequence[whereabouts.Leftover]) -> PreconditionError:
    cures = " ".join(dict.fromkeys(one.cure for one in left))
    return PreconditionError(
        f"Nothing was undone. The fix for {name} {'. It '.join(one.where for one in left)}.",
        f"{cures} To leave it there, run `sminerctl finding reopen {name}`.",
    )


def _repaired(finding: Finding) -> Finding:
    """To accept a guard again brings its installation up to date, which is the repair that `doctor` offers."""
    if finding.status is not Status.ACCEPTED or finding.proposal is None:
        return finding
    return replace(finding, proposal=install.repaired(finding.id, finding.proposal, DEFAULT.setup(Disk())))


def _reopened(finding: Finding) -> Finding:
    return replace(finding, status=Status.OPEN, decided_at=None, reason="", frozen=False)


def _accepted(finding: Finding) -> Finding:
    if finding.status is Status.ACCEPTED:
        return finding
    return replace(finding, status=Status.ACCEPTED, decided_at=time.time(), reason="")


def _with_choice(finding: Finding, choice: Choice) -> Finding:
    """An accepted proposal is frozen. The one change it allows is to add a guard to a line."""
    if finding.status is not Status.ACCEPTED:
        return replace(finding, choice=choice.over(finding.choice), frozen=False)
    if choice != Choice(remedy=RemedyKind.HOOK):
        raise PreconditionError(
            f"{finding.id} has been accepted, so its proposal is frozen.",
            f"Run `sminerctl finding undo {finding.id}` first.",
        )
    is_hook = finding.proposal is not None and finding.proposal.kind is RemedyKind.HOOK
    return finding if is_hook else replace(finding, choice=choice.over(finding.choice), decided_at=time.time())


def _as_chosen(finding: Finding, proposal: Proposal | None, choice: Choice) -> Proposal:
    if finding.frozen and finding.proposal and finding.proposal.kind is choice.remedy:
        return finding.proposal
    if proposal is None:
        raise PreconditionError(f"{finding.id} has no evidence left to make a fix from.", "Pick another finding.")
    if choice.remedy and proposal.kind is not choice.remedy:
        why = " ".join((proposal.ignored, *proposal.notes)).strip()
        raise PreconditionError(f"{finding.id} can't have the remedy {choice.remedy}. {why}", "Choose another remedy.")
    if choice.scope and proposal.scope not in (None, choice.scope):
        why = " ".join(proposal.notes)
        raise PreconditionError(f"{finding.id} can't have the scope {choice.scope}. {why}", "Choose a file instead.")
    if choice.replace and proposal.action is not Operation.SUPERSEDE:
        why = " ".join(proposal.notes) if proposal.may_conflict else "No line seems to conflict with it."
        raise PreconditionError(f"{finding.id} can't replace a line. {why}", "Accept it without --replace.")
    return proposal
