"""Applies fixes and takes them out again: the daemon plans, this process writes, and the daemon is told."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from sminerctl.apply import apply
from sminerctl.client import Client
from sminerd.model.errors import SminerError
from sminerd.model.findings import Status
from sminerd.model.remedies import Plan
from sminerd.model.views import Adoption


def apply_fixes(client: Client, ids: Sequence[str], show: Callable[[Plan], None]) -> Adoption:
    """`show` gets the changes before they are made, and may raise to refuse them."""
    prepared = client.prepare(ids)
    try:
        show(prepared.plan)
        apply(prepared.plan.changes, Path(prepared.backups))
    except SminerError:
        client.release(ids)
        raise
    return replace(prepared, findings=client.accept(ids, applied=True).findings)


def undo_fixes(
    client: Client, ids: Sequence[str], show: Callable[[Plan], None], repo: str = ""
) -> tuple[Adoption, set[str]]:
    """Also gives the ids of those findings that had been accepted."""
    prepared = client.prepare_undo(ids, repo)
    show(prepared.plan)
    apply(prepared.plan.changes, Path(prepared.backups))
    accepted = {one.id for one in prepared.findings if one.status is Status.ACCEPTED}
    return replace(prepared, findings=client.undo(ids, absent=prepared.absent).findings), accepted
