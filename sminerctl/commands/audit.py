"""`audit`."""

import click

from sminerctl import output
from sminerctl.options import Options, with_options
from sminerctl.render import audit as documents
from sminerctl.render import page
from sminerd.paths import repository_argument


@click.command()
@click.option("--repo", metavar="PATH", help="Only this repository, with your own files.")
@with_options
def audit(options: Options, repo: str | None) -> None:
    """Check what you have already written against what happened.

    It finds instruction files that don't load, paths that are gone, rules that the agent breaks or keeps, hooks that
    fail or make you wait, and skills that are never used. It needs no model, and changes no file.

    \b
    Example:
      sminerctl audit --repo .
      sminerctl audit --since all
    """
    with options.client() as client:
        made = client.audit("" if repo is None else repository_argument(repo))
    if options.json:
        output.json(made)
    else:
        page.show(documents.audit(made))
