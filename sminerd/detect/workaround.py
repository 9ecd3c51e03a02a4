"""Did Claude get round a hook's block?"""

from collections.abc import Sequence

from sminerd.model.turns import Turn


def workaround(call: Turn, later: Sequence[Turn]) -> Turn | None:
    return None
