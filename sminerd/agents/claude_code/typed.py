"""Tells what a person typed from all else that Claude Code writes as the user."""

import re
from collections.abc import Iterable
from typing import Any

_MACHINE_OPENING = re.compile(
    r"<(?:command-(?:name|message|args)|local-command-|bash-(?:input|stdout|stderr|notification)|task-notification"
    r"|teammate-message|ci-monitor-event|create-pr-command|user-prompt-submit-hook|user-memory-input|scheduled-task"
    r"|agent-notification|channel source=)"
    r'|\{"task_id":'
    r"|Implement the following plan:|Operation stopped by hook:|\w+ hook feedback:|Unknown (?:skill|slash command):"
    r"|Caveat: The messages below were generated|This session is being continued from a previous conversation"
    r"|(?:Tool loaded\.|Warmup|Continue from where you left off\.)\Z"
)
_WRAPPED = (
    "system-reminder",
    "system_instruction",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "pasted_content",
)
_WRAPPER = re.compile(rf"<({'|'.join(_WRAPPED)})\b[^<>]{{0,500}}>")
_PLACEHOLDER = re.compile(r"\[(?:Image(?: #\d+|: [^\]\n]{0,400})|Pasted text #\d+[^\]\n]{0,30})\]")
_TAGGED_COMMAND = re.compile(r"<command-name>/?([^<\s]{1,100})</command-name>")
_BARE_COMMAND = re.compile(r"/([A-Za-z][\w:-]{0,100})(?:\s|\Z)")  # `/Users/…` and `/app.py` are paths
_MARKERS = ("[Request interrupted by user]", "[Request interrupted by user for tool use]")
_REJECTIONS = ("The user doesn't want to proceed with this tool use.", "The user doesn't want to take this action")
_FEEDBACK = re.compile(r"the user said:|reason for the rejection:")
_ANSWER = re.compile(r'"="(.{1,5000}?)"(?=, "|\.|\s|\Z)', re.DOTALL)
SHELL_ESCAPE = "!"  # stands as the command's name where the person ran a shell command themselves


def unwrapped(text: str) -> str:
    """The text without what the client or the editor put around it."""
    if "<" not in text:
        return text.strip()
    kept, start = [], 0
    while opening := _WRAPPER.search(text, start):
        kept.append(text[start : opening.start()])
        closing = text.find(f"</{opening[1]}", opening.end())
        if opening[0].endswith("/>"):
            start = opening.end()
        elif closing < 0:
            start = len(text)
        else:
            start = text.find(">", closing) + 1 or len(text)
    return "".join([*kept, text[start:]]).strip()


def persons_words(text: str) -> str:
    """What the person typed of an unwrapped text, which may be nothing."""
    if _MACHINE_OPENING.match(text) or _BARE_COMMAND.match(text) or is_interrupt_marker(text):
        return ""
    return _PLACEHOLDER.sub("", text).strip()


def command_name(text: str) -> str:
    """The slash command that an unwrapped text runs, if it does."""
    if text.startswith("<bash-input>"):
        return SHELL_ESCAPE
    match = _TAGGED_COMMAND.search(text) if text.startswith("<command-") else _BARE_COMMAND.match(text)
    return match[1] if match else ""


def is_interrupt_marker(text: str) -> bool:
    return text in _MARKERS


def is_rejection(error: str) -> bool:
    return error.startswith(_REJECTIONS)


def feedback_in(rejection: str) -> str:
    """The words that came with a rejection, if any."""
    if not (lead := _FEEDBACK.search(rejection)):
        return ""
    words = rejection[lead.end() :].partition("Note: The user's next message")[0].strip()
    return "" if words.startswith("The user wants to clarify these questions") else words


def answers_in(result: str) -> list[str]:
    """The answers in the text of an `AskUserQuestion` result: `"question"="answer", …`."""
    return _ANSWER.findall(result)


def free_answers(questions: Any, answers: Iterable[Any]) -> str:
    """The answers to Claude's questions that the person wrote, rather than picked."""
    labels = [
        option["label"]
        for question in (questions if isinstance(questions, list) else ())
        if isinstance(question, dict) and isinstance(options := question.get("options"), list)
        for option in options
        if isinstance(option, dict) and isinstance(option.get("label"), str)
    ]
    labels.sort(key=len, reverse=True)
    return "\n".join(own for answer in answers if isinstance(answer, str) and (own := _unpicked(answer, labels)))


def _unpicked(answer: str, labels: list[str]) -> str:
    """Several picks are joined by commas, and the person's own words come last."""
    for label in labels:
        if answer == label:
            return ""
        if answer.startswith(label + ", "):
            return _unpicked(answer[len(label) + 2 :], [other for other in labels if other != label])
    return answer.strip()
