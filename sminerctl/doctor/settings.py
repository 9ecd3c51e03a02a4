"""Checks of the settings, and of the classifier's."""

import os
from collections.abc import Iterator

from sminerctl.doctor.check import Facts, Result, fail, off, ok, warn
from sminerctl.render.clean import counted
from sminerd import config
from sminerd.model.classifier import check_base_url
from sminerd.paths import config_file

_ENABLE = "Run `sminerctl classifier enable`, or `sminerctl classifier disable` to do without."


def validity(facts: Facts) -> Iterator[Result]:
    weights = facts.settings.judge.weights if facts.settings else ""
    if facts.settings_error:
        yield facts.settings_error
    elif weights and not os.access(weights, os.R_OK):
        yield fail(f"judge.weights is {weights}, which can't be read.", "Unset it, to use the packaged judge.")
    else:
        yield ok(f"{config_file()} is valid." if config_file().exists() else "Valid, with no config file.")
    for warning in config.misspelt_variables():
        yield warn(warning, "Rename the variable, or unset it.")


def classifier(facts: Facts) -> Iterator[Result]:
    if facts.settings is None:
        yield off("Not checked until the settings are valid.")
        return
    wanted, state = facts.settings.classifier, facts.daemon.classifier
    if not (wanted.enabled or (state and state.enabled)):
        yield off("Off. The local judge decides.")
        return
    if facts.settings.offline:
        yield off("Enabled, but `offline` keeps it from making calls.")
        return
    check_base_url(wanted.base_url)
    api_key = config.read_api_key(facts.data)
    if api_key is None:
        yield fail(f"It is enabled, but {facts.data.key} holds no key.", _ENABLE)
    elif api_key.base_url != wanted.base_url:
        yield fail(f"The key is for {api_key.base_url}, and classifier.base_url is {wanted.base_url}.", _ENABLE)
    elif state and state.last_error:
        yield warn(f"Its last call failed: {state.last_error}", f"It tries again. If the key was refused: {_ENABLE}")
    elif state and state.idle_because:
        yield warn(f"It is {state.idle_because}.", "`sminerctl config show` has its limits.")
    else:
        used = f", {counted(state.calls_today, 'call')} today" if state else ""
        yield ok(f"{wanted.model} at {wanted.base_url}{used}. The key was not tried.")
