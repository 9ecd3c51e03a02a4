"""`finding accept` and `finding undo`."""

import shlex
import sys
from functools import partial
from pathlib import Path

import click

from sminerctl import output
from sminerctl.options import Options, finding_ids, with_options
from sminerctl.render import diffs, lists
from sminerctl.render.clean import one_line, printable, short_path, short_paths
from sminerd.model.errors import UsageError
from sminerd.model.findings import Choice
from sminerd.model.remedies import Audience, Plan, RemedyKind
from sminerd.model.views import Adoption
from sminerd.paths import repository_argument

_REMEDIES = [kind.value for kind in RemedyKind if kind is not RemedyKind.NONE]
SCOPES = {
    Audience.ME: "your own files, for your sessions on this machine alone",
    Audience.TEAM: "the repository's files, for everyone once you commit them",
}
_SCOPE_HELP = " ".join(f"`{scope}`: {covers}." for scope, covers in SCOPES.items())


@click.command()
@finding_ids
@click.option("--preview", is_flag=True, help="Show the change, and change nothing.")
@click.option("--apply", is_flag=True, help="Show the change and make it, with a backup.")
@click.option("--rule", metavar="TEXT", help="Word the rule yourself. Your wording is kept from then on.")
@click.option("--remedy", type=click.Choice(_REMEDIES), help="Another kind of fix than the one proposed.")
@click.option("--target", type=click.Path(dir_okay=False, path_type=Path), help="Another file for the line.")
@click.option("--scope", type=click.Choice([scope.value for scope in Audience]), help=_SCOPE_HELP)
@click.option("--replace/--no-replace", default=None, help="Put the rule in the place of the line that may conflict.")
@with_options
def accept(
    options: Options,
    ids: tuple[str, ...],
    preview: bool,
    apply: bool,
    rule: str | None,
    remedy: str | None,
    target: Path | None,
    scope: str | None,
    replace: bool | None,
) -> None:
    """Adopt fixes: write a patch, or with --apply make the change.

    \b
    Example:
      sminerctl finding accept 3f2a --preview
      sminerctl finding accept 3f2a --rule "Use pnpm, never npm." --apply
      sminerctl finding accept 3f2a --scope team --replace --apply
    """
    from sminerctl.adopt import apply_fixes

    if preview and apply:
        raise UsageError("--preview changes nothing, and --apply makes the change.", "Give one of them.")
    if rule is not None and not rule.strip():
        raise UsageError("--rule is empty.", "Give the rule as one sentence, or leave the option out.")
    if target and scope:
        raise UsageError("--target names the file, and --scope leaves it to sminer.", "Give one of them.")
    choice = Choice(
        rule=rule or "",
        remedy=RemedyKind(remedy) if remedy else None,
        target=str(target.expanduser().absolute()) if target else "",
        scope=Audience(scope) if scope else None,
        replace=replace,
    )
    with options.client() as client:
        if preview:
            adoption = client.preview(ids, choice)
            show_plan(adoption.plan, quiet=options.json, whole=not sys.stdout.isatty(), more="shown when piped")
        else:
            if choice != Choice():
                client.revise(ids, choice)
            adoption = apply_fixes(client, ids, partial(show_plan, quiet=options.json)) if apply else client.accept(ids)
    if options.json:
        _as_json(adoption, applied=apply)
    elif apply:
        tell_applied(adoption)
    elif not preview:
        tell_patches(adoption)


@click.command()
@finding_ids
@click.option("--repo", metavar="PATH", help="Where the fix is now: the renamed repository, or another worktree.")
@with_options
def undo(options: Options, ids: tuple[str, ...], repo: str | None) -> None:
    """Take fixes out of your files again, and reopen their findings.

    A file gets its earlier bytes back or, if it has changed since, loses only the fix. If the fix is on another branch,
    has moved or has been reworded, undo says where it is, and can be run again.

    \b
    Example:
      sminerctl finding undo 3f2a
    """
    from sminerctl.adopt import undo_fixes

    folder = "" if repo is None else repository_argument(repo)
    with options.client() as client:
        adoption, was_accepted = undo_fixes(client, ids, partial(show_plan, quiet=options.json), folder)
    if options.json:
        _as_json(adoption, applied=True)
        return
    for one in adoption.findings:
        verb = "Reopened" if one.id in adoption.absent else "Undone"
        output.text(
            lists.decided(one, verb if one.id in was_accepted or adoption.plan.patches else "Nothing to undo for")
        )
    if adoption.absent:
        output.note(
            "The fix wasn't all in your files: it was never applied from its patch, or it has been removed or moved. "
            "If it turns up, `undo` can still take it out."
        )


def show_plan(plan: Plan, *, quiet: bool = False, whole: bool = False, more: str = "") -> None:
    """sminer's long guard script is only counted, unless `whole` is set. `more` says how to see it."""
    if quiet:
        return
    if plan.patches:
        output.text(diffs.draw(plan, whole=whole, more=more))
    else:
        output.note("No file needs to change.")
    _warn(plan)


def _warn(plan: Plan) -> None:
    for warning in plan.warnings:
        output.note(f"Warning: {short_paths(warning)}")


def tell_applied(adoption: Adoption) -> None:
    output.text("\n".join(lists.decided(one, "Applied") for one in adoption.findings))
    ids = " ".join(one.id for one in adoption.findings)
    trend, works, it = (
        (f"trend {ids}", "it works", "it") if len(adoption.findings) == 1 else ("trend", "they work", "them")
    )
    # An audit's fix of a file, such as a mended path, has nothing that could be counted.
    if any(not one.audit or one.remedy.guard for one in adoption.findings):
        output.note(f"`sminerctl finding {trend}` will show whether {works}.")
    output.note(f"`sminerctl finding undo {ids}` takes {it} out.")


def tell_patches(adoption: Adoption) -> None:
    output.text("\n".join(lists.decided(one, "Accepted") for one in adoption.findings))
    _warn(adoption.plan)
    if not adoption.patches:
        output.note("The fix is in place already, so there is no patch.")
    for patch in adoption.patches:
        output.text(f"Wrote {one_line(short_path(patch.path))}. To apply it:")
        command = f"  patch -p1 --binary -d {shlex.quote(patch.root)} -i {shlex.quote(patch.path)}"
        output.text(printable(short_paths(command) if sys.stdout.isatty() else command))
    if adoption.patches:
        again = f"sminerctl finding accept {' '.join(one.id for one in adoption.findings)} --apply"
        output.note(f"No file of yours has changed. `git apply` takes the patch too, and `{again}` does it for you.")


def _as_json(adoption: Adoption, *, applied: bool) -> None:
    plan = adoption.plan
    output.json(
        {
            "findings": adoption.findings,
            "applied": applied,
            "files": [change.path for change in plan.changes if change.before != change.after],
            "diffs": [{"root": patch.root, "diff": patch.text.decode(errors="replace")} for patch in plan.patches],
            "patches": adoption.patches,
            "warnings": plan.warnings,
            "absent": adoption.absent,
        }
    )
