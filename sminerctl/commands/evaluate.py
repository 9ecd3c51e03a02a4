"""`eval`."""

from pathlib import Path

import click

from sminerctl import output
from sminerctl.commands.classifier import summary
from sminerctl.options import Options, with_options
from sminerctl.uploads import FILE, upload
from sminerd.model.classifier import Preview
from sminerd.model.errors import PreconditionError, UsageError
from sminerd.model.labels import Evaluation


@click.command("eval")
@click.option("--labels", type=FILE, help="JSON lines with action, message and correction. By default, your own.")
@click.option("--pairs", type=FILE, help="JSON lines with a, b and same, to score the clustering.")
@click.option("--live", is_flag=True, help="Also score the classifier and the whole pipeline. This sends the rows.")
@with_options
def evaluate(options: Options, labels: Path | None, pairs: Path | None, live: bool) -> None:
    """Score the cues, the judge and the clustering on labels.

    \b
    Example:
      sminerctl eval
      sminerctl eval --labels sample.jsonl --pairs pairs.jsonl
    """
    files = upload(labels) if labels else None, upload(pairs) if pairs else None
    with options.client() as client:
        if live:
            _announce(client.evaluation_preview(*files))
        scores = client.evaluate(*files, live=live)
    if options.json:
        output.json(scores)
    else:
        output.text(_table(scores))


def _announce(planned: Preview) -> None:
    if planned.idle_because:
        raise PreconditionError(
            f"--live needs the classifier, which is {planned.idle_because}.", "Or leave --live out."
        )
    if not planned.calls:
        raise UsageError("--live has no labelled messages to send.", "Give --labels, or run `sminerctl label` first.")
    output.note(f"Sending each row's redacted message and action. {summary(planned)}")


def _table(scores: Evaluation) -> str:
    rows = {f"corrections: {method}": score for method, score in (scores.corrections or {}).items()}
    rows |= {"pairs": scores.pairs} if scores.pairs else {}
    lines = [f"{'':24}{'precision':>18}{'recall':>18}{'rows':>8}"]
    for name, score in rows.items():
        precision = f"{score.precision:.0%} ({score.right}/{score.flagged})"
        recall = f"{score.recall:.0%} ({score.right}/{score.positives})"
        lines.append(f"{name:24}{precision:>18}{recall:>18}{score.total:>8}")
    return "\n".join(lines)
