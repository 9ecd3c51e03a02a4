"""The agent gives a program a flag, a subcommand or a field that it doesn't have.

gh pr diff 12 --stat            (unknown flag)
gh pr diff 12 --name-only
"""

import re
from itertools import takewhile

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall, as_typed
from sminerd.instructions.defuse import code
from sminerd.shell.catalogue import LOOKING_PROGRAMS
from sminerd.shell.scanner import SimpleCommand, is_rehearsal

_UNKNOWN = re.compile(
    r"(?i)(?:(?:unknown|unrecognized|unexpected|illegal|invalid|no such) (?:\w+ )?"
    r"(?:flag|option|argument|(?:sub)?command|field|switch|choice)s?|flag provided but not defined)"
    r""":? (?P<letter>-- )?["'`‘]?(?P<word>-{0,2}\w[\w-]*)|'(?P<subcommand>[\w-]+)' is not a \w+ command"""
)
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_LEFT_OUT = "(left out)"


def spot(failed: FailedCall) -> Slip | None:
    if not (error := failed.error(_UNKNOWN)):
        return None
    word = error["subcommand"] or error["word"]
    word = f"-{word}" if error["letter"] or (len(word) == 1 and re.search("flag|option|switch", error[0])) else word
    if not word.startswith("-") and "argument" in error[0]:
        return None  # one operand too many, and another each time
    for command in failed.commands:
        words = _words(failed, command)
        at = next((at for at in range(1, len(words)) if _holds(words[at], word)), 0)
        if at and not is_rehearsal(command):
            name = _name(words[:at])
            taken_by = [words[at - 1]] if words[at - 1].startswith("--") and word[0] != "-" else []  # `--json a,b`
            subject = " ".join([*name, *taken_by, word])
            return _with_its_cure(failed, words, name, word, Slip(subject, error.string))
    return None


def _words(failed: FailedCall, command: SimpleCommand) -> list[str]:
    """With its wrapper only if the complaint is the wrapper's."""
    is_wrappers = any(re.search(rf"\b{re.escape(one)}\b", line) for one in command.wrappers for line in failed.errors)
    return as_typed(command) if is_wrappers else command.argv


def _holds(argument: str, word: str) -> bool:
    """`--json=a,b` holds `--json`, `a` and `b`, and `-la` holds `-a`."""
    is_bundled = len(word) == 2 and word[0] == "-" and re.fullmatch(rf"-[A-Za-z]*{word[1]}[A-Za-z]*", argument)
    return word in re.split("[=,]", argument) or bool(is_bundled)


def _name(words: list[str]) -> list[str]:
    """The program and its subcommands."""
    return words[:1] if words[0] in LOOKING_PROGRAMS else [words[0], *takewhile(_SUBCOMMAND.fullmatch, words[1:4])]


def _with_its_cure(failed: FailedCall, words: list[str], name: list[str], word: str, slip: Slip) -> Slip:
    is_subcommand = words[len(name)] == word and not word.startswith("-")
    for call, retried in failed.retried_commands():
        new = as_typed(retried) if as_typed(retried)[0] == words[0] else retried.argv
        if new[:2] == words[len(name) :][:2] and is_subcommand:
            return Slip(slip.subject, slip.error, call, word)  # it is a program of its own
        if new[: len(name)] != name or is_rehearsal(retried) or any(_holds(one, word) for one in new[len(name) :]):
            continue
        if is_subcommand and new[len(name) + 1 :] == words[len(name) + 1 :] and new != name:
            return Slip(slip.subject, slip.error, call, " ".join(new[: len(name) + 1]))
        if not is_subcommand and not word.startswith("-") and (field := _field_instead(word, words, new)):
            return Slip(slip.subject, slip.error, call, field)
        if not is_subcommand:
            flags = (
                one.partition("=")[0] for one in new if one.startswith("-") and one != "--" and word.startswith("-")
            )
            added = [flag for flag in flags if not any(_holds(one, flag) for one in words)]
            return Slip(slip.subject, slip.error, call, " ".join([*name, added[0]]) if added else _LEFT_OUT)
    return slip


def _field_instead(wrong: str, words: list[str], retried: list[str]) -> str:
    """Of the fields that the retry lists, one with a name like the wrong one's, or else a new one."""
    fields = [field for word in retried if "," in word and " " not in word for field in word.split(",")]
    alike = (field for field in fields if wrong.lower() in field.lower())
    new = (field for field in fields if not any(_holds(word, field) for word in words))
    return next(alike, "") or next(new, "")


def advise(subject: str, lessons: Lessons) -> Advice:
    name, _, word = subject.rpartition(" ")
    if lessons.cure == word:
        rule = f"Run {code(f'{word} …')} directly: {code(subject)} isn't a command"
    elif lessons.cure in ("", _LEFT_OUT):
        rule = f"Don't pass {code(word)} to {code(name)}, which rejects it"
    else:
        rule = f"{code(name)} has no {code(word)}: use {code(lessons.cure)} instead"
    return Advice(
        f"The agent keeps running {code(subject)}, but there is no such {'flag' if word[0] == '-' else 'argument'}",
        rule,
        # A flag that overrides a refusal is for the user to order.
        ready=bool(lessons.cure)
        and not re.search(r" (?:--force|--yes|--no-verify|--admin|--hard|-[fyD])$", lessons.cure),
        holds=Holds.PROJECT if re.match(r"\.|\S+ run\b|make\b|just\b", name) else Holds.MACHINE,
        written_if=(re.escape(name), rf"(?<![\w-]){re.escape(word)}(?![\w-])", r"\b(?:no|not|never|without)\b|n't"),
        misled_if=(rf"{re.escape(name)} (?:[^`]* )?{re.escape(word)}(?![\w-])",),
        exception_to=(rf"`{re.escape(name)}`", r"\b(?:always|every|all)\b") if lessons.cure == word else (),
        gone_if=rf"^{re.escape(name)}(?: \S+)*? {re.escape(word)}(?: |$)"
        if word[0] == "-"
        else rf"^{re.escape(subject)}\b",
    )


CAUSE = Cause("option", spot, advise)
