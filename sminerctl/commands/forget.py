"""`forget`."""

import click

from sminerctl import output
from sminerctl.keys import confirm
from sminerctl.options import Options, is_typed, with_json
from sminerctl.render.clean import counted, one_line
from sminerd.model.errors import PreconditionError
from sminerd.paths import repository_argument


@click.command()
@click.option("--repo", required=True, metavar="PATH", help="The repository, which need not exist any more.")
@with_json
def forget(options: Options, repo: str) -> None:
    """Erase a repository from sminer, and never read it again.

    Its turns, signals, findings, labels, patches and backups all go. Your own files, and your agents' transcripts,
    are not touched. Fixes that you applied there stay, and can no longer be undone by sminer. Typed at a prompt, it
    asks first.

    \b
    Example:
      sminerctl forget --repo ~/work/client-project
    """
    folder = repository_argument(repo)
    if is_typed() and not options.json:
        output.note(
            f"This erases all that sminer has of the repository at {one_line(folder)}, and it is never read again. "
            "Fixes that you applied there stay, and `undo` can no longer take them out."
        )
        if not confirm("Forget it for good?"):
            raise PreconditionError("Nothing was erased.")
    with options.client() as client:
        erased = client.forget(folder)
    if options.json:
        output.json(erased)
    elif not erased.turns:
        output.text(one_line(f"Nothing was stored of {erased.repo}; check the path. It will never be read."))
    else:
        what = f"{counted(erased.turns, 'turn')} and the evidence of {counted(erased.findings, 'finding')}"
        output.text(one_line(f"Erased {what} from {erased.repo}. It will not be read again."))
