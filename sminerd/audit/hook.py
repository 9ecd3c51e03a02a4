"""A hook that fails, times out, blocks with no reason, is simply retried, or keeps the user waiting.

These notes have no fix: they give the cause, and the place where the hook is registered.
"""

import json
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from sminerd.agents.setup import Setup
from sminerd.audit.subject import EXAMPLES, Observation, Session, counted, sessions_of
from sminerd.instructions.defuse import code, short
from sminerd.model.actions import NO_ACTION, Action
from sminerd.model.audit import HookCost, Note, NoteKind
from sminerd.model.hook_runs import HookOutcome, HookRun
from sminerd.model.signals import HookBlock
from sminerd.model.turns import Turn, TurnKind
from sminerd.remedy.track_record import day
from sminerd.shell.catalogue import SCENERY, SHELLS
from sminerd.shell.scanner import scan

MIN_TIMES = 3
MIN_SESSIONS = 2
MIN_WAIT_SECONDS = 120
_SCRIPT = re.compile(r"[\w.-]+\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|ps1)\b")
_PLUMBING = SHELLS | SCENERY | {"command", "exit", "[", "[[", "test", "cat"}
_EXIT_CODES = {126: "its program may not be executed", 127: "its program isn't found"}


class Blocked(Struct, frozen=True):
    block: HookBlock
    turn: Turn
    call: Action  # empty if it stopped no call


class HookTrouble(Struct, frozen=True):
    turns: Sequence[Turn]
    message: str
    mark: str  # text to look for in the settings
    evidence: tuple[str, ...] = ()


def runs_in(sessions: Iterable[Session]) -> list[HookRun]:
    """A run can be on two lines, of which only one says that it failed."""
    runs = (HookRun.of(turn) for session in sessions for turn in session if turn.kind is TurnKind.HOOK)
    failed_last = sorted(runs, key=lambda run: run.outcome is not HookOutcome.SLOW)
    once = {run.turn.ref if run.turn.ref and run.command else run.turn.id: run for run in failed_last}
    return sorted(once.values(), key=lambda run: run.turn.time)


def blocks_in(sessions: Iterable[Session], blocks: Iterable[HookBlock]) -> list[Blocked]:
    """sminer's own guards are left out: they have their record in the report."""
    by_turn = {block.turn: block for block in blocks if not block.guard}
    found = []
    for session in sessions if by_turn else ():
        calls = {turn.ref: turn for turn in session if turn.kind is TurnKind.CALL}
        for turn in (turn for turn in session if turn.id in by_turn):
            found.append(Blocked(by_turn[turn.id], turn, calls[turn.ref].action if turn.ref in calls else NO_ACTION))
    return sorted(found, key=lambda one: one.turn.time)


def costs(runs: Sequence[HookRun]) -> tuple[HookCost, ...]:
    found = (
        HookCost(
            name,
            sum(run.milliseconds for run in same) // 1000,
            sum(run.outcome is HookOutcome.SLOW for run in same),
            sum(run.outcome is not HookOutcome.SLOW for run in same),
            sessions_of(run.turn for run in same),
        )
        for name, same in _by_hook(runs).items()
    )
    return tuple(sorted(found, key=lambda cost: (-cost.seconds, -cost.failures, cost.hook)))


def check(runs: Sequence[HookRun], blocks: Sequence[Blocked], setup: Setup) -> Iterator[Observation]:
    troubles = [
        trouble
        for name, same in _by_hook(runs).items()
        for trouble in (_failing(name, same), _timing_out(name, same), _slow(name, same))
    ]
    for trouble in (*troubles, *_blocking(blocks)):
        if trouble and len(trouble.turns) >= MIN_TIMES and sessions_of(trouble.turns) >= MIN_SESSIONS:
            yield Observation(_note(trouble, setup))


def _by_hook(runs: Sequence[HookRun]) -> dict[str, list[HookRun]]:
    """A hook in the background is known only by its exit code, and by its error where the transcript has that."""
    errors: dict[int, Counter[str]] = {}
    for run in runs:
        if not run.command and run.error:
            errors.setdefault(run.exit_code, Counter())[_program_in(run.error)] += 1
    found: dict[str, list[HookRun]] = {}
    for run in runs:
        if run.command:
            name = f"{run.event} hook {code(_short_command(run.command), 60)}"
        else:
            known = errors.get(run.exit_code, Counter())
            program = _program_in(run.error) if run.error else next(iter(known)) if len(known) == 1 else ""
            name = f"background hook {code(program, 60)}" if program else f"background {run.event} hook"
        found.setdefault(name, []).append(run)
    return found


def _short_command(command: str) -> str:
    """The same with or without a wrapper such as `sh -c 'command -v lint && exec lint stop'`."""
    working = [one for one in scan(command) if one.argv and one.program not in _PLUMBING and not one.substituted]
    if scripts := list(_SCRIPT.finditer(command)):
        words = re.match(r"""["']?((?: [a-z][\w-]*){0,3})""", command[scripts[-1].end() :])
        return scripts[-1][0] + (words[1] if words else "")
    return " ".join([working[-1].program, *working[-1].argv[1:]]) if working else command


def _program_in(error: str) -> str:
    missing = re.search(r"([^\s:]+): (?:(?:command )?not found|No such file|Permission denied)", error)
    return Path(missing[1]).name if missing else ""


def _failing(name: str, runs: Sequence[HookRun]) -> HookTrouble | None:
    failed = [run for run in runs if run.outcome is HookOutcome.FAILED]
    if not failed:
        return None
    exit_code = Counter(run.exit_code for run in failed).most_common(1)[0][0]
    errors = Counter(run.error for run in failed if run.error).most_common(EXAMPLES)
    cause = f"It exits with {exit_code}" + (f": {_EXIT_CODES[exit_code]}." if exit_code in _EXIT_CODES else ".")
    events = sorted({run.event for run in failed})
    where = f" It runs on {', '.join(events)}." if events[1:] else ""
    turns = [run.turn for run in failed]
    message = f"The {name} failed {_extent(turns)}. {cause}{where}"
    mark = failed[-1].command or next((_program_in(error) for error, _ in errors), "")
    return HookTrouble(turns, message, mark, tuple(f"{count:,} × {short(error, 200)}" for error, count in errors))


def _timing_out(name: str, runs: Sequence[HookRun]) -> HookTrouble | None:
    late = [run for run in runs if run.outcome is HookOutcome.TIMED_OUT]
    if not late:
        return None
    turns, limit = [run.turn for run in late], statistics.median(run.milliseconds for run in late) / 1000
    message = f"The {name} timed out {_extent(turns)}. It was stopped unfinished after {limit:.0f} seconds."
    return HookTrouble(turns, message, late[-1].command)


def _slow(name: str, runs: Sequence[HookRun]) -> HookTrouble | None:
    waits = {run.turn: run.milliseconds / 1000 for run in runs if run.outcome is HookOutcome.SLOW}
    if sum(waits.values()) < MIN_WAIT_SECONDS:
        return None
    turns = list(waits)
    message = (
        f"The {name} ran for {round(sum(waits.values()) / 60):,} minutes in {counted(sessions_of(turns), 'session')}, "
        f"from {day(turns[0].time)} to {day(turns[-1].time)}, while the session waited. "
        f"Its {len(waits):,} runs of a second or more mostly took about {statistics.median(waits.values()):.1f} "
        f"seconds, and at worst {max(waits.values()):.0f}."
    )
    return HookTrouble(turns, message, turns[-1].text)


def _blocking(blocks: Sequence[Blocked]) -> Iterator[HookTrouble]:
    by_hook: dict[tuple[str, str], list[Blocked]] = {}
    for one in blocks:
        moment, _, name = one.block.hook.partition(" ")
        by_hook.setdefault((moment.partition(":")[0] if name else moment, name), []).append(one)
    for (event, name), same in by_hook.items():
        hook = f"The {event} hook {code(name, 60)}" if name else f"A {event} hook"
        mark = name if " " not in name else ""
        # A block can be on two lines, and its key has the reason from either.
        if silent := [one for one in same if not one.turn.text and " " not in name]:
            turns = [one.turn for one in silent]
            cure = "The agent has to guess what to do instead: have the hook give its reason to the agent."
            yield HookTrouble(turns, f"{hook} blocked with no reason {_extent(turns)}. {cure}", mark, _calls(silent))
        resent = [one for one in same if one.block.resent]
        if 2 * len(resent) > len(same):
            turns = [one.turn for one in resent]
            message = (
                f"{hook} blocked {counted(len(same), 'call')}, and the same call was sent again and went through "
                f"{_extent(turns)}. Unless it is only meant to make the agent think twice, it stops nothing."
            )
            yield HookTrouble(turns, message, mark, _calls(resent))


def _calls(blocks: Sequence[Blocked]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f"It blocked {code(str(one.call), 100)}" for one in blocks if one.call))[-EXAMPLES:]


def _extent(turns: Sequence[Turn]) -> str:
    return f"{counted(len(turns), 'time')} in {counted(sessions_of(turns), 'session')}, last on {day(turns[-1].time)}"


def _note(trouble: HookTrouble, setup: Setup) -> Note:
    repos = [repo for repo, _ in Counter(turn.scene.repo for turn in trouble.turns).most_common()]
    file, line = _registration(trouble.mark, [*repos, ""], setup.used_in((), [trouble.turns[-1].scene.agent]))
    where = ""
    if "PLUGIN_ROOT" in trouble.mark and not file:
        where = " A plugin registers it."
    elif not file:
        where = " sminer couldn't tell where it is registered." if trouble.mark else " The transcripts don't name it."
    count, sessions, repo = len(trouble.turns), sessions_of(trouble.turns), "" if repos[1:] else repos[0]
    return Note(NoteKind.HOOK, file, line, trouble.message + where, count, sessions, None, repo, trouble.evidence)


def _registration(mark: str, repos: Sequence[str], setup: Setup) -> tuple[str, int | None]:
    """The line of the agent's settings that holds the command, or else its short form, since wrappers change."""
    spellings = (mark, json.dumps(mark, ensure_ascii=False)[1:-1], _short_command(mark)) if mark else ()
    entries = (path for repo in repos if setup.exists(repo) for path in setup.disk.entries(setup.folder(repo)))
    settings = [path for path in entries if re.fullmatch(r"(?:settings|hooks|config)[\w.]*\.(?:json|toml)", path.name)]
    for spelling in spellings:
        for path in settings:
            for number, row in enumerate(setup.disk.text(path).split("\n"), 1):
                if spelling in row and "command" in row:
                    return str(path), number
    return "", None
