"""`config`."""

import click

from sminerctl import output
from sminerctl.options import Options, common_options, with_json, with_options
from sminerctl.render.clean import one_line, short_path
from sminerd import config as settings
from sminerd.paths import config_file


@click.group()
@common_options
def config() -> None:
    """The settings, and where they come from.

    \b
    Example:
      sminerctl config show
    """


@config.command()
@with_options
def show(options: Options) -> None:
    """Print each setting with its source.

    \b
    Example:
      SMINER_WINDOW=2w sminerctl config show
    """
    explained = settings.explain(options.flags)
    # A pattern can spell out the very secret that it hides.
    patterns = explained["redact.patterns"]
    explained["redact.patterns"] = settings.Setting(["(hidden)"] * len(patterns.value), patterns.source)
    for warning in settings.misspelt_variables():
        output.note(warning)
    if options.json:
        output.json({"path": str(config_file()), "settings": explained})
        return
    for key, setting in explained.items():
        assignment = f"{key} = {output.as_json(setting.value)}"
        output.text(f"{assignment:52} # {one_line(short_path(setting.source))}")


@config.command()
@with_json
def path(options: Options) -> None:
    """Print where the config file is, or would be.

    \b
    Example:
      $EDITOR "$(sminerctl config path)"
    """
    if options.json:
        output.json({"path": str(config_file())})
    else:
        output.text(str(config_file()))
