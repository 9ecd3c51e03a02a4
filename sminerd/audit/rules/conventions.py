"""Names in git: "Use conventional commits", and "Branch names: `feature/…`, `fix/…`". No guard checks these."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from sminerd.audit.file_lines import CODE_SPAN, FileLine, may_mean_its_opposite
from sminerd.audit.rules.tally import ChanceCount, calls_that_ran, is_limited, own_commands
from sminerd.audit.subject import Subject
from sminerd.instructions.defuse import code
from sminerd.model.lists import listed
from sminerd.model.turns import Turn

_LOOSE = re.compile(
    r"\b(?:not|no|\w+n't|never|if|when|unless|optional|prefer\w*|recommended|e\.g|etc|such as|like)\b|…$"
)
_COMMITS = re.compile(r"^(?:[\w ]{1,25}: )?(?:(?:always |must )?(?:use|follow|write) (?:the )?)?\[?conventional commit")
_BRANCHES = re.compile(r"^branch (?:names?|naming|prefix(?:es)?)\b")
# A commit's first line, where all of it is known: not one with a variable in it, or one that was stored cut short.
_SUBJECT = re.compile(
    r"""\bcommit\b[^\n|;&]*? -\w*m ?(?:"\$\(cat <<-?['"]?\w+['"]?\s+([^\n]+)\n|["']([^$\n"']{4,})[\n"'])"""
)
_TYPES = "feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert"
_BOTS = ("dependabot/", "renovate/")
_BY_GIT = r"Merge |Revert |(?:fixup|squash|amend)! "


def tallies(subject: Subject) -> Iterator[ChanceCount]:
    lines = [line for line in chain(*subject.binding_lines()) if _is_firm(line)]
    if line := next((line for line in lines if _COMMITS.match(line.prose)), None):
        breach, kept = "{} commit messages weren't conventional", "all {} commit messages were conventional"
        own = [name for span in CODE_SPAN.findall(line.text) for name in re.findall(r"^([a-z]+):?$", span)]
        types = "|".join([_TYPES, *own]) if own[1:] else r"[\w-]+"
        conventional = re.compile(rf"\W*(?:{types})(?:\([^)]*\))*!?: |{_BY_GIT}")
        yield _tally(subject, line, breach, kept, _commit_subjects, conventional.match)
    for line in (line for line in lines if _BRANCHES.match(line.prose)):
        prefixes = tuple(found[0] for span in CODE_SPAN.findall(line.text) if (found := re.match(r"[a-z]+/", span)))
        if len(prefixes) >= 2 and len(prefixes) == len(CODE_SPAN.findall(line.text)):
            named = listed(map(code, prefixes), "or")
            breach, kept = f"{{}} new branches didn't start with {named}", f"all {{}} new branches started with {named}"
            yield _tally(subject, line, breach, kept, _new_branches, re.compile("|".join(prefixes)).match)


def _is_firm(line: FileLine) -> bool:
    return not (line.is_shell or _LOOSE.search(line.prose) or is_limited(line.lead_in) or may_mean_its_opposite(line))


def _tally(
    subject: Subject,
    line: FileLine,
    breach: str,
    kept: str,
    names_in: Callable[[Turn], list[str]],
    is_right: Callable[[str], object],
) -> ChanceCount:
    tally = ChanceCount(line, subject.written(line), breach, kept)
    for session in subject.sessions_given(line):
        for call, said in calls_that_ran(session):
            for name in names_in(call)[:1] if call.time > tally.since else ():
                tally.chances.append(call)
                if not is_right(name) and name.lower() not in said:
                    tally.breaches[call] = code(name, 80)
    return tally


def _commit_subjects(call: Turn) -> list[str]:
    commits = any(command.program == "git" and "commit" in command.argv for command in own_commands(call, "commit"))
    return ["".join(groups) for groups in _SUBJECT.findall(call.text)] if commits else []


def _new_branches(call: Turn) -> list[str]:
    """Only those in the manner of a topic branch: `tmp` or `pr-12` is a scratch copy that nobody will see."""
    found = (command.argv for command in own_commands(call, "git") if command.argv[:1] == ["git"])
    made = (argv[3:] for argv in found if argv[1:3] in (["checkout", "-b"], ["switch", "-c"]) and argv[3:])
    names = (name for name, *start in made if not any(one.endswith(name) for one in start))  # or it is another's
    return [name for name in names if "/" in name and "$" not in name and not name.startswith(_BOTS)]
