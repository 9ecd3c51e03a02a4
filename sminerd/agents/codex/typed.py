"""Tells what a person typed from what Codex and its apps add to a message, or send in their name."""

import re

# The editor extension and the desktop app put open files, selections and review findings before this heading.
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\[(?:Image #\d+|Pasted Content \d+ chars)\]")
_IN_TAGS = re.compile(r"<([a-z][\w-]*)(?: [^<>]{0,500})?>.*</\1>", re.DOTALL)
_CWD = re.compile(r"<cwd>([^<]+)</cwd>|^Current working directory: (.+)", re.MULTILINE)
_COMMANDS = {
    "init": re.compile(r"Generate a file named AGENTS\.md that serves as a contributor guide"),
    "plan": re.compile(r"Implement the plan\.\Z|PLEASE IMPLEMENT THIS PLAN:"),
    "review": re.compile(r"Review the (?:current )?code changes (?:\(staged|against the base|introduced by commit)"),
}


def command_behind(message: str) -> str:
    """The command or button for which Codex sends this text; empty if none does."""
    return next((name for name, opening in _COMMANDS.items() if opening.match(message.strip())), "")


def persons_words(message: str) -> str:
    """A message that is one tagged block, such as `<environment_context>`, holds none."""
    words = _PLACEHOLDER.sub("", _REQUEST.split(message)[-1]).strip()
    return "" if _IN_TAGS.fullmatch(words) else words


def cwd_in(message: str) -> str:
    """The oldest rollouts name their folder only in a message for the model."""
    found = _CWD.search(message) if message.startswith("<environment_context>") else None
    return (found[1] or found[2]).strip() if found else ""
