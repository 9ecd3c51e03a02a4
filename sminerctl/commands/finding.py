"""`finding`: look at findings, and decide on them."""

from typing import Literal

import click

from sminerctl import output
from sminerctl.commands.accept import accept, undo
from sminerctl.options import FINDING_ID, Options, common_options, finding_ids, with_options
from sminerctl.render import drafts, lists, wording
from sminerd.model.findings import Status
from sminerd.model.views import Findings
from sminerd.paths import repository_argument


@click.group(commands=[accept, undo])
@common_options
def finding() -> None:
    """List findings, and accept or dismiss them.

    An id may be cut to any unique prefix.

    \b
    Example:
      sminerctl finding list
      sminerctl finding show 3f2a
    """


@finding.command("list")
@click.option(
    "--status",
    type=click.Choice([*(status.value for status in Status), "all"]),
    default="open",
    show_default=True,
    help="`all` has the ignored findings too.",
)
@with_options
def list_findings(options: Options, status: Literal["open", "accepted", "dismissed", "all"]) -> None:
    """List findings, best first.

    \b
    Example:
      sminerctl finding list --status accepted
    """
    with options.client() as client:
        listed = client.findings(status)
        if options.json:
            output.json(listed)
        elif listed.findings:
            output.text(lists.findings(listed.findings))
            if hint := drafts.hint(listed.findings):
                output.note(hint)
        else:
            output.note(wording.none_open(client.report().coverage) if status == "open" else "No such findings.")


@finding.command()
@click.argument("name", metavar="ID", **FINDING_ID)
@with_options
def show(options: Options, name: str) -> None:
    """Show a finding with all its quotes, and its fix.

    \b
    Example:
      sminerctl finding show 3f2a
    """
    from sminerctl.render import page, report

    with options.client() as client:
        found = client.finding(name)
    if options.json:
        output.json(found)
    else:
        page.show(report.finding(found))


@finding.command("trend")
@click.argument("name", metavar="[ID]", required=False, **FINDING_ID)
@with_options
def draw_trend(options: Options, name: str | None) -> None:
    """Draw weekly rates, split at adoption, and say whether a fix worked.

    With no id, it draws the accepted findings and then the open ones.

    \b
    Example:
      sminerctl finding trend 3f2a
    """
    from sminerctl.render import trend

    with options.client() as client:
        found = (client.finding(name),) if name else client.findings("accepted").findings + client.findings().findings
    if options.json:
        output.json(Findings(found))
    elif found:
        output.text("\n\n".join(map(trend.draw, found)))
    else:
        output.note("No findings to draw. `sminerctl report` says why.")


@finding.command()
@finding_ids
@click.option("--reason", default="", metavar="TEXT", help="A note for yourself, kept with the finding.")
@with_options
def dismiss(options: Options, ids: tuple[str, ...], reason: str) -> None:
    """Set findings aside for good, however often they recur.

    \b
    Example:
      sminerctl finding dismiss 3f2a --reason "only during the migration"
    """
    with options.client() as client:
        _confirm(options, client.dismiss(ids, reason), "Dismissed")


@finding.command()
@finding_ids
@with_options
def reopen(options: Options, ids: tuple[str, ...]) -> None:
    """Make findings open again. No file changes; that is what `undo` is for.

    \b
    Example:
      sminerctl finding reopen 3f2a
    """
    with options.client() as client:
        _confirm(options, client.reopen(ids), "Reopened")


@finding.command()
@click.argument("text")
@click.option("--repo", metavar="PATH", help="The repository that the rule is for. Without it, the rule is for all.")
@with_options
def add(options: Options, text: str, repo: str | None) -> None:
    """State a rule yourself. It gets a fix like any other finding, and no file changes until you accept that.

    \b
    Example:
      sminerctl finding add "Use pnpm, never npm." --repo .
    """
    from sminerctl.render import page, report

    folder = "" if repo is None else repository_argument(repo)
    with options.client() as client:
        added = client.add_finding(text, folder)
    if options.json:
        output.json(added)
        return
    page.show(report.finding(added))
    if repo is None:
        output.note("This rule is for all your repositories. For one alone, dismiss it and add it with `--repo PATH`.")


@finding.command()
@click.argument("ids", metavar="ID ID...", nargs=-1, required=True, **FINDING_ID)
@with_options
def merge(options: Options, ids: tuple[str, ...]) -> None:
    """Join findings that state the same rule, so that one decision covers them all.

    \b
    Example:
      sminerctl finding merge 3f2a 91c0
    """
    with options.client() as client:
        merged = client.merge(ids)
    if options.json:
        output.json(merged)
    else:
        output.text(lists.decided(merged, "Merged into"))


def _confirm(options: Options, decided: Findings, verb: str) -> None:
    if options.json:
        output.json(decided)
    else:
        output.text("\n".join(lists.decided(one, verb) for one in decided.findings))
