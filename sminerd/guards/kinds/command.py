"""A forbidden command or flag.

"Never force push", after `git push -f`, denies `git push --force|-f`. "Don't commit before I've looked" asks.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from sminerd.guards.remarks import Candidate, Remark, agreed, literal, mostly
from sminerd.guards.script.patterns import is_any
from sminerd.model.guards import Guard
from sminerd.model.lists import listed
from sminerd.shell.catalogue import COMMAND_GROUPS, RIVALS, WITH_SUBCOMMANDS
from sminerd.shell.names import name_of
from sminerd.shell.scanner import SimpleCommand, arguments


class _Habit(Struct, frozen=True):
    """A command that people name in prose, and that has several spellings."""

    words: str
    commands: tuple[str, ...]
    doing: str
    instead: str


_HABITS = (
    _Habit(
        r"force[- ]?push\w*|\bpush\w* (?:\w+ ){0,2}(?:--force(?!-)|-f\b|with (?:--)?force(?!-))",
        ("git push --force|-f|+",),
        "force-push",
        "Push without forcing; if the histories have diverged, ask the user.",
    ),
    _Habit(
        r"(?:--)?\bno-verify|(?:skip|bypass)\w* (?:the |my |our )?(?:(?:git |commit )?hooks?|pre-?(?:commit|push))",
        ("git commit --no-verify|-n", "git push|merge --no-verify"),
        "skip git hooks with `--no-verify`",
        "Fix what the hook reports, then run the command without the flag.",
    ),
    _Habit(r"(?:--)?\bamend\w*", ("git commit --amend",), "amend a commit", "Make a new commit instead."),
    _Habit(
        r"reset --hard|hard[- ]reset\w*",
        ("git reset --hard",),
        "run `git reset --hard`",
        "Keep the changes, or ask the user before discarding them.",
    ),
    _Habit(
        r"git (?:checkout|restore) (?:-- )?\.(?![\w/])",
        ("git checkout|restore .",),
        "discard all changes with `git checkout .` or `git restore .`",
        "Undo only your own edits, or ask the user.",
    ),
    _Habit(
        r"git add (?:-a\b|--all|\.(?!\w))|(?:stag|add)\w* (?:everything|all files)",
        ("git add -A|--all", "git add ."),
        "stage everything with `git add -A` or `git add .`",
        "Add the files that you changed, by name.",
    ),
    _Habit(
        r"\brm -(?:rf|fr)\b",
        ("rm -r|-R|--recursive -f|--force",),
        "run `rm -rf`",
        "Remove the files by name, or ask the user.",
    ),
    _Habit(
        r"\bpr merge|\bmerg\w+ (?:the |a |my |any |your )?(?:prs?|pull requests?|it yourself)\b",
        ("gh pr merge",),
        "merge a pull request",
        "Say that it is ready, and leave the merge to the user.",
    ),
    _Habit(r"\bsudo\b", ("sudo",), "use `sudo`", "Do without it, or give the user the command to run."),
)
# Everyday steps, which the user doesn't forbid but wants a say in.
_STEPS = {
    "commit": (r"\bcommit(?:ted|ting)?\b", ("git commit",)),
    "push": (r"(?<!force.)\bpush(?:ed|ing)?\b", ("git push",)),
    "merge": (r"\bmerg(?:e|ed|ing)\b", ("gh pr merge",)),
    "open a pull request": (r"\b(?:open|creat)\w* (?:a |the )?(?:pr|pull request)s?\b", ("gh pr create",)),
}
_MY_SAY = (
    r"[^,.;\n]{0,40}\b(?:before|until|till|without|unless) "
    r"(?:i\b|me\b|my\b|(?:being |explicit\w* )?(?:ask|told|approv|permission|confirm|checking with))"
)
_FLATLY = (
    r"(?: (?:or|and) \w+)?(?: (?:it|this|anything))?"
    r"(?: yet| automatically| on your own| yourself| for me|\s*(?:[,.;!?\n]|$))"
)
# "Don't run `terraform apply`" and "stop stashing" ban a command; "don't run it twice" and "don't stash that" don't.
_ENDS = rf"`?(?:\s*(?:[,.;!?\n—–]|$)| (?:here|again|ever|directly|yourself|at all|in this|please|- )|{_MY_SAY})"
_WORDS_OF_A_COMMAND = r"[a-z][\w-]{1,30}(?: [\w:-]{1,30}){0,3}?"
_ASK_FIRST = r"\b(?:ask|check with|wait for|let me|show me|my approval)\b[^,.;\n]{0,30}\bbefore (?:you |any |each )?"
_PLAIN_NAME = re.compile(r"[A-Za-z][\w.:+-]{1,39}(?: [\w.:-]{1,40}){0,2}", re.ASCII)
_PLAIN_FLAG = re.compile(r"--?[A-Za-z][\w-]{0,39}", re.ASCII)
# Their names are everyday words, or nobody would forbid them: "don't make it", "do not test that".
_NO_TARGETS = {"cd", "echo", "ls", "test", "make", "git", "gh", "go", "set", "read", "open", "true", "which", "sort"}


def derive(remarks: Sequence[Remark]) -> Iterator[Candidate]:
    habits = agreed(remarks, _habits)
    for habit in habits:
        yield _forbid(habit, remarks)
    if steps := agreed(remarks, _steps):
        commands = tuple(command for step in steps for command in _STEPS[step][1])
        rule = f"Don't {listed(steps, 'or')} without the user's go-ahead."
        reason = f"{rule} Show what is ready, and wait for their word."
        yield Candidate(Guard("command", "ask", reason, commands), rule, sign_off=True)
    if habits or steps:
        return
    for pattern in sorted(agreed(remarks, _banned), key=lambda pattern: -pattern.count(" "))[:2]:
        yield _forbid(_spelled(pattern), remarks)


def guess(remarks: Sequence[Remark]) -> Iterator[Candidate]:
    """A command that is banned by name, though it wasn't the agent's last call."""
    for pattern in agreed(remarks, _named)[:1]:
        yield _forbid(_spelled(pattern), remarks)


def _named(remark: Remark) -> Iterator[str]:
    for found in re.finditer(rf"\b(?:run|running|use|using) `?({_WORDS_OF_A_COMMAND}){_ENDS}", remark.words, re.ASCII):
        if found[1] not in _NO_TARGETS and remark.forbids(re.escape(found[0])):
            yield found[1]


def _is_surely_a_command(pattern: str, remark: Remark) -> bool:
    """As in "never run npm publish", but not in "never use rails callbacks" or "never run npm locally"."""
    program, *rest = pattern.split()
    is_known, is_run = program in WITH_SUBCOMMANDS, remark.says(rf"\brun(?:ning)? `?{re.escape(pattern)}")
    if f"`{pattern}`" in remark.words:
        return is_known or is_run
    if not rest:
        return is_known and (is_run or any(program in family for family in RIVALS))
    is_one_subcommand = len(rest) == 1 + (rest[0] in COMMAND_GROUPS)
    return is_known and is_run and is_one_subcommand and not re.search("[^p]ly$", pattern)  # "apply" is no adverb


def _spelled(pattern: str) -> _Habit:
    return _Habit(literal(pattern), (pattern,), f"run `{pattern}`", "Do without it, or ask the user how to go on.")


def _forbid(habit: _Habit, remarks: Sequence[Remark]) -> Candidate:
    if mostly(remarks, lambda remark: remark.says(f"(?:{habit.words}){_MY_SAY}|{_ASK_FIRST}")):
        rule = f"Don't {habit.doing} without the user's go-ahead."
        return Candidate(Guard("command", "ask", f"{rule} {habit.instead}", habit.commands), rule, sign_off=True)
    rule, instead, commands = f"Don't {habit.doing}.", habit.instead, habit.commands
    if habit.doing == "force-push" and any(remark.wants("force-with-lease") for remark in remarks):
        instead = "Use `--force-with-lease` instead."
    elif habit.doing == "force-push" and any(_did(remark, ["git push --force-with-lease"]) for remark in remarks):
        commands = (*commands, "git push --force-with-lease")
    # Silent refusals of a command show that the user wants a say, not that it is always wrong.
    stance = "deny" if habit in _HABITS or any(remark.words for remark in remarks) else "ask"
    return Candidate(Guard("command", stance, f"{rule} {instead}", commands), rule)


def _did(remark: Remark, patterns: Sequence[str]) -> bool:
    return any(is_any(command, patterns) for command in remark.before)


def _habits(remark: Remark) -> Iterator[_Habit]:
    for habit in _HABITS:
        dropped = _did(remark, habit.commands) and not any(is_any(later, habit.commands) for later in remark.after)
        named = remark.objects and (remark.says(habit.words) or remark.forbids(r"\bdo (?:that|this)\b"))
        flags = (flag for command in remark.before if is_any(command, habit.commands) for flag in plain_flags(command))
        named = named or any(remark.bans_name(flag) for flag in flags if flag in " ".join(habit.commands))
        refused = not remark.words and _did(remark, habit.commands)
        # "Skip" is itself read as a negation, so `bans` can't tell "never skip the hooks" from "skip the hooks".
        banned = remark.bans(habit.words) or remark.says(rf"\b(?:never|do ?n[o']?t) (?=skip)(?:{habit.words})")
        if refused or banned or (dropped and (named or remark.opaque)):
            yield habit


def _steps(remark: Remark) -> Iterator[str]:
    for step, (word, _) in _STEPS.items():
        verb = rf"(?<!\bthe )(?<!\ba )(?<!\bthis )(?<!\bper ){word}"  # not the noun
        keeps_it = remark.says(rf"\b(?:i(?:'ll| will)|let me) (?:\w+ly |do the |handle the )?{word}")
        unasked = remark.says(rf"\b(?:did ?n'?t|did not|never|who) (?:ask|tell|told)\w* (?:you )?(?:to|for a) {word}")
        if keeps_it or unasked or remark.forbids(verb + _FLATLY) or _wants_a_say(remark, verb):
            yield step


def _wants_a_say(remark: Remark, verb: str) -> bool:
    """As "don't push without asking" and "you pushed without asking" do, and "push without asking" doesn't."""
    complains = remark.says(rf"\byou (?:keep |\w+ (?=\w+ed )|(?=\w+ed )){verb}{_MY_SAY}")
    return complains or remark.bans(verb + _MY_SAY) or remark.wants(_ASK_FIRST + verb)


def _banned(remark: Remark) -> Iterator[str]:
    """Patterns for the commands before a remark, where its words ban them or it is a silent refusal."""
    if not remark.before:
        yield from (pattern for pattern in _named(remark) if _is_surely_a_command(pattern, remark))
    for command in remark.before:
        name = name_of(command)
        if not _PLAIN_NAME.fullmatch(name):
            continue
        flags = plain_flags(command)
        kept = [plain_flags(later) for later in remark.after if name_of(later) == name]
        banned = [flag for flag in flags if remark.bans_name(flag)]
        if remark.opaque and kept:  # the same command again, less a flag
            banned += [flag for flag in flags if flag not in kept[0]]
        yield from (f"{name} {flag}" for flag in banned)
        if not banned and name not in _NO_TARGETS:
            yield from _whole(remark, command, name)


def _whole(remark: Remark, command: SimpleCommand, name: str) -> Iterator[str]:
    if not remark.words:
        if command is remark.before[-1] or not command.piped:
            yield from (f"{name} {flag}" for flag in plain_flags(command) if flag.startswith("--"))
            yield from [] if command.piped else [name]
        return
    spelled = " ".join(command.argv[:2])
    for pattern in dict.fromkeys((name, spelled if _PLAIN_NAME.fullmatch(spelled) else name, command.program)):
        if pattern not in _NO_TARGETS and remark.names(pattern) and remark.forbids(literal(pattern) + _ENDS):
            yield pattern
    verb = name.split()[-1].lower()
    if " " in name and verb in remark.words and remark.forbids(rf"\b{re.escape(verb)}(?:ing)?{_ENDS}"):
        yield name


def plain_flags(command: SimpleCommand) -> list[str]:
    """A command's flags, where they are fit to stand in a pattern."""
    return [flag for flag in arguments(command)[1] if _PLAIN_FLAG.fullmatch(flag)]


def is_plain(name: str) -> bool:
    """Whether a command's name is fit to stand in a pattern and in a sentence."""
    return _PLAIN_NAME.fullmatch(name) is not None
