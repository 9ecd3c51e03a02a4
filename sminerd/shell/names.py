"""What to call a command line in a key or a sentence: `cd api && npm run build | tail` is `npm run build`."""

import re

from sminerd.shell.catalogue import COMMAND_GROUPS, SCENERY, SHELLS, WITH_SUBCOMMANDS
from sminerd.shell.scanner import SimpleCommand, arguments, scan

_SUBCOMMAND = re.compile(r"[A-Za-z][\w:-]{0,39}")


def commands(line: str) -> list[list[str]]:
    """The argv of every simple command that the line would run."""
    return [command.argv for command in scan(line) if command.argv]


def head(line: str) -> str:
    """The program and subcommand of a line's main command."""
    return name_of(main) if (main := main_command(line)) else ""


def main_command(line: str) -> SimpleCommand | None:
    """The first command that does the line's work, rather than set the scene for it."""
    found = [command for command in scan(line) if command.argv]
    outer = [command for command in found if not command.substituted] or found
    for command in outer:
        runs_a_string = command.program in SHELLS and "-c" in arguments(command)[1]
        if command.program not in SCENERY and not runs_a_string:
            return command
    return outer[0] if outer else None


def name_of(command: SimpleCommand) -> str:
    """A command's program with its subcommands, where the program is known to have any."""
    program = command.program[:80]
    if program.startswith("python") and command.argv[1:2] == ["-m"]:
        return " ".join([program, *command.argv[1:3]])[:120]
    if program not in WITH_SUBCOMMANDS:
        return program
    words = [program]
    for operand in arguments(command)[0][:2]:
        if not _SUBCOMMAND.fullmatch(operand):
            break
        words.append(operand)
        if operand not in COMMAND_GROUPS:
            break
    return " ".join(words)
