"""Copied into a folder on PYTHONPATH as `sitecustomize.py`, this breaks one function in a daemon and its children.

`fault.json` beside it says which and how. The function works again once that file is deleted.
"""

import functools
import json
import os
import pkgutil
import signal
import sys
import time
from pathlib import Path

FAULT = Path(__file__).with_name("fault.json")
STRIKES = FAULT.with_name("strikes")


class SabotageError(Exception):
    """Of no class that any code could expect."""


def fail(arguments):
    raise SabotageError(arguments)


def hang(_):
    while FAULT.exists():
        time.sleep(0.05)


BLOWS = {"raises": fail, "hangs": hang, "dies": lambda _: os.kill(os.getpid(), signal.SIGKILL), "exits": sys.exit}


def place_of(name):
    """`sminerd.judge.model.Judge.judge` is the attribute `judge` of that class."""
    owner, _, attribute = name.rpartition(".")
    return pkgutil.resolve_name(owner), attribute


def install(function, how, when, constants):
    owner, attribute = place_of(function)
    sound = getattr(owner, attribute)

    @functools.wraps(sound)
    def broken(*arguments, **named):
        if FAULT.exists() and eval(when, {"arguments": arguments, "is_first": not STRIKES.exists()}):
            with STRIKES.open("a") as strikes:
                strikes.write("x")
            BLOWS[how](arguments)
        return sound(*arguments, **named)

    setattr(owner, attribute, broken)
    for name, value in constants.items():
        getattr(*place_of(name))  # it must exist
        setattr(*place_of(name), value)


if FAULT.exists():
    install(**json.loads(FAULT.read_text()))
