"""How a written rule has fared, and what all kinds of rule need in order to find that out."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from sminerd.audit.file_lines import FileLine, without_code
from sminerd.audit.subject import Session
from sminerd.guards.replay import refusals
from sminerd.model.guards import Guard
from sminerd.model.turns import Turn, TurnKind
from sminerd.shell.scanner import SimpleCommand, scan

# Words that limit a rule to some of the work, or make it advice. No call shows whether such a rule applied.
_LIMITS = re.compile(
    r"\b(?:if(?! you (?:skip|forget|omit|don't)\b)"
    r"|when|whenever|unless|except|only|depend\w*|optional\w*|consider|may|might|can|could|ideally|try"
    r"|recommended|prefer\w*|usually|needed|necessary|applicable|relevant|appropriate|either|or|touch\w*|affect\w*"
    r"|significant|major|large|examples?|e\.g|releas\w+|automatic\w*|hooks?|runs|will run)\b"
)

commands_of = lru_cache(maxsize=8192)(scan)  # every rule meets the same lines


class ChanceCount(Struct):
    line: FileLine
    since: float  # when the line was written
    breach: str  # what the agent did, with `{}` for "3 of 40": "`make test` didn't run before {} commits"
    kept: str  # and if it never did, with `{}` for the number of chances
    guard: Guard | None = None  # one that would enforce the line
    chances: list[Turn] = []
    breaches: dict[Turn, str] = {}  # each with what to show of it
    remark: str = ""
    is_doubtful: bool = False  # a call may have broken it, so it is not called kept


def is_limited(*texts: str) -> bool:
    return any(_LIMITS.search(without_code(text)) for text in texts)


def calls_that_ran(session: Session) -> Iterator[tuple[Turn, str]]:
    """Each with what the user had last typed, in lower case: what they ask for is no breach."""
    stopped, said = refusals(session), ""
    for turn in session:
        if turn.kind is TurnKind.MESSAGE:
            said = turn.text.lower()
        elif turn.kind is TurnKind.CALL and turn.ref not in stopped:
            yield turn, said


def own_commands(call: Turn, hint: str) -> Iterator[SimpleCommand]:
    """Those of a line that has the hint, up to the first that leaves the repository, as `cd /tmp/trial` does."""
    for command in commands_of(call.text) if call.action.is_shell and hint in call.text else ():
        folders = command.argv[1:2] if command.program in ("cd", "pushd") else []
        folders += command.argv[2:3] if command.argv[:2] == ["git", "-C"] else []
        if any(folder.startswith(("/", "~", "$", "..")) and not _is_own(folder, call) for folder in folders):
            return
        yield command


def _is_own(folder: str, call: Turn) -> bool:
    return any(top and f"{folder}/".startswith(f"{top}/") for top in (call.scene.repo, call.scene.cwd))
