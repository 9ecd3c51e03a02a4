"""What is kept of a tool's call and its result: a target, and what kind of error it met. Never its output."""

import re
from zlib import crc32

from sminerd.agents.claude_code.lines import ToolInput
from sminerd.model.actions import ActionKind
from sminerd.model.turns import Fault, Manner

_EXIT_CODE = re.compile(r"Exit code:? (-?\d{1,10})\s*")
_NEVER_RAN = re.compile(
    r"(?:<tool_use_error>)?(?:Cancelled|Sibling tool call|Blocked:|InputValidationError|Permission (?:to|for)"
    r"|Claude requested permissions)|[^\n]{0,500}(?:(?:requires?|needs) approval|was blocked|temporarily unavailable"
    r"|denied by your permission)"
)
_EXIT_CODES_SINCE = [2, 0, 37]
_SENTENCES = re.compile(r"<tool_use_error>|[A-Z][a-z]*(?: \S+){7,}\.(?:\n|\Z)")
_FAULTS = {
    Fault.NO_SUCH_PATH: re.compile(r"(?:File|Path|Directory) does not exist"),
    Fault.IS_A_FOLDER: re.compile(r"EISDIR"),
    Fault.NO_SUCH_SKILL: re.compile(r"Unknown (?:skill|slash command)"),
    Fault.BAD_INPUT: re.compile(r"InputValidationError|MCP error -32602"),
    Fault.LONG_WAIT: re.compile(r"Blocked: (?:standalone )?(?:sleep|Start-Sleep)"),
    Fault.FORBIDDEN: re.compile(r"(?s)Permission to use \w+ with command .* has been denied\.?$"),
    Fault.TIMED_OUT: re.compile(r"Command timed out after"),
}


_TOOLS = {
    ActionKind.SHELL: "Bash PowerShell",
    ActionKind.EDIT: "Edit MultiEdit NotebookEdit",
    ActionKind.WRITE: "Write",
    ActionKind.READ: "Read Glob Grep LS ToolSearch EnterPlanMode "
    "TodoRead TodoWrite TaskCreate TaskGet TaskList TaskUpdate",
    ActionKind.FETCH: "WebFetch WebSearch",
    ActionKind.ASK: "AskUserQuestion ExitPlanMode",
}
KINDS = {tool: kind for kind, tools in _TOOLS.items() for tool in tools.split()}


def kind_of(tool: str) -> ActionKind:
    return KINDS.get(tool, ActionKind.OTHER)


def target_of(arguments: ToolInput) -> str:
    """The command, path or other thing that a call is about."""
    for value in (
        arguments.command,
        arguments.file_path,
        arguments.notebook_path,
        arguments.skill,
        arguments.pattern,
        arguments.path,
        arguments.url,
        arguments.query,
        arguments.title,
        arguments.description,
    ):
        if isinstance(value, str) and value:
            return value
    first = arguments.questions[0] if isinstance(arguments.questions, list) and arguments.questions else None
    return str(first.get("question", "")) if isinstance(first, dict) else ""


def checksum(tool: str, arguments: ToolInput) -> int:
    """Equal for two calls that do the same, down to the text that they write."""
    written = (arguments.content, arguments.new_string, arguments.new_source, arguments.edits)
    return crc32(b"\0".join([tool.encode(), target_of(arguments).encode(), *map(bytes, written)]))


def never_ran(error: str, tool: str, release: list[int]) -> bool:
    """Where a command that ran has an exit code, prose in its place is the client's refusal, whatever it says."""
    if _EXIT_CODE.match(error):
        return False
    expects_code = kind_of(tool) is ActionKind.SHELL and release >= _EXIT_CODES_SINCE
    return bool(_NEVER_RAN.match(error) or (expects_code and _SENTENCES.match(error)))


def split_exit_code(error: str) -> tuple[str, str]:
    """The exit code, which older versions don't give, and the output."""
    lead = _EXIT_CODE.match(error)
    return (lead[1], error[lead.end() :]) if lead else ("", error)


def unwrapped(error: str) -> str:
    return error.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")


def fault_in(error: str, *, is_refusal: bool) -> str:
    """The Fault that an error opens with; empty if it has none."""
    is_about_the_call = is_refusal and (error.startswith("Blocked:") or not _NEVER_RAN.match(error))
    other = Fault.REFUSED if is_about_the_call else ""
    return next((fault for fault, opening in _FAULTS.items() if opening.match(error)), other)


def manners_of(arguments: ToolInput) -> list[Manner]:
    asked = {Manner.BACKGROUND: arguments.run_in_background, Manner.UNSANDBOXED: arguments.unsandboxed}
    return [manner for manner, value in asked.items() if value is True and arguments.command]
