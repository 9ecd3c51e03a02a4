"""A required flag.

"Open it as a draft", before `gh pr create --draft`, denies `gh pr create` without `--draft`.
"""

import re
from collections.abc import Iterator, Sequence

from sminerd.guards.kinds.command import is_plain, plain_flags
from sminerd.guards.remarks import Candidate, Remark, agreed
from sminerd.model.guards import Guard
from sminerd.shell.names import name_of

# Flags that people ask for in prose.
_IN_PROSE = {
    ("gh pr create", "--draft"): r"\bdraft (?:prs?|pull requests?)\b|\b(?:prs?|pull requests?)\b.{0,30}\bdrafts?\b",
    ("git commit", "--signoff"): r"\bsign(?:ed)?[- ]?off\b.{0,20}\bcommits?\b|\bcommits?\b.{0,20}\bsign(?:ed)?[- ]?off",
}
_SHORT = {
    ("gh pr create", "--draft"): "-d",
    ("git commit", "--signoff"): "-s",
    ("git commit", "--gpg-sign"): "-S",
    ("git pull", "--rebase"): "-r",
    ("git push", "--set-upstream"): "-u",
}
# They carry a call's content, so "a better title" doesn't ask for `--title`.
_CONTENT = {"--title", "--body", "--message", "--json", "--base", "--head", "--repo", "--name", "--file", "--stat"}
_LOOKS = {"git status", "git log", "git diff", "git show", "ls", "cat", "grep", "find"}  # their flags vary by chance


def derive(remarks: Sequence[Remark]) -> Iterator[Candidate]:
    for name, flag in agreed(remarks, _required)[:1]:
        rule = f"Run `{name}` with `{flag}`."
        flags = (flag, _SHORT[name, flag]) if (name, flag) in _SHORT else (flag,)
        yield Candidate(Guard("flag", "deny", f"{rule} Add the flag and run it again.", (name,), flags=flags), rule)


def _required(remark: Remark) -> Iterator[tuple[str, str]]:
    yield from (pair for pair, words in _IN_PROSE.items() if remark.wants(words))
    earlier = {name_of(command): plain_flags(command) for command in remark.before if not command.piped}
    if "gh pr create" in earlier and remark.wants(r"\bdrafts?\b"):
        yield "gh pr create", "--draft"
    for command in remark.after:
        name = name_of(command)
        for flag in plain_flags(command) if is_plain(name) and not command.piped else ():
            added = name in earlier and flag not in earlier[name] and flag not in _CONTENT
            if remark.wants_name(flag) or (
                added and ((remark.opaque and name not in _LOOKS) or _is_hinted(flag, remark))
            ):
                yield name, next((long for (of, long), short in _SHORT.items() if (of, short) == (name, flag)), flag)
    for spelled in re.findall(r"(?<![\w-])--?[a-z][a-z0-9-]{1,30}", remark.words, re.ASCII):
        if remark.wants_name(spelled) or remark.says(rf"\bwithout (?:the )?`?{spelled}"):
            named = [name for name in earlier if remark.names(name)] or list(earlier)[-1:]
            yield from ((name, spelled) for name in named if is_plain(name) and spelled not in earlier[name])


def _is_hinted(flag: str, remark: Remark) -> bool:
    """As "use pagination" hints at `--paginate`."""
    word = flag.lstrip("-").lower().replace("-", " ")
    return len(word) >= 4 and word[:-1] in remark.words and remark.wants(rf"\b{re.escape(word.removesuffix('e'))}")
