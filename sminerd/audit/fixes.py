"""A note's fix as a finding, so that `accept`, `review`, `dismiss` and `undo` handle it like any other."""

from collections.abc import Mapping

from msgspec.structs import replace

from sminerd.agents.setup import Setup
from sminerd.audit.subject import Observation
from sminerd.cluster.identity import candidate_ids
from sminerd.guards import install
from sminerd.instructions.defuse import defuse
from sminerd.instructions.markdown import BULLET
from sminerd.model.audit import FIX_KEY
from sminerd.model.errors import PreconditionError
from sminerd.model.findings import Finding
from sminerd.model.remedies import Proposal, ReplaceLine


def finding_for(observed: Observation, fix: Proposal, known: Mapping[str, Finding], setup: Setup) -> Finding:
    """The same note has the same id in every audit, so a decision on it lasts."""
    note, key = observed.note, FIX_KEY + observed.note.kind
    ids = candidate_ids(f"{key} {note.repo} {note.file} {observed.about}")
    name = next(name for name in ids if name not in known or known[name].key == key)
    finding = replace(known.get(name) or Finding(name, key), title=fix.rule, added_for=note.repo)
    fix = replace(fix, notes=tuple(filter(None, fix.notes)), quote=note.message)
    return replace(finding, proposal=as_chosen(replace(finding, proposal=fix), setup))


def as_chosen(finding: Finding, setup: Setup) -> Proposal:
    """The user may reword a line or a guard's reason, and choose whose guard it is. The file is the note's own."""
    proposal, choice = finding.proposal, finding.choice
    if proposal is None:
        raise PreconditionError(f"The note behind {finding.id} is gone.", "`sminerctl audit` shows the present ones.")
    if choice.target and choice.target != proposal.target:
        raise PreconditionError(f"{finding.id} mends {proposal.target}, and no other file.", "Leave out --target.")
    if proposal.guard:
        guard = replace(proposal.guard, reason=choice.rule or proposal.guard.reason)
        used = setup.used_in([proposal.repo])
        made = install.installation(
            finding.id, guard, used.apart_from(used.cannot_run(guard)), proposal.repo, choice.scope
        )
        return replace(
            proposal, guard=guard, edits=made.edits, target=str(made.target), scope=made.scope, notes=made.notes
        )
    if not choice.rule:
        return proposal
    edit = proposal.edits[0]
    if not isinstance(edit, ReplaceLine):
        raise PreconditionError(f"{finding.id} adds an import, which has no wording.", "Leave out --rule.")
    marker = bullet[0] if (bullet := BULLET.match(edit.old)) else ""
    return replace(proposal, edits=(replace(edit, new=(marker + defuse(choice.rule),)),))
