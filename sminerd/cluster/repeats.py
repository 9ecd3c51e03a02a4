"""A repeated instruction: the same guidance, with no pushback in it, in three sessions or more.

    Person: add the export. Before committing, always run make lint.

Most of what people repeat is of this kind. Saying it twice in one session is still one signal, unless a language
model has read both messages and they differ.
"""

from collections.abc import Iterable, Mapping

from sminerd.model.findings import Cluster
from sminerd.model.signals import Statement

MIN_SESSIONS = 3


def repeats(clusters: Iterable[Cluster], statements: Mapping[int, Statement], read: set[int]) -> dict[int, bool]:
    """The members that no detector has made signals and that count all the same.

    Each is a repeated instruction (True), or backs a standing rule that hasn't recurred so far (False).
    `read` are the messages in which a language model found a rule.
    """
    found: dict[int, bool] = {}
    for cluster in clusters:
        said = sorted((statements[turn] for turn in cluster.members if turn in statements), key=_age)
        recurs = len({one.session for one in said}) >= MIN_SESSIONS
        counted: set[tuple[str, str]] = set()
        for one in said:
            occasion = (one.session, one.message.text if one.id in read else "")
            is_signal = recurs or bool(one.lasting) or (one.id in read and len(said) > 1)
            if one.kind is None and occasion not in counted and (is_signal or cluster.standing):
                counted.add(occasion)
                found[one.id] = is_signal or found.get(one.id, False)
    return found


def _age(statement: Statement) -> tuple[float, int]:
    return statement.time, statement.id
