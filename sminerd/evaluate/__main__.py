"""`python -m sminerd.evaluate`, which `make evaluate` runs: score sminer on a folder of labelled histories."""

from pathlib import Path

import click

from sminerd.evaluate.histories import LabelledHistory, read_histories
from sminerd.evaluate.measures import HistoryScore, pooled, score
from sminerd.evaluate.mining import mine
from sminerd.judge.model import Judge
from sminerd.model.errors import SminerError, UsageError

_PATH = click.Path(path_type=Path)
_RULE_WIDTH = 120  # characters


@click.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.option("--history", "names", metavar="NAME", multiple=True, help="Score only this history. Can be repeated.")
@click.option("--weights", type=_PATH, help="The judge's weights: a file, or a folder with a file for each history.")
@click.option("-v", "--verbose", is_flag=True, help="List each finding, and whether it is real.")
def main(folder: Path, names: tuple[str, ...], weights: Path | None, verbose: bool) -> None:
    """Score sminer, offline, on the labelled histories in DIR. docs/internals/scoring.md has the details."""
    try:
        # All input is checked first, since a run can take minutes.
        runs = [(one, _weights_for(one, weights)) for one in read_histories(folder.expanduser(), names)]
        scores = []
        for history, file in runs:
            scores.append(score(history.labels, *mine(history, file)))
            _show(history.name, scores[-1], verbose=verbose)
        _show("all", pooled(scores), verbose=False)
    except SminerError as error:
        click.echo(f"Error: {error.message}\n{error.hint}", err=True)
        raise SystemExit(2 if isinstance(error, UsageError) else 1) from error


def _weights_for(history: LabelledHistory, weights: Path | None) -> Path | None:
    """Weights that don't fit are refused. The daemon would use the packaged ones, which may have seen this history."""
    if weights is None:
        return None
    weights = weights.expanduser()
    file = weights / history.name if weights.is_dir() else weights
    try:
        Judge.load(file)
    except UsageError as error:
        cure = "Make them with `python -m sminerd.judge.train DIR/labels.jsonl --each-history FOLDER`."
        raise UsageError(error.message, cure) from error
    return file


def _show(name: str, result: HistoryScore, *, verbose: bool) -> None:
    shares = (f"{measure.replace('_', ' ')} {share}" for measure, share in result.measures._asdict().items())
    click.echo(f"{name}: {', '.join(shares)}, unlabelled {result.unlabelled}")
    for one in result.findings if verbose else ():
        grade, state = "real " if one.rules else "noise", "ready" if one.finding.ready else "draft"
        click.echo(f"    {grade} {state} {one.finding.rule[:_RULE_WIDTH]!r}")  # repr defuses terminal escapes


if __name__ == "__main__":
    main()
