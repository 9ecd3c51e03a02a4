"""Keeps the runs of hooks that failed, timed out or made the session wait. Other runs are too many, and say nothing."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from sminerd.agents.claude_code.lines import Attachment, Entry
from sminerd.agents.claude_code.writer import TurnWriter
from sminerd.agents.errors import kept_error
from sminerd.model.hook_runs import NOTICEABLE_MS, HookOutcome, run_detail
from sminerd.model.turns import TurnKind

ATTACHMENTS = frozenset({"hook_success", "hook_non_blocking_error", "hook_cancelled", "async_hook_response"})
_PREAMBLE = "Failed with non-blocking status code:"
_LONGEST_MS = 24 * 3600 * 1000
_USUAL_TIME_OUTS_MS = (10_000, 30_000, 60_000, 600_000)


class _StopHook(Struct, rename="camel"):
    command: str = ""
    duration_ms: Any = None


def read_attachment(run: Attachment, out: TurnWriter) -> None:
    took = _milliseconds(run.duration_ms)
    outcome, error = HookOutcome.SLOW, ""
    if run.type == "hook_cancelled" and _has_timed_out(run, took):
        outcome = HookOutcome.TIMED_OUT
    elif run.type == "hook_non_blocking_error" or (run.type == "async_hook_response" and run.exit_code):
        outcome, error = HookOutcome.FAILED, _error(run, out)
    elif run.type == "async_hook_response" or took < NOTICEABLE_MS:  # nobody waits for a hook in the background
        return
    code = run.exit_code if isinstance(run.exit_code, int) else 0
    _add(out, run.hook_name, str(run.command or ""), run.tool_use_id, run_detail(outcome, took, code, error))


def read_stop_summary(line: Entry, out: TurnWriter) -> None:
    """It lists every Stop hook, also those that have an attachment of their own."""
    for hook in _stop_hooks(line.hook_infos):
        if (took := _milliseconds(hook.duration_ms)) >= NOTICEABLE_MS:
            _add(out, "Stop", hook.command, line.tool_use_id or "", run_detail(HookOutcome.SLOW, took))


def _add(out: TurnWriter, event: str, command: str, occasion: str, detail: str) -> None:
    out.add(TurnKind.HOOK, command, event, detail, occasion and f"{occasion} {event} {command}")


def _stop_hooks(infos: Raw) -> list[_StopHook]:
    try:
        return msgspec.json.decode(infos, type=list[_StopHook] | None) or []
    except (ValueError, RecursionError):
        return []


def _milliseconds(value: Any) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < _LONGEST_MS else 0


def _has_timed_out(run: Attachment, took: int) -> bool:
    """Esc cancels a hook too. Older versions don't say which it was, but a time-out comes just after a round time."""
    if run.timed_out is not None:
        return bool(run.timed_out)
    return any(0 <= took - limit < 500 for limit in _USUAL_TIME_OUTS_MS)


def _error(run: Attachment, out: TurnWriter) -> str:
    said = str(run.stderr or "").removeprefix(_PREAMBLE).strip()
    return "" if said == "No stderr output" else kept_error(said, out.redactor).partition("\n")[0]
