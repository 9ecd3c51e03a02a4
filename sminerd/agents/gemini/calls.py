"""Reads one of Gemini CLI's tool calls, which is written again each time that it gets further."""

import re

from sminerd.agents.records import Record, first_text, list_at, record_at, text_at
from sminerd.agents.session_writer import SessionWriter
from sminerd.model.actions import ActionKind
from sminerd.model.turns import Fault, Manner

_TOOLS = {
    ActionKind.SHELL: "run_shell_command",
    ActionKind.EDIT: "replace",
    ActionKind.WRITE: "write_file",
    ActionKind.READ: "read_file read_many_files list_directory glob grep_search search_file_content write_todos "
    "get_internal_docs enter_plan_mode update_topic complete_task",
    ActionKind.FETCH: "web_fetch google_web_search",
    ActionKind.ASK: "ask_user exit_plan_mode",
}
KINDS = {tool: kind for kind, tools in _TOOLS.items() for tool in tools.split()}
FINAL = ("success", "error", "cancelled")

_TARGETS = ("command", "file_path", "absolute_path", "pattern", "dir_path", "path", "query", "name", "agent_name")
_BLOCKED = "Tool execution blocked:"
_DENIED = ("Tool execution denied", "Tool execution for")
# The client's own lines come last, after the command's output.
_EXIT_CODE = re.compile(r"\nExit Code: (-?\d{1,10})(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*\s*\Z")
_OUTPUT = re.compile(r"^(?:Output|Stdout): (?:\(empty\))?", re.MULTILINE)
_FAULTS = {
    Fault.NO_SUCH_PATH: re.compile(r"File not found|Path does not exist"),
    Fault.IS_A_FOLDER: re.compile(r"Path is a directory"),
    Fault.NO_SUCH_SKILL: re.compile(r'Skill "[^"]*" not found'),
    Fault.BAD_INPUT: re.compile(r"params(?:/\S+)? must "),
}


def made(call: str, entry: Record, out: SessionWriter) -> None:
    arguments = record_at(entry, "args")
    whole = str({name: value for name, value in arguments.items() if name not in ("description", "instruction")})
    tool = text_at(entry, "name")
    is_shell = KINDS.get(tool) is ActionKind.SHELL
    cwd = first_text(arguments, "dir_path", "directory") if is_shell else ""
    out.called(call, tool, [first_text(arguments, *_TARGETS)], whole=whole, cwd=cwd)
    if is_shell and arguments.get("is_background") is True:
        out.runs_as(call, Manner.BACKGROUND)


def ended(call: str, entry: Record, out: SessionWriter) -> None:
    """A command that fails has the status `success` too."""
    response = record_at(next(iter(list_at(entry, "result")), None), "functionResponse", "response")
    status, error = text_at(entry, "status"), text_at(response, "error")
    output = text_at(response, "output").rstrip().removesuffix("</untrusted_context>")
    code = _EXIT_CODE.search(output) if KINDS.get(text_at(entry, "name")) is ActionKind.SHELL else None
    if status == "cancelled":
        if "User denied execution" in error:
            out.refused(call)
    elif error.startswith(_BLOCKED):
        out.blocked(call, error.removeprefix(_BLOCKED))
    elif error.startswith(_DENIED):
        out.denied(call)
    elif status == "error":
        out.failed(call, error, fault=next((fault for fault, words in _FAULTS.items() if words.match(error)), ""))
    elif code and int(code[1]):
        out.failed(call, _OUTPUT.split(output[: code.start()], maxsplit=1)[-1], code[1])
    out.ended(call)
