"""`forget`."""

import click

from sminerctl import output
from sminerctl.options import Options, with_json
from sminerctl.render.clean import counted, one_line
from sminerd.paths import repository_argument


@click.command()
@click.option("--repo", required=True, metavar="PATH", help="The repository, which need not exist any more.")
@with_json
def forget(options: Options, repo: str) -> None:
    """Erase a repository from sminer, and never read it again.

    Its turns, signals, findings, labels, patches and backups all go. Your own files, and your agents' transcripts,
    are not touched. Fixes that you applied there stay, and can no longer be undone by sminer.

    \b
    Example:
      sminerctl forget --repo ~/work/client-project
    """
    with options.client() as client:
        erased = client.forget(repository_argument(repo))
    if options.json:
        output.json(erased)
    elif not erased.turns:
        output.text(one_line(f"Nothing was stored of {erased.repo}; check the path. It will never be read."))
    else:
        what = f"{counted(erased.turns, 'turn')} and the evidence of {counted(erased.findings, 'finding')}"
        output.text(one_line(f"Erased {what} from {erased.repo}. It will not be read again."))
