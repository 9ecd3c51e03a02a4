"""Rules for findings without words: hook blocks, failure loops, fix-ups and silent interrupts."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PureWindowsPath

from msgspec.structs import replace

from sminerd.instructions.defuse import code, plain, short
from sminerd.language.grammar import is_directive, is_imperative
from sminerd.language.sentences import sentences
from sminerd.model.actions import Action, ActionKind
from sminerd.model.cases import Case
from sminerd.model.signals import SignalKind
from sminerd.remedy.wording import Rule, finished, lower_first
from sminerd.shell import names

_ALARM = re.compile(
    r"^[^\w`'\"./-]*(?:(?:blocked|denied|error|warning|stop|rejected)(?: by [\w -]+)?\s*[:!—-]+\W*?(?=[\w`'\".]))?",
    re.I,
)
_NO_REASON = re.compile(r"(?:no stderr output|hook \S+ denied this tool|blocked by hook)?\W*", re.I)
_MISSING = re.compile(r"command not found: (\S+)|(\S+): (?:command )?not found|'(\S+)' is not recognized")
_FAILED = re.compile(r"([^.:]{2,50}?) (?:failed|(?:is|are) failing)\b")
_OFF_LIMITS = re.compile(r"\b(?:protected|generated|read-only|not allowed|forbidden|banned|prohibited)\b", re.I)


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
    """Tell Claude the rule that the hook enforces, so that it stops running into it."""
    event = case.key.split(" ")[0].partition(":")[0]
    if event == "UserPromptSubmit":
        return Rule("", note="This hook blocks your prompts, not Claude's actions, so no instruction would help.")
    reason = _commonest(evidence.excerpt for evidence in case.evidence)
    told = _reason(reason)
    call = _call([evidence.action for evidence in case.evidence]) if event == "PreToolUse" else ""
    condition = _hook_moment(event, case.evidence[-1].action)
    rule = Rule(told, condition, short(reason), "A hook enforces this already. The line saves Claude the detour.")
    if failing := _FAILED.match(told):
        return replace(rule, text=f"Keep {lower_first(failing[1])} passing: a hook checks it", subject=failing[1][1:])
    if any(map(is_directive, sentences(told))):
        return replace(rule, condition="") if event == "PreToolUse" else rule
    subject = call.split("`")[1] if call else ""
    # Else the hook may object to what the calls contain, and not to the calls themselves.
    if call and (not told or subject.lstrip("*") in told or _OFF_LIMITS.search(told)):
        why = f' ("{told}")' if told else ""
        return replace(rule, text=f"Don't {call}: a hook blocks it{why}", condition="", subject=subject)
    if told:
        return replace(rule, text=f'Avoid what a hook keeps objecting to: "{told}"', gist=told)
    return Rule("", note="The hook gives no reason, and the calls that it blocked have nothing in common.")


def _hook_moment(event: str, blocked: Action) -> str:
    if event.endswith("Stop"):
        return "before you finish"
    doing = "run a command" if blocked.is_shell else "edit a file" if blocked.is_edit else ""
    return f"when you {doing}" if doing else ""


def _reason(message: str) -> str:
    """A hook's first sentence, with the first that says what to do instead."""
    parts = [part for sentence in sentences(message) if (part := plain(_ALARM.sub("", sentence)))]
    if not parts or _NO_REASON.fullmatch(parts[0]):
        return ""
    advice = next((part for part in parts[1:4] if is_imperative(part)), "")
    text = f"{finished(parts[0])} {advice}" if advice else parts[0]
    return short(text[0].upper() + text[1:] if text.split()[0].isalpha() and is_imperative(text) else text, 200).rstrip(
        ".:"
    )


def _failure_loop(case: Case) -> Rule:
    failing = _trimmed(_commonest(evidence.action.command for evidence in case.evidence)) or case.key
    error = _commonest(evidence.excerpt for evidence in case.evidence)
    tries = ((_trimmed(one.action.command), _trimmed(one.next_action.command)) for one in case.evidence)
    worked = _commonest(second for first, second in tries if second != first)
    if worked and worked != failing:
        text = f"Run {code(worked, 200)} instead of {code(failing)}, which keeps failing"
        return Rule(text, quote=short(error), subject=code(worked, 200).strip("`"), gist=worked)
    if missing := _MISSING.search(error):
        program = next(filter(None, missing.groups()))
        return Rule(f"Don't run {code(program)}: it isn't installed", quote=short(error), subject=program)
    return Rule(
        "Read the error and remove its cause before running it again",
        f"when {code(case.key)} fails",
        short(error),
        "No invocation was seen to work. If you know one, name it with `accept --rule`.",
        code(case.key),
    )


def _fix_up(case: Case) -> Rule:
    files = Counter(_file_name(evidence.excerpt) for evidence in case.evidence)
    examples = " and ".join(code(name) for name, _ in files.most_common(2))
    text, condition = f"Follow the conventions of {examples}", f"when writing {code(case.key)} files"
    if "*" not in case.key:
        text = "Change only what the task needs, and match the style of what is there"
        condition = f"when you edit {code(case.key)}"
    note = "sminer doesn't keep what you changed. If you can name the convention, use `accept --rule`."
    return Rule(text, condition, note=note, subject=code(case.key))


def _silent_interrupt(case: Case) -> Rule:
    stopped, rest = case.evidence[-1].action, case.key.partition(" ")[2]
    call = _call([evidence.action for evidence in case.evidence])
    if stopped.is_shell and rest:
        call = f"run {code(rest)}"
    if not call or stopped.kind is ActionKind.READ:
        return Rule("", note="You gave no reason for stopping Claude, and the calls suggest none.")
    note = "You stopped this each time without a word."
    return Rule(f"Ask before you {call}", f"before you {call}", note=note, subject=call.split("`")[1])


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


def _file_name(path: str) -> str:
    return PureWindowsPath(path).name  # it splits on both kinds of slash


def _commonest(texts: Iterable[str]) -> str:
    """Of equally common texts, the latest."""
    counts = Counter(reversed([text for text in texts if text]))
    return counts.most_common(1)[0][0] if counts else ""
