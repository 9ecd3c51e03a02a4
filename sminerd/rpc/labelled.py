"""The labelled rows that an evaluation is about."""

from collections.abc import Sequence

from sminerd.model.errors import PreconditionError
from sminerd.model.requests import Evaluate, Upload
from sminerd.report.evaluation import Labelled, parse_labels
from sminerd.rpc.call import Call


def labelled(call: Call, request: Evaluate) -> Sequence[Labelled]:
    """The rows to score on: those given, or else the user's own. As in the product, only those after a tool count."""
    own = call.runtime.data.labels
    if request.labels is None and request.pairs is not None and not own.exists():
        return []
    upload = request.labels or Upload(str(own), own.read_bytes() if own.exists() else b"")
    rows = [row for row in parse_labels(upload.data, upload.name) if row.message.after_tool]
    if not rows and (request.labels or not request.pairs):
        raise PreconditionError(
            f"{upload.name} has no labelled messages.",
            'Run `sminerctl label`, or give --labels a file whose rows have "correction": true or false.',
        )
    return rows
