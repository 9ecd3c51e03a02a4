"""The schema, as an ordered list of migrations. A released migration is never edited: add another."""

from sminerd.store.schema import format_1, format_2

MIGRATIONS: tuple[str, ...] = (format_1.SCRIPT, format_2.SCRIPT)
