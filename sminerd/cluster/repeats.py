"""A repeated instruction: the same guidance, with no pushback in it, in three sessions or more.

    Person: add the export. Before committing, always run make lint.

Most of what people repeat is of this kind. Saying it twice in one session is still one signal.
"""

from collections.abc import Iterable, Iterator, Sequence

from sminerd.model.signals import Statement

MIN_SESSIONS = 3


def repeated_instructions(rules: Iterable[Sequence[Statement]]) -> Iterator[int]:
    """Their turns. Each item of `rules` has one rule's statements. Those that are signals already are left out."""
    for statements in rules:
        recurs = len({statement.session for statement in statements}) >= MIN_SESSIONS
        counted: set[str] = set()
        for statement in sorted(statements, key=lambda statement: (statement.time, statement.id)):
            if statement.kind is None and statement.session not in counted and (recurs or statement.lasting):
                counted.add(statement.session)
                yield statement.id
