"""What is kept of a tool's call and its result: a target, and an error's first line. Never its output."""

import re
from zlib import crc32

from sminerd.agents.claude_code.lines import ToolInput
from sminerd.model.actions import ActionKind

_EXIT_CODE = re.compile(r"Exit code:? (-?\d{1,10})\s*")
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NEVER_RAN = re.compile(
    r"(?:<tool_use_error>)?(?:Cancelled|Sibling tool call|Blocked:|InputValidationError|Permission (?:to|for)"
    r"|Claude requested permissions)|[^\n]{0,500}(?:(?:requires?|needs) approval|was blocked|temporarily unavailable"
    r"|denied by your permission)"
)
_EXIT_CODES_SINCE = [2, 0, 37]
_SENTENCES = re.compile(r"<tool_use_error>|[A-Z][a-z]*(?: \S+){7,}\.(?:\n|\Z)")
_SOUNDS_LIKE_ERROR = re.compile(
    r"(?i)error|fail|fatal|panic|exception|not found|no such|cannot|can't|denied|unknown|invalid|missing|undefined"
)
_WARNING = re.compile(r"(?i)\W*(?:\w+ )?warn(?:ing)?\b")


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


def error_line(output: str) -> str:
    """The first line of the error itself: banners and progress often come before it."""
    lines = [line for raw in _ESCAPE.sub("", output).splitlines() if (line := raw.strip())]
    if lines and lines[0].startswith("Traceback"):
        return lines[-1]
    lines = [line for line in lines if not _WARNING.match(line)] or lines
    return next((line for line in lines if _SOUNDS_LIKE_ERROR.search(line)), lines[0] if lines else "")
