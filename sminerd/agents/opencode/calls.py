"""Reads one of OpenCode's tool calls, which is stored together with its outcome."""

import re

from sminerd.agents import patches
from sminerd.agents.records import Record, at, first_text, joined_text, list_at, record_at, text_at
from sminerd.agents.session_writer import SessionWriter
from sminerd.model.actions import ActionKind
from sminerd.model.guards import GUARD_MARK
from sminerd.model.turns import Fault

_TOOLS = {
    ActionKind.SHELL: "bash shell",
    ActionKind.EDIT: "edit multiedit patch apply_patch",
    ActionKind.WRITE: "write",
    ActionKind.READ: "read glob grep list lsp todoread todowrite",
    ActionKind.FETCH: "webfetch websearch codesearch",
    ActionKind.ASK: "question plan_enter plan_exit",
}
KINDS = {tool: kind for kind, tools in _TOOLS.items() for tool in tools.split()}

_TARGETS = ("command", "filePath", "pattern", "path", "url", "query", "name", "description")
_REFUSED = re.compile(r"The user (?:rejected permission|declined|dismissed)(?:.*?following feedback: (.*))?", re.DOTALL)
_BY_A_GUARD = re.compile(rf"{GUARD_MARK.pattern}\s*\Z")
_DENIED = "The user has specified a rule"
_ABORTED = ("Tool execution aborted", "Tool execution interrupted")
_NOTES = re.compile(r"<(shell|bash)_metadata>.*", re.DOTALL)
_FAULTS = {
    Fault.NO_SUCH_PATH: re.compile(r"File not found|File \S+ not found|ENOENT"),
    Fault.IS_A_FOLDER: re.compile(r"Path is a directory|EISDIR"),
    Fault.NO_SUCH_SKILL: re.compile(r'Skill "[^"]*" not found'),
    Fault.BAD_INPUT: re.compile(r"The \S+ tool was called with invalid arguments|Invalid (?:tool )?input"),
}


def read(call: str, part: Record, out: SessionWriter) -> None:
    tool, state = first_text(part, "tool", "name"), record_at(part, "state")
    arguments = record_at(state, "input")
    questions = list_at(arguments, "questions")
    target = first_text(arguments, *_TARGETS) or text_at(next(iter(questions), None), "question")
    out.called(
        call,
        tool,
        patches.files_in(text_at(arguments, "patchText")) or [target],
        whole=str({name: value for name, value in arguments.items() if name != "description"}),
        cwd=text_at(arguments, "workdir"),
        options=(text_at(option, "label") for question in questions for option in list_at(question, "options")),
    )
    code = at(state, "metadata", "exit")
    if text_at(state, "status") == "error":
        _error(call, state, out)
    elif isinstance(code, int) and code and KINDS.get(tool) is ActionKind.SHELL:
        output = text_at(state, "output") or joined_text(state.get("content"))
        out.failed(call, _NOTES.sub("", output), str(code))
    elif tool == "question":
        answers = list_at(state, "metadata", "answers")
        out.answered(call, (text_at(answer) for picked in answers for answer in list_at(picked)))
    out.ended(call)


def _error(call: str, state: Record, out: SessionWriter) -> None:
    """Version 1 stores a plugin's block like any failure, so there only sminer's own guards can be told."""
    kind = text_at(state, "error", "type")
    error = (text_at(state, "error") or text_at(state, "error", "message")).removeprefix("Error: ")
    if refusal := _REFUSED.match(error):
        out.refused(call, refusal[1] or "")
    elif kind == "permission.rejected" or error.startswith(_DENIED):
        out.denied(call)
    elif kind == "unknown" or _BY_A_GUARD.search(error):
        out.blocked(call, error)
    elif kind != "aborted" and not error.startswith(_ABORTED):
        out.failed(call, error, fault=next((fault for fault, words in _FAULTS.items() if words.match(error)), ""))
