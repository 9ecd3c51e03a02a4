"""Asks for one key."""

import sys

import click


def read_key(question: str, keys: str) -> str:
    """One of `keys`, which must include `q`: the end of the input counts as that. From a pipe, each line is a key."""
    while True:
        click.echo(f"{question} [{','.join(keys)}] ", err=True, nl=False)
        try:
            typed = click.getchar() if sys.stdin.isatty() else sys.stdin.readline() or "q"
        except EOFError:
            typed = "q"
        key = typed.strip()[:1].lower()
        click.echo(key if key.isprintable() else "", err=True)
        if key and key in keys:
            return key
