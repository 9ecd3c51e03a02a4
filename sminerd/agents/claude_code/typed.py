"""Tells what a person typed from all else that Claude Code writes as the user."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from sminerd.language.tokens import may_be_unspaced
from sminerd.model.own_runs import is_own_run
from sminerd.model.turns import SHELL_ESCAPE

_MACHINE_OPENING = re.compile(
    r"<(?:command-(?:name|message|args)|local-command-|bash-(?:input|stdout|stderr|notification)|task-notification"
    r"|ci-monitor-event|create-pr-command|user-prompt-submit-hook|user-memory-input|scheduled-task"
    r"|channel source=)"
    r'|\{"task_id":'
    r"|Implement the following plan:|Operation stopped by hook:|\w+ hook feedback:|Unknown (?:skill|slash command):"
    r"|Caveat: The messages below were generated|This session is being continued from a previous conversation"
    r"|(?:Tool loaded\.|Warmup|Continue from where you left off\.)\Z"
)
# Another agent's message, which the client may put between a banner and a footer of its own.
_FROM_AN_AGENT = re.compile(r"^<(?:teammate|agent|peer|cross-session)-(?:message|notification)\b", re.MULTILINE)
# A program hands the agent its data in tags of its own making, whose names HTML doesn't have.
_DATA_IN_TAGS = re.compile(r"^</?[a-z]+_\w+(?: [^<>\n]{0,200})?>", re.MULTILINE)
_WRAPPED = (
    "system-reminder",
    "system_instruction",
    "system-instruction",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
)
_WRAPPER = re.compile(rf"<({'|'.join(_WRAPPED)})\b[^<>]{{0,500}}>")
_PASTE = re.compile(r"<(pasted_content)\b[^<>]{0,500}>")
_PASTE_TAG = re.compile(r"</?pasted_content\b[^<>]{0,500}>")
_PLACEHOLDER = re.compile(r"\[(?:Image(?: #\d+|: [^\]\n]{0,400})|Pasted text #\d+[^\]\n]{0,30})\]")
_TAGGED_COMMAND = re.compile(r"<command-name>/?([^<\s]{1,100})</command-name>")
_TAGGED_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
_BARE_COMMAND = re.compile(r"/([A-Za-z][\w:-]{0,100})(?:\s|\Z)")  # `/Users/…` and `/app.py` are paths
_MARKERS = ("[Request interrupted by user]", "[Request interrupted by user for tool use]")
_REJECTIONS = ("The user doesn't want to proceed with this tool use.", "The user doesn't want to take this action")
# Each app that asks for permission words the refusal itself: "User denied tool use", "Rejected by the user".
_REFUSED = "(?:denied|rejected|declined|refused|interrupted)"
_REFUSED_IN_AN_APP = re.compile(
    rf"(?:the )?user (?:has )?{_REFUSED}\b|(?:\w+ ){{0,5}}{_REFUSED} by (?:the )?user(?:[.:,]|\Z)", re.IGNORECASE
)
_FEEDBACK = re.compile(r"the user said:|reason for the rejection:")
_ANSWER = re.compile(r'"="(.{1,5000}?)"(?=, "|\.|\s|\Z)', re.DOTALL)
# The client's own commands do no work, so nothing that follows is theirs. Their arguments are settings.
_BUILT_IN = frozenset(
    """add-dir agents clear color compact config context copy cost doctor effort exit export fast help hooks ide login
    logout mcp memory model permissions plan plugin release-notes reload-plugins rename resume rewind status theme
    usage voice !""".split()  # noqa: SIM905
)


class SlashCommand(NamedTuple):
    name: str
    arguments: str = ""
    is_certain: bool = True  # if not, it may be a sentence that opens with a folder: "/tmp is off limits"

    @property
    def is_built_in(self) -> bool:
        return self.name in _BUILT_IN

    @property
    def words(self) -> str:
        """The arguments, if they say something. A path, a number or a flag doesn't."""
        if self.is_built_in and self.name != "plan":
            return ""
        words = persons_words(unwrapped(self.arguments))
        return words if _is_prose(words) else ""


def _is_prose(text: str) -> bool:
    spelled = sum(word.rstrip(".,:;!?").replace("'", "").isalpha() for word in text.split())
    return spelled > 1 or may_be_unspaced(text)


def unwrapped(text: str) -> str:
    """The text without what the client or the editor put around it, and without a paste that it comments on."""
    if "<" not in text:
        return text.strip()
    text = _without(_WRAPPER, text)
    # A paste that is the whole message was dictated, or written somewhere else.
    return _without(_PASTE, text) or _PASTE_TAG.sub("", text).strip()


def _without(tag: re.Pattern[str], text: str) -> str:
    kept, start = [], 0
    while opening := tag.search(text, start):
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
    if _MACHINE_OPENING.match(text) or _FROM_AN_AGENT.search(text) or is_interrupt_marker(text):
        return ""
    if (command := slash_command(text)) and command.is_certain:
        return ""
    return _PLACEHOLDER.sub("", text).strip()


def is_from_a_host(text: str) -> bool:
    """An app that runs the client puts its own instructions before the person's first message."""
    return text.lstrip().startswith(("<system_instruction", "<system-instruction"))


def holds_data_in_tags(text: str) -> bool:
    return _DATA_IN_TAGS.search(text) is not None


def slash_command(text: str) -> SlashCommand | None:
    """The command that an unwrapped text runs, if it does."""
    if text.startswith("<bash-input>"):
        return SlashCommand(SHELL_ESCAPE)
    if text.startswith("<command-") and (name := _TAGGED_COMMAND.search(text)):
        arguments = _TAGGED_ARGUMENTS.search(text)
        return SlashCommand(name[1], arguments[1].strip() if arguments else "")
    if name := _BARE_COMMAND.match(text):
        rest = text[name.end() :].strip()
        is_known = ":" in name[1] or name[1] in _BUILT_IN or is_own_run(name[1])
        return SlashCommand(name[1], rest, is_certain=is_known or not _is_prose(rest))
    return None


def is_interrupt_marker(text: str) -> bool:
    return text in _MARKERS


def is_rejection(error: str) -> bool:
    return error.startswith(_REJECTIONS)


def is_refusal_in_an_app(error: str) -> bool:
    return _REFUSED_IN_AN_APP.match(error) is not None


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
