"""The shell is zsh, and the agent writes what only another shell would take.

cat app/[id]/page.tsx       (no matches found)
cat 'app/[id]/page.tsx'
"""

import re
from collections.abc import Callable

from msgspec import Struct

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall
from sminerd.shell.scanner import only_looks

_ZSH = r"^(?:\(eval\)|zsh)(?::\w+)?:(?:\d+:)? "


class _Mistake(Struct, frozen=True):
    error: str  # a pattern for what zsh says, whose group is the word at fault
    mended: Callable[[str], str]  # from that word, a pattern for a command line that gets it right
    title: str
    rule: str
    written_if: tuple[str, ...]


def _quoted(word: str) -> str:
    """The word in quotes, or with backslashes. Only its special part counts: the retry may be about another file."""
    special = re.search(r"\[[^\]/]*\]|\([^)/]*\)|[\w.-]*[?*][\w.-]*", word)
    part = special[0] if special else word
    return rf"""(?:^|[\s=])(["'])[^"'\s]*{re.escape(part)}[^"'\s]*\1|\\{re.escape(part[:-1])}\\"""


_MISTAKES = {
    "fish": _Mistake(
        r"parse error near `(end)'|command not found: (and|or|end)$"
        r"|(?:no matches found|bad pattern): (\([a-z][\w-]* .*)",
        lambda _: r"(?s)\bdo\b.*\bdone\b|\bthen\b.*\bfi\b|\w=\$\(",
        "The agent keeps writing fish syntax, but its commands run in zsh",
        "Your commands run in zsh, not fish: write `for …; do …; done` and `x=$(…)`, never `end` or `set x (…)`",
        (r"\bfish\b", r"\b(?:zsh|bash|posix)\b", r"not fish|runs? (?:in |under )?(?:zsh|bash)"),
    ),
    "brackets": _Mistake(
        r"(?:no matches found|bad pattern): ([^*\s]*[\[(][^*\s]*)$",
        _quoted,
        "The agent keeps leaving brackets unquoted, which zsh takes for a glob",
        "The shell is zsh: quote any path or argument that holds `[ ]` or `( )`, or it fails with `no matches found`",
        (r"\bquot|escape", r"bracket|\[[ \w.]*\]`?(?!\()"),
    ),
    "glob": _Mistake(
        r"no matches found: (.+)",
        lambda word: rf"{_quoted(word)}|\(N\)",
        "The agent keeps using a glob that matches nothing, at which zsh stops the command",
        "The shell is zsh, where a glob that matches nothing stops the command: quote a URL or pattern that holds "
        "`?` or `*`, and use `find -name '…'` for files that may not exist",
        (r"\bzsh\b|no matches found", r"\bglob|wildcard|no matches found|nomatch"),
    ),
    "equals": _Mistake(
        r"(=+\S*) not found",
        lambda _: r"""\becho (?:["']=|["']?---)""",
        "The agent keeps writing `echo ===`, which zsh takes for the name of a program",
        "The shell is zsh: quote a word that starts with `=`, as in `echo '==='`, or the rest of the line doesn't run",
        (r"\bzsh\b|\bquot", r"===|starts? with .?="),
    ),
    "variable": _Mistake(
        r"read-only variable: (status)",
        lambda word: rf"(?s)^(?!.*\b{word}=).*\b\w+=\"?\$\(",
        "The agent keeps assigning to `status`, a read-only variable in zsh",
        "The shell is zsh, where `status` is read-only: give your shell variables other names, such as `state`",
        (r"\bstatus\b", r"read-?only|reserved", r"\bzsh\b|variable"),
    ),
}
_ERRORS = {name: re.compile(rf"{_ZSH}(?:{mistake.error})") for name, mistake in _MISTAKES.items()}


def spot(failed: FailedCall) -> Slip | None:
    for name, pattern in _ERRORS.items():
        if error := failed.error(pattern):
            word = next(filter(None, error.groups()))
            if name == "glob" and _only_asks_whether_files_exist(failed, word):
                return None
            mended = re.compile(_MISTAKES[name].mended(word))
            worked = next((call for call in failed.later if mended.search(call.action.command)), None)
            return Slip(name, error.string, worked, name if worked else "")
    return None


def _only_asks_whether_files_exist(failed: FailedCall, word: str) -> bool:
    """A lone `ls *.log` fails in any shell, and that is its answer."""
    is_for_the_program = "?" in word or word.startswith("-")
    only_asks = all(only_looks(one) and sum("*" in arg for arg in one.argv) == 1 for one in failed.steps)
    return only_asks and not is_for_the_program


def advise(name: str, lessons: Lessons) -> Advice | None:
    if not (mistake := _MISTAKES.get(name)):
        return None
    return Advice(mistake.title, mistake.rule, bool(lessons.cure), Holds.MACHINE, mistake.written_if)


CAUSE = Cause("zsh", spot, advise)
