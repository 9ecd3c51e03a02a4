"""Lists all that a program may rely on. `python -m tests.support.interface` adds what is new to the snapshot."""

import inspect
from pathlib import Path
from typing import get_type_hints

import click
import msgspec.inspect

from sminerctl.client import Client
from sminerd.config import DEFAULTS
from sminerd.model import errors
from sminerd.rpc.methods import GOODBYE, METHODS, function_of, request_type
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


def _paths(kind, path):
    """The JSON path of each value that a type holds, and each choice that a path has. No class's name is in them."""
    yield path
    match kind:
        case msgspec.inspect.StructType():
            path += f"<{kind.tag}>" if kind.tag else ""
            for field in kind.fields:
                yield from _paths(field.type, f"{path}.{field.encode_name}")
        case msgspec.inspect.EnumType():
            yield from (f"{path} = {member.value}" for member in kind.cls)
        case msgspec.inspect.LiteralType():
            yield from (f"{path} = {value}" for value in kind.values)
        case msgspec.inspect.UnionType():
            for one in kind.types:
                yield from _paths(one, path)
        case msgspec.inspect.CollectionType():
            yield from _paths(kind.item_type, f"{path}[]")
        case msgspec.inspect.DictType():
            yield from _paths(kind.value_type, f"{path}.*")


def _methods():
    yield f"method {GOODBYE}"
    for name in METHODS:
        method = function_of(name)
        yield from _paths(msgspec.inspect.type_info(request_type(name)), f"method {name} params")
        yield from _paths(msgspec.inspect.type_info(get_type_hints(method)["return"]), f"method {name} result")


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
