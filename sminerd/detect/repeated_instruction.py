"""A repeated instruction: the same guidance, with no pushback in it, in three sessions or more.

    Person: add the export. Before committing, always run make lint.

Most of what people repeat is of this kind. Saying it twice in one session is still one signal.
"""

from collections.abc import Iterable, Iterator, Sequence

from sminerd.model.signals import Signal, SignalKind, Statement

MIN_SESSIONS = 3


def detect(rules: Iterable[Sequence[Statement]]) -> Iterator[Signal]:
    """Each item of `rules` has the statements of one rule. Those that are signals already stay what they are."""
    for statements in rules:
        recurs = len({statement.session for statement in statements}) >= MIN_SESSIONS
        counted: set[str] = set()
        for statement in sorted(statements, key=lambda statement: (statement.time, statement.id)):
            if statement.kind is None and statement.session not in counted and (recurs or statement.lasting):
                counted.add(statement.session)
                yield Signal(
                    statement.id,
                    SignalKind.REPEATED_INSTRUCTION,
                    action=statement.message.action,
                    next_action=statement.message.next_action,
                    confirmed=False,
                )
