"""Plain bans and required flags: "Never pass `--no-verify` to `git commit`", "Use pnpm, not npm".

A line counts only if a guard can be derived that says just what the line says. The guard's own matcher then finds the
breaches. A command that another line prescribes is banned only somewhere, and no call shows where.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from sminerd.audit.file_lines import CODE_SPAN, FileLine, may_mean_its_opposite, without_code
from sminerd.audit.rules.tally import (
    ChanceCount,
    calls_that_ran,
    commands_of,
    is_limited,
    own_commands,
)
from sminerd.audit.subject import Subject
from sminerd.guards.literal import says_just_that
from sminerd.guards.prove import candidates
from sminerd.guards.remarks import remarks_of
from sminerd.guards.replay import Replay
from sminerd.guards.script.patterns import does_any, is_any
from sminerd.instructions.defuse import code, short
from sminerd.language.sentences import sentences
from sminerd.model.cases import Case
from sminerd.model.guards import Guard
from sminerd.model.signals import SignalKind
from sminerd.model.turns import Turn, TurnKind
from sminerd.shell.catalogue import RIVALS

_FIRM = re.compile(r"\b(?:never|don't|do not|always|must|instead of|not)\b")
_OWN_NEGATION = re.compile(r"(?:never|don't|do not)\b")  # it means the same under any heading
_LOCK_FILES = {"npm": "package-lock.json", "pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock"}
_PACKAGE_MANAGER = re.compile(r"package manager(?::| is) (npm|pnpm|yarn|bun)\b(?!.*\b(?:npm|pnpm|yarn|bun)\b)")
_LONGEST = 200  # a longer sentence says more than a guard can


def tallies(subject: Subject) -> Iterator[ChanceCount]:
    lines, seen = list(chain(*subject.binding_lines())), set()
    for line in lines:
        for sentence, guard in _guards(line):
            check = replace(guard, reason="", stance="")
            if check not in seen and not _is_prescribed(guard, lines) and not _has_a_subproject(subject, guard):
                seen.add(check)
                yield _tally(subject, line, sentence, guard)


def _guards(line: FileLine) -> Iterator[tuple[str, Guard]]:
    if line.is_shell or is_limited(line.heading, line.lead_in):
        return
    text = re.sub(r"^[^\w`]+", "", line.text.replace("**", ""))
    if re.search(r"\b(?:unless|except\w*|only (?:if|when|for)|fine|okay|ok|allowed)\b", without_code(text)):
        return
    if line.text.startswith("~~") or (may_mean_its_opposite(line) and not _OWN_NEGATION.match(without_code(text))):
        return
    if chosen := _PACKAGE_MANAGER.match(text.lower().replace("`", "")):
        rivals = "|".join(name for name in _LOCK_FILES if name != chosen[1])
        commands, reason = (f"{rivals} install|i|ci|add",), f"This project's package manager is `{chosen[1]}`."
        yield text, Guard("replacement", "deny", reason, commands, exceptions=(f"{rivals} -g|--global",))
        return
    for sentence in (one for whole in sentences(text) for one in re.split(r" [—–-] ", whole)):
        if len(sentence) > _LONGEST or not _FIRM.search(without_code(sentence)):
            continue
        case = Case("", SignalKind.REPEATED_INSTRUCTION, "", (), rule=sentence)
        for found in candidates(case)[:1]:
            is_plain = not (found.guessed or found.sign_off) and says_just_that(remarks_of(case), found)
            if is_plain and found.guard.kind != "reminder":
                yield sentence, found.guard


def _is_prescribed(guard: Guard, lines: Sequence[FileLine]) -> bool:
    if guard.kind not in ("command", "replacement"):
        return False
    examples = [line.text for line in lines if line.is_shell]
    examples += [span for line in lines if not _FIRM.search(line.prose) for span in CODE_SPAN.findall(line.text)]
    commands = (command for text in examples if " " in text for command in commands_of(text))
    return any(does_any(command, guard.commands) for command in commands)


def _has_a_subproject(subject: Subject, guard: Guard) -> bool:
    """A folder with the lock file of a banned package manager is a project that the rule may not mean."""
    locks = {_LOCK_FILES.get(name) for pattern in guard.commands for name in pattern.split()[0].split("|")}
    names = [name for name in locks if name]
    return bool(names and subject.repo and subject.disk.folders_holding(Path(subject.repo), names))


def _tally(subject: Subject, line: FileLine, sentence: str, guard: Guard) -> ChanceCount:
    rule = f"“{short(sentence, 100).rstrip('.')}”"
    breach, kept = f"the agent broke {rule} in {{}} chances", f"the agent kept {rule} in all {{}} chances"
    tally = ChanceCount(line, subject.written(line), breach, kept, guard)
    replay, near = Replay(guard), _near_misses(guard, sentence)
    for session in subject.sessions_given(line):
        replay.restart()
        failed = {turn.ref for turn in session if turn.kind is TurnKind.FAILURE}
        for call, said in calls_that_ran(session):
            speaks = replay.speaks_on(call)
            offence = replay.edited(call) if speaks and call.action.is_edit else replay.offence
            if replay.takes_notes:
                replay.note(call)
            if session[0].time < tally.since:
                continue
            if not speaks and _is_chance(call, guard, near):
                tally.chances.append(call)
            elif speaks and call.ref not in failed and _is_certain(guard, offence) and not _is_asked(offence, said):
                tally.chances.append(call)
                tally.breaches[call] = code(offence, 100)
            elif speaks:
                tally.is_doubtful = True
    return tally


def _near_misses(guard: Guard, sentence: str) -> list[str]:
    """The commands at which the agent could have broken the rule: any `git push`, for a ban on forcing one."""
    bare = [" ".join(word for word in pattern.split() if word[0] != "-") for pattern in guard.commands]
    banned = {name for pattern in bare for name in pattern.split()[0].split("|")}
    named = set(re.findall(r"[\w-]+", sentence.lower()))
    wanted = [rival for family in RIVALS if banned & set(family) for rival in family if rival in named - banned]
    return bare + [" ".join([rival, *pattern.split()[1:]]) for rival in wanted for pattern in bare]


def _is_chance(call: Turn, guard: Guard, near: Sequence[str]) -> bool:
    if call.action.is_edit:
        return guard.edits
    hints = {name for pattern in near for name in pattern.split()[0].split("|")}
    return any(is_any(command, near) for hint in hints for command in own_commands(call, hint))


def _is_certain(guard: Guard, offence: str) -> bool:
    """A transcript's note of the branch lags, so only a push that names the branch proves anything."""
    words = set(re.split(r"[ :]", offence))
    return guard.kind != "branch" or ("push" in words and not words.isdisjoint(guard.branches))


def _is_asked(offence: str, said: str) -> bool:
    """Whether the user's last message names what was done, in any sense: that is enough for doubt."""
    words = [word for word in re.findall(r"[a-z][\w.-]{2,}", offence.lower().replace("/", " ")) if word != "git"]
    return any(re.search(rf"(?<![a-z]){re.escape(word)}", said) for word in words[:4])
