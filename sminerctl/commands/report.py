"""`report` and `run`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from sminerctl import output
from sminerctl.options import Options, with_options
from sminerctl.render import markdown, page
from sminerctl.render import report as documents
from sminerd.model.errors import UsageError
from sminerd.model.views import Report
from sminerd.paths import repository_argument

_BESIDE = "findings.json"


def _report_options(command: Callable[..., None]) -> Callable[..., None]:
    file, forms = click.Path(dir_okay=False, writable=True, path_type=Path), click.Choice(["markdown", "html"])
    repo = click.option("--repo", metavar="PATH", help="Only what happened in this repository.")
    form = click.option("--format", "form", type=forms, help="By default, drawn on a terminal; else Markdown.")
    saved = click.option("-o", "--output", "file", type=file, help=f"Write it here, and {_BESIDE} beside it.")
    return repo(form(saved(with_options(command))))


@click.command()
@_report_options
def report(options: Options, **arguments: Any) -> None:
    """Rank the friction that recurs, with a fix for each.

    \b
    Example:
      sminerctl report --since 2w --repo .
      sminerctl report --format html -o report.html
    """
    _report(options, analyse=False, **arguments)


@click.command()
@_report_options
def run(options: Options, **arguments: Any) -> None:
    """Ingest, analyze, and print the report.

    Unlike `report`, it waits for the classifier, if that is enabled.

    \b
    Example:
      sminerctl run --since all
    """
    _report(options, analyse=True, **arguments)


def _report(options: Options, *, analyse: bool, repo: str | None, form: str | None, file: Path | None) -> None:
    if options.json and form and not file:
        raise UsageError(
            "--json and --format both say what to print.", "Give one, or send the report to a file with -o."
        )
    if file and (file.name == _BESIDE or not file.absolute().parent.is_dir()):
        raise UsageError(
            f"The report can't be written to {file}.", f"Use a folder that exists, and not the name {_BESIDE}."
        )
    with options.client() as client:
        notices = client.analyze().notices if analyse else ()
        made = client.report("" if repo is None else repository_argument(repo))
    made = replace(made, notices=tuple(dict.fromkeys((*made.notices, *notices))))
    if file:
        _save(made, form or ("html" if file.suffix.lower() in (".html", ".htm") else "markdown"), file)
    if options.json:
        output.json(made)
    elif form and not file:
        output.text(_as_text(made, form))
    elif not file:
        page.show(documents.report(made))


def _as_text(made: Report, form: str) -> str:
    if form == "html":
        from sminerctl.render import html  # Jinja2 is slow to import

        return html.draw(made)
    return markdown.draw(documents.report(made))


def _save(made: Report, form: str, file: Path) -> None:
    file.write_text(_as_text(made, form) + "\n", encoding="utf-8")
    file.with_name(_BESIDE).write_text(output.as_json(made, indent=2) + "\n", encoding="utf-8")
    output.note(f"Wrote {file} and {file.with_name(_BESIDE)}.")
