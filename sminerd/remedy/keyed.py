"""Rules for findings without words: hook blocks, failure loops, fix-ups and silent interrupts.

Such a rule is ready only if the history shows another way to start the same command, which worked. The rest are drafts,
whose text is a fallback for someone who accepts one without wording it.
"""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PureWindowsPath

from msgspec.structs import replace

from sminerd.instructions.defuse import code, plain, short
from sminerd.language.grammar import is_directive, is_imperative
from sminerd.language.sentences import sentences
from sminerd.model.actions import Action, ActionKind
from sminerd.model.cases import Case, Evidence
from sminerd.model.signals import SignalKind
from sminerd.remedy.wording import Rule, finished, lower_first
from sminerd.shell import names

_ALARM = re.compile(
    r"^[^\w`'\"./-]*(?:(?:blocked|denied|error|warning|stop|rejected)(?: by [\w -]+)?\s*[:!—-]+\W*?(?=[\w`'\".]))?",
    re.I,
)
_NO_REASON = re.compile(r"(?:no stderr output|hook \S+ denied this tool|blocked by hook)?\W*", re.I)
_MISSING = re.compile(r"command not found: (\S+)|(\S+): (?:command )?not found|'(\S+)' is not recognized")
_FAILED = re.compile(r"(`[^`]{2,50}`|[^.:]{2,50}?) (?:failed|(?:is|are) failing)\b")
_OFF_LIMITS = re.compile(r"\b(?:protected|generated|read-only|not allowed|forbidden|banned|prohibited)\b", re.I)
_OWN_MACHINE = re.compile(r"(?<![\w.])(?:~/|/(?:Users|home|tmp|private|var)/|[A-Z]:\\)")
_BLOCKS_OF_A_LOOP = 3  # in a session, on average; a Stop hook that speaks this often is there to keep the agent going


def keyed_rule(case: Case) -> Rule:
    match case.kind:
        case SignalKind.HOOK_BLOCK:
            return _hook_block(case)
        case SignalKind.FAILURE_LOOP:
            return _failure_loop(case)
        case SignalKind.MANUAL_FIXUP:
            return _fix_up(case)
        case _:
            return _silent_interrupt(case)


def _hook_block(case: Case) -> Rule:
    """Never ready: the rule is enforced already, and a hook's message leaves out when it applies."""
    event = case.key.split(" ")[0].partition(":")[0]
    if event == "UserPromptSubmit":
        return Rule("", note="This hook blocks your prompts, not the agent's actions, so no instruction would help.")
    if event.endswith("Stop") and len(case.evidence) >= _BLOCKS_OF_A_LOOP * _sessions(case.evidence):
        return Rule("", note="This hook keeps the agent going by design, so no instruction would help.")
    reason = _commonest(evidence.excerpt for evidence in case.evidence)
    told = _reason(reason)
    note = "A hook enforces this already. A line would only save the agent the detour."
    rule = Rule(told, "before you finish" if event.endswith("Stop") else "", short(reason), note, ready=False)
    if failing := _FAILED.match(told):
        subject = failing[1][1:]  # a line may have its first letter in either case
        return replace(rule, text=f"Keep {lower_first(failing[1])} passing: a hook checks it", subject=subject)
    if any(map(is_directive, sentences(told))):
        return rule
    call = _call([evidence.action for evidence in case.evidence]) if event == "PreToolUse" else ""
    subject = call.split("`")[1] if call else ""
    # Otherwise the hook may object to what the calls contain, and not to the calls themselves.
    if call and (not told or subject.lstrip("*") in told or _OFF_LIMITS.search(told)):
        why = f' ("{told}")' if told else ""
        return replace(rule, text=f"Don't {call}: a hook blocks it{why}", subject=subject)
    if told:
        return replace(rule, text=f'Do not set off the hook that says "{told}"', gist=told)
    return Rule("", note="The hook gives no reason, and the calls that it blocked have nothing in common.")


def _reason(message: str) -> str:
    """A hook's first sentence, with the first that says what to do instead."""
    parts = [part for sentence in sentences(message) if (part := plain(_ALARM.sub("", sentence)))]
    if not parts or _NO_REASON.fullmatch(parts[0]):
        return ""
    advice = next((part for part in parts[1:4] if is_imperative(part)), "")
    text = f"{finished(parts[0])} {advice}" if advice else parts[0]
    if text.split()[0].isalpha() and is_imperative(text):
        text = text[0].upper() + text[1:]
    return short(text, 200).rstrip(".:")


def _failure_loop(case: Case) -> Rule:
    error = _commonest(evidence.excerpt for evidence in case.evidence)
    mended: dict[tuple[str, str], list[Evidence]] = {}
    for one in reversed(case.evidence):
        failing, worked = _trimmed(one.action.command), _trimmed(one.next_action.command)
        if worked and worked != failing:
            mended.setdefault((failing, worked), []).append(one)
    if mended:
        failing, worked = max(mended, key=lambda pair: _sessions(mended[pair]))
        text = f"Run {code(worked, 200)} instead of {code(failing)}, which keeps failing"
        is_whole = worked in text and failing in text and not _OWN_MACHINE.search(text)
        ready = is_whole and _does_the_same(failing, worked) and _sessions(mended[failing, worked]) > 1
        return Rule(text, quote=short(error), subject=code(worked, 200).strip("`"), gist=worked, ready=ready)
    note = "No other command was seen to work."
    if missing := _MISSING.search(error):
        program = next(filter(None, missing.groups()))
        return Rule(f"Don't run {code(program)}: it isn't installed", "", short(error), note, program, ready=False)
    return Rule(f"Don't retry {code(case.key)} unchanged", "", short(error), note, code(case.key), ready=False)


def _does_the_same(failing: str, worked: str) -> bool:
    """Whether only the way to start it differs: `uv run pytest` for `pytest`, or `python3 a.py` for `python a.py`.

    Another argument, a variable or `sudo` may only have got round a check: `--no-verify`, `--force`, `HUSKY=0`.
    """
    program, *arguments = failing.split() or [""]
    words = worked.split()
    start = words[: len(words) - len(arguments)]
    is_forced = any(word == "sudo" or "=" in word for word in start)
    return words[len(start) :] == arguments and program not in start[:-1] and not is_forced


def _fix_up(case: Case) -> Rule:
    files = f"{code(case.key)} files" if "*" in case.key else code(case.key)
    note = "sminer doesn't keep what you changed, so only you can name the convention."
    return Rule(f"Keep the changes made by hand to {files}", note=note, subject=code(case.key), ready=False)


def _silent_interrupt(case: Case) -> Rule:
    stopped, rest = case.evidence[-1].action, case.key.partition(" ")[2]
    call = _call([evidence.action for evidence in case.evidence])
    if stopped.is_shell and rest:
        call = f"run {code(rest)}"
    if not call or stopped.kind is ActionKind.READ:
        return Rule("", note="You gave no reason for stopping the agent, and the calls suggest none.")
    # Only a guard's backtest can tell whether the same call passed many other times.
    note = "You stopped this without a word."
    return Rule(f"Ask before you {call}", note=note, subject=call.split("`")[1], ready=False)


def _call(actions: list[Action]) -> str:
    """What most of the calls have in common, as in "run `git push`"; empty if nothing."""
    for describe in (_exactly, _broadly):
        described = Counter(map(describe, actions)).most_common(1)
        if described and described[0][0] and described[0][1] > len(actions) / 2:
            return described[0][0]
    return ""


def _exactly(action: Action) -> str:
    target = action.target
    if action.is_shell:
        return f"run {code(target)}" if 0 < len(target) <= 60 else ""
    return f"edit {code(_file_name(target))}" if action.edited else ""


def _broadly(action: Action) -> str:
    target = action.target
    if action.is_shell:
        return f"run {code(head)}" if (head := names.head(target)) else ""
    if action.is_edit:
        return f"edit {code('*' + suffix)} files" if (suffix := PureWindowsPath(target).suffix) else ""
    return f"use the {code(action.tool)} tool" if action.tool else ""


def _trimmed(line: str) -> str:
    """A command line without the plumbing that only trims its output."""
    return re.sub(r"(?:\s+2>&1)?(?:\s*\|\s*(?:head|tail)\b[^|&;]*)?$", "", line)


def _sessions(evidence: Iterable[Evidence]) -> int:
    return len({one.scene.session for one in evidence})


def _file_name(path: str) -> str:
    return PureWindowsPath(path).name  # it splits on both kinds of slash


def _commonest(texts: Iterable[str]) -> str:
    """Of equally common texts, the latest."""
    counts = Counter(reversed([text for text in texts if text]))
    return counts.most_common(1)[0][0] if counts else ""
