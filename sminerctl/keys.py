"""Asks for one key, one line, or a yes. Questions go to stderr. From a pipe, each line of the input is one answer."""

import os
import sys
import termios
import tty
from collections.abc import Mapping

import click

from sminerctl.render.ink import styled

_END_OF_INPUT = ("", "\x04")


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str, *, default: bool = False) -> bool:
    """What was typed ahead is dropped, so that it can't answer a question that wasn't on the screen yet."""
    termios.tcflush(sys.stdin.fileno(), termios.TCIFLUSH)
    click.echo(err=True)
    return click.confirm(question, default=default, err=True)


def show_legend(words: Mapping[str, str]) -> None:
    """What each key does, on one line."""
    entries = (f"{styled(key, 'yellow', bold=True, stream=sys.stderr)} {word}" for key, word in words.items())
    click.echo("  ".join(entries), err=True)


def read_key(question: str, keys: str) -> str:
    """One of `keys`, which must include `q`: the end of the input counts as that."""
    prompt = f"{question} [{','.join(keys)}] "
    while True:
        key = (_keypress(prompt) if sys.stdin.isatty() else _piped_key(prompt)).lower()
        is_known = len(key) == 1 and key in keys
        click.echo(key if is_known else "", err=True)
        if is_known:
            return key


def read_line(question: str) -> str | None:
    """None at the end of the input."""
    click.echo(f"{question} ", err=True, nl=False)
    line = _line()
    if not line or not sys.stdin.isatty():
        click.echo(err=True)
    return line.strip() if line else None


def _line() -> str:
    return sys.stdin.buffer.readline().decode(errors="replace")


def _piped_key(prompt: str) -> str:
    click.echo(prompt, err=True, nl=False)
    return (_line() or "q").strip()[:1]


def _keypress(prompt: str) -> str:
    """What was typed ahead is dropped, so that no key answers a question that wasn't on the screen yet.

    An arrow key or a paste comes as several characters at once, and so is never taken for a key.
    """
    terminal = sys.stdin.fileno()
    earlier = termios.tcgetattr(terminal)
    try:
        tty.setcbreak(terminal, termios.TCSAFLUSH)
        click.echo(prompt, err=True, nl=False)
        typed = os.read(terminal, 1024).decode(errors="replace")
    finally:
        termios.tcsetattr(terminal, termios.TCSADRAIN, earlier)
    return "q" if typed in _END_OF_INPUT else typed.strip()
