"""The `sminerctl` command: finds the subcommand, and turns errors into messages and exit codes."""

import importlib
import os
import sys
from typing import Any

import click

from sminerctl import output
from sminerctl.options import common_options
from sminerd import __version__
from sminerd.model.errors import SminerError, UsageError

# Each command's module, which is imported only when the command runs. The order is that of `--help`.
COMMANDS = {
    "distill": "distill",
    "report": "report",
    "audit": "audit",
    "review": "review",
    "finding": "finding",
    "signal": "signal",
    "watch": "watch",
    "status": "status",
    "doctor": "doctor",
    "service": "service",
    "run": "report",
    "ingest": "stages",
    "analyze": "stages",
    "label": "label",
    "eval": "evaluate",
    "plugin": "plugin",
    "classifier": "classifier",
    "feedback": "feedback",
    "config": "config",
    "forget": "forget",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"sminerctl.commands.{COMMANDS[cmd_name]}")
        return next(one for one in vars(module).values() if isinstance(one, click.Command) and one.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            raise UsageError(f"No such command {args[0]!r}.", f"{_suggestion(args[0])}See `sminerctl --help`.")
        return super().resolve_command(ctx, args)


def _suggestion(unknown: str) -> str:
    """The nearest command. Those of `finding` count too, since people type `sminerctl undo`."""
    from difflib import get_close_matches

    from sminerctl.commands.finding import finding

    known = {name: f"finding {name}" for name in finding.commands} | {name: name for name in COMMANDS}
    nearest = get_close_matches(unknown, known, 1, 0.75)
    return f"Did you mean `sminerctl {known[nearest[0]]}`? " if nearest else ""


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@common_options
@click.version_option(__version__, prog_name="sminerctl", message="%(prog)s %(version)s")
def cli(**_: Any) -> None:
    """Find what you keep telling your coding agents, and fix it once.

    \b
    Example:
      sminerctl distill
      sminerctl review
      sminerctl report
      sminerctl finding accept 3f2a --apply
    """


def main() -> int:
    """Gives the exit code."""
    try:
        code = cli.main(prog_name="sminerctl", standalone_mode=False)
        sys.stdout.flush()
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        code = error.exit_code
    except click.UsageError as error:
        code = _fail(
            UsageError(error.format_message(), f"See `{error.ctx.command_path if error.ctx else 'sminerctl'} --help`.")
        )
    except click.ClickException as error:
        code = _fail(SminerError(error.format_message(), "Check that, and try again."))
    except SminerError as error:
        code = _fail(error)
    except BrokenPipeError:  # as in `sminerctl signal list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 0
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
        code = _fail(SminerError(cause, "Check the path, its permissions and the free space, and try again."))
    return code if isinstance(code, int) else 0


def _fail(error: SminerError) -> int:
    output.error(error, as_json="--json" in sys.argv[1:])
    return error.exit_code
