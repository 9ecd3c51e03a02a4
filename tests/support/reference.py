"""Prints docs/commands.md from the click tree. `make reference` runs it."""

import click

from sminerctl.main import cli

SHARED = ("--json", "--root", "--since", "--min-count", "--offline", "-h")
HEAD = """\
# Commands

<!-- Written by `make reference`. Change the commands' help, not this page. -->

Data goes to stdout, and all else to stderr. The options of `sminerctl` itself also work after a subcommand, and are
not repeated below. A command that has no use for one refuses it.

| Exit code | Meaning |
|---|---|
| 0 | Done, also with nothing found |
| 1 | Failure |
| 2 | Bad usage or setting |
| 4 | No such finding |
| 5 | A precondition failed |
| 130 | Interrupted |

With `--json`, an error is `{"error": {"code", "message", "hint"}}` on stderr. [The socket API](socket-api.md) describes
the results.

## sminerd

```
Usage: sminerd [--root DIR]... [--offline]
```

Runs the daemon in the foreground, logging to stderr. It exits 2 on a bad setting, and 5 if another daemon has the data
directory or the database is from a newer sminer.
"""


def walk(command=cli, parent=None, name="sminerctl"):
    """Each command with its context."""
    context = click.Context(command, parent, name, terminal_width=100, help_option_names=["-h", "--help"])
    yield command, context
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from walk(command.get_command(context, child), context, child)


def _help(command, context):
    formatter = context.make_formatter()
    command.format_usage(context, formatter)
    command.format_help_text(context, formatter)
    records = filter(None, (one.get_help_record(context) for one in command.get_params(context)))
    if own := [
        (flags, text) for flags, text in records if not context.parent or flags.split()[0].rstrip(",") not in SHARED
    ]:
        with formatter.section("Options"):
            formatter.write_dl(own)
    return formatter.getvalue()


def reference():
    pages = (
        f"\n## {context.command_path}\n\n```\n{_help(command, context)}```\n"
        for command, context in walk()
        if not (context.parent and isinstance(command, click.Group))
    )
    return HEAD + "".join(pages)


if __name__ == "__main__":
    print(reference(), end="")
