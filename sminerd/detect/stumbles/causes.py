"""Finds the cause of each failed call. The store shows it as a stumble only once it recurs in other sessions."""

from collections.abc import Iterator, Sequence

from sminerd.detect import failure_loop, hook_block
from sminerd.detect.stumbles import (
    forbidden,
    ignored_path,
    left_over_cd,
    long_wait,
    missing_build,
    missing_install,
    missing_module,
    missing_path,
    missing_program,
    missing_script,
    missing_skill,
    protected_folder,
    read_a_folder,
    refused,
    sandbox,
    symlink,
    timed_out,
    unknown_option,
    wrong_environment,
    wrong_folder,
    wrong_import,
    zsh_syntax,
)
from sminerd.detect.stumbles.cause import FAILED, Advice, lessons_of
from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.detect.window import Window
from sminerd.instructions.defuse import short
from sminerd.model.actions import NO_ACTION
from sminerd.model.cases import Evidence
from sminerd.model.signals import Signal, SignalKind
from sminerd.model.turns import TurnKind

# The first that fits a failure has it. So the causes that an error names come before those that only a retry reveals.
CAUSES = (
    forbidden.CAUSE,
    long_wait.CAUSE,
    timed_out.CAUSE,
    missing_skill.CAUSE,
    symlink.CAUSE,
    protected_folder.CAUSE,
    sandbox.CAUSE,
    left_over_cd.CAUSE,
    zsh_syntax.CAUSE,
    wrong_folder.CAUSE,
    missing_install.CAUSE,
    missing_build.CAUSE,
    missing_program.CAUSE,
    missing_module.CAUSE,
    wrong_import.CAUSE,
    missing_script.CAUSE,
    unknown_option.CAUSE,
    ignored_path.CAUSE,
    read_a_folder.CAUSE,
    missing_path.CAUSE,
    wrong_environment.CAUSE,
    refused.CAUSE,
)
_BY_NAME = {cause.name: cause for cause in CAUSES}


def detect(window: Window) -> Iterator[Signal]:
    refusals = (index for index in window.owned(TurnKind.DENIAL) if window.turns[index].name)
    for index in (*window.owned(TurnKind.FAILURE), *refusals, *hook_block.unexplained_denials(window)):
        call = window.call_of(index)
        if call is None or failure_loop.is_in_a_loop(window, index):
            continue
        failed = FailedCall(window, index, call)
        for cause in CAUSES:
            if slip := cause.spot(failed):
                yield Signal(
                    window.turns[index].id,
                    SignalKind.STUMBLE,
                    key=f"{cause.name} {slip.subject}".strip(),
                    excerpt=f"{_named(failed)}{FAILED}{short(slip.error, 200)}",
                    action=call.action,
                    next_action=slip.worked.action if slip.worked else NO_ACTION,
                    context=slip.cure,
                )
                break


def advice_for(key: str, failures: Sequence[Evidence]) -> Advice | None:
    """None for a key that another release made, or that has been redacted since."""
    name, _, subject = key.partition(" ")
    return _BY_NAME[name].advise(subject, lessons_of(failures)) if name in _BY_NAME else None


def _named(failed: FailedCall) -> str:
    action = failed.call.action
    return short((action.command or str(action)).replace(f"{failed.top}/", ""), 100)
