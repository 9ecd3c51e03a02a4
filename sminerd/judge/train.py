"""`python -m sminerd.judge.train`: make the judge's weights from a labels file."""

import os
from pathlib import Path

import click

from sminerd.judge.labelled import Labelled, parse_labels
from sminerd.judge.training.dataset import dataset
from sminerd.judge.training.fit import fit
from sminerd.judge.weights import pack
from sminerd.model.errors import SminerError, UsageError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("labels", type=_FILE)
@click.option("-o", "--output", type=_FILE, help="Write the weights to this file.")
@click.option("--without", metavar="HISTORY", multiple=True, help="Leave out the rows of this history.")
@click.option(
    "--each-history",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write a file named after each history to this folder, trained without that history.",
)
def main(labels: Path, output: Path | None, without: tuple[str, ...], each_history: Path | None) -> None:
    """Train the local judge on LABELS, a JSON Lines file, and on the packaged examples."""
    if not output and not each_history:
        raise click.UsageError("Say where the weights go, with -o FILE or --each-history DIRECTORY.")
    try:
        rows = _without(parse_labels(labels.read_bytes(), str(labels)), set(without))
        jobs = _leave_each_out(rows, each_history) if each_history else {}
        for path, chosen in (jobs | ({output: rows} if output else {})).items():
            _train(chosen, path)
    except SminerError as error:
        raise click.UsageError(f"{error.message}\n{error.hint}") from error
    except OSError as error:
        raise click.UsageError(f"{error.filename}: {error.strerror}") from error


def _without(rows: list[Labelled], histories: set[str]) -> list[Labelled]:
    known = {row.history for row in rows}
    if unknown := histories - known:
        raise UsageError(f"No row has the history {min(unknown)!r}.", f"Choose from {sorted(known)}.")
    kept = [row for row in rows if row.history not in histories]
    if not kept:
        raise UsageError("No labelled rows are left to train on.", 'Rows need "correction": true or false.')
    return kept


def _leave_each_out(rows: list[Labelled], folder: Path) -> dict[Path, list[Labelled]]:
    names = sorted({row.history for row in rows})
    for name in names:
        if name in {"", ".."} or Path(name).name != name or not name.isprintable():
            raise UsageError(f"The history {name!r} can't name a file.", 'Give each row a plain "history".')
    return {folder / name: _without(rows, {name}) for name in names}


def _train(rows: list[Labelled], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    weights = fit(dataset(rows))
    draft = path.with_name(f".{path.name}.{os.getpid()}")  # a daemon may be reading the old file
    draft.write_bytes(pack(weights))
    draft.replace(path)
    click.echo(f"{path}: {len(rows)} labels, {weights.thresholds}", err=True)


if __name__ == "__main__":
    main()
