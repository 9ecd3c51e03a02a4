"""Lists all that a program may rely on. `python -m tests.support.interface` adds what is new to the snapshot."""

import inspect
from pathlib import Path
from typing import get_type_hints

import click
import msgspec.inspect

from sminerctl.client import Client
from sminerd.config import DEFAULTS
from sminerd.model import errors
from sminerd.rpc.methods import GOODBYE, METHODS, request_type
from tests.support.reference import walk

SNAPSHOT = Path(__file__).parents[2] / "testdata" / "released" / "interface.txt"


def _commands():
    for command, context in walk():
        yield f"command {context.command_path}"
        for parameter in command.params:
            for flag in parameter.opts if isinstance(parameter, click.Option) else ():
                yield f"flag {context.command_path} {flag}"
                yield from (
                    f"flag {context.command_path} {flag} {one}" for one in getattr(parameter.type, "choices", ())
                )


def _fields(kind):
    """Each field of each record that a type holds, and each value of its enumerations."""
    if isinstance(kind, msgspec.inspect.StructType):
        for field in kind.fields:
            yield f"field {kind.cls.__name__}.{field.encode_name}"
            yield from _fields(field.type)
    elif isinstance(kind, msgspec.inspect.EnumType):
        yield from (f"value {kind.cls.__name__}.{member.value}" for member in kind.cls)
    for name in ("types", "item_type", "value_type"):
        inner = getattr(kind, name, ())
        for one in inner if isinstance(inner, tuple) else (inner,):
            yield from _fields(one)


def _methods():
    yield f"method {GOODBYE}"
    for name, method in METHODS.items():
        request, result = request_type(name), get_type_hints(method)["return"]
        yield f"method {name} {request.__name__} -> {result.__name__}"
        for kind in (request, result):
            yield from _fields(msgspec.inspect.type_info(kind))


def current():
    functions = (
        f"function Client.{name} {parameter}"
        for name, function in inspect.getmembers(Client, inspect.isfunction)
        for parameter in inspect.signature(function).parameters
        if not name.startswith("_")
    )
    kinds = (errors.SminerError, errors.UsageError, errors.NotFoundError, errors.PreconditionError)
    exits = (f"error {kind.code} {kind.exit_code}" for kind in kinds)
    return {*_commands(), *_methods(), *functions, *exits, *(f"setting {key}" for key in DEFAULTS)}


def released():
    return set(SNAPSHOT.read_text().splitlines())


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(released() | current())))
