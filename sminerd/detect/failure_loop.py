"""A failure loop: the agent ran the same shell command again, with nothing changed, and it failed again.

    Agent:  Bash go test ./...    (fails)
    Agent:  Bash go test ./...    (fails)

Failing, editing and failing again is ordinary debugging. A loop of any length is one signal, at its second failure.
"""

import re
from collections.abc import Iterator

from sminerd.detect.window import CONTEXT_TURNS, Window
from sminerd.detect.workspace import may_change_files
from sminerd.model.actions import NO_ACTION, Action
from sminerd.model.signals import Signal, SignalKind
from sminerd.model.turns import WENT_WRONG, Turn, TurnKind
from sminerd.shell import names
from sminerd.shell.scanner import scan

# A loop is read two steps back, each from a failure to its call and on to the failure before. All four hops must fit.
_STEP = CONTEXT_TURNS // 4
_INTERPRETER = re.compile(r"python[\d.]*|node|tsx|ts-node|ruby|perl|php|(?:ba|z)?sh")
_NOT_FOUND = "127"  # the exit code when the program itself is missing, whatever its script
_QUESTIONS = {"grep", "egrep", "rg", "git grep", "git diff", "diff", "cmp", "test", "[", "[[", "pgrep", "which", "lsof"}


def detect(window: Window) -> Iterator[Signal]:
    for index in window.owned(TurnKind.FAILURE):
        call = window.call_of(index, _STEP)
        if call is None or not call.action.is_shell:
            continue
        previous = _previous_failure(window, index, call)
        if previous is None or _previous_failure(window, previous, call) is not None:
            continue
        failure = window.turns[index]
        if _is_an_answer(call, failure):
            continue
        key = _key(call, failure)
        excerpt = f"{key} failed: {failure.error_line or f'exit code {failure.detail}'}"
        yield Signal(failure.id, SignalKind.FAILURE_LOOP, key, excerpt, call.action, _what_worked(window, index, call))


def is_in_a_loop(window: Window, index: int) -> bool:
    """Whether this failure repeats an earlier one, or a later one repeats it."""
    call = window.call_of(index, _STEP)
    if call is None or not call.action.is_shell or window.turns[index].kind is not TurnKind.FAILURE:
        return False
    for later, turn in enumerate(window.after(index, _STEP), index + 1):
        again = window.call_of(later, _STEP) if turn.kind is TurnKind.FAILURE else None
        if again and _same(again, call) and _previous_failure(window, later, call) == index:
            return True
    return _previous_failure(window, index, call) is not None


def _is_an_answer(call: Turn, failure: Turn) -> bool:
    """Exit code 1 is how `grep` and its like say "no". Any output then comes from the commands before it."""
    if not failure.text and not may_change_files(call):
        return True
    last = next((command for command in reversed(scan(call.text)) if command.argv and not command.substituted), None)
    if failure.detail != "1" or last is None or names.name_of(last) not in _QUESTIONS:
        return False
    return last.piped or not failure.text or not may_change_files(call)


def _key(call: Turn, failure: Turn) -> str:
    """The program and its subcommand. An interpreter's script stands for that."""
    main = names.main_command(call.text)
    head, argv = (names.name_of(main), main.argv) if main else ("", [])
    if failure.detail == _NOT_FOUND or "command not found" in failure.text:
        return head
    script = argv[1] if _INTERPRETER.fullmatch(head) and argv[1:] else ""
    return f"{head} {script.rpartition('/')[2]}".strip()


def _previous_failure(window: Window, index: int, call: Turn) -> int | None:
    """The index of the same command's last failure, if nothing has changed since."""
    unsuccessful = {window.turns[index].ref}
    for distance, turn in enumerate(window.before(index, _STEP), 1):
        if turn.kind in WENT_WRONG:
            unsuccessful.add(turn.ref)
            failed = window.call_of(index - distance, _STEP) if turn.kind is TurnKind.FAILURE else None
            if failed and _same(failed, call):
                return index - distance
        elif (
            turn.kind is TurnKind.CALL
            and turn.ref not in unsuccessful
            and (_same(turn, call) or may_change_files(turn))
        ):
            return None
    return None


def _same(one: Turn, other: Turn) -> bool:
    return one.name == other.name and one.text.split() == other.text.split()


def _what_worked(window: Window, index: int, failing: Turn) -> Action:
    """The next call that succeeds at the same job by being put another way, with no edit before it."""
    later = window.after(index, _STEP)
    unsuccessful = {turn.ref for turn in later if turn.kind in WENT_WRONG}
    for turn in later:
        if turn.kind is not TurnKind.CALL or turn.ref in unsuccessful:
            continue
        if turn.action.is_edit or _same(turn, failing):
            return NO_ACTION
        if turn.action.is_shell and _same_job(failing, turn):
            return turn.action
    return NO_ACTION


def _same_job(failing: Turn, other: Turn) -> bool:
    """`pytest` and `uv run pytest`; `python x.py` and `python3 x.py`. Not `which pytest`, or `pytest --help`."""
    job = names.head(failing.text).split()
    words = [word for argv in names.commands(other.text) for word in argv]
    looks_around = may_change_files(failing) and not may_change_files(other)
    if not job or looks_around or not {"--help", "--version", "install", "add"}.difference(job).isdisjoint(words):
        return False
    return job[-1] in (word.rpartition("/")[2].rstrip("0123456789.") for word in words) or job[-1] in words
