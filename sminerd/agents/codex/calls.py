"""Reads Codex's tool calls and their outcomes.

A call can be written twice: as the model made it, with its output, and as an "item" once it has run. In code mode
the model's call is a script, and only the items say what ran.
"""

import re
import shlex
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote
from zlib import crc32

from sminerd.agents import patches
from sminerd.agents.codex.progress import RolloutProgress
from sminerd.agents.codex.script import calls_in
from sminerd.agents.records import Record, at, decoded, first_text, joined_text, list_at, record_at, text_at
from sminerd.agents.session_state import latest, put_latest
from sminerd.agents.session_writer import SessionWriter
from sminerd.model.actions import ActionKind
from sminerd.model.turns import SHELL_ESCAPE, Fault, Manner

_TOOLS = {
    ActionKind.SHELL: "exec_command shell_command shell local_shell container.exec",
    ActionKind.EDIT: "apply_patch",
    ActionKind.READ: "update_plan view_image read_file list_dir grep_files tool_search list_mcp_resources "
    "list_mcp_resource_templates read_mcp_resource wait_agent",
    ActionKind.FETCH: "web_search",
    ActionKind.ASK: "request_user_input",
}
KINDS = {tool: kind for kind, tools in _TOOLS.items() for tool in tools.split()}

_SCRIPT = "exec"
_POLLS = ("write_stdin", "wait")  # they only wait for an earlier call
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d{1,20})", re.MULTILINE)
_BLOCKED = re.compile(r"(?:Command|Tool call) blocked by PreToolUse hook: (.*?)(?:\. (?:Command|Tool): |\Z)", re.DOTALL)
_ABORTED = re.compile(r"(?:Wall time: .*\n)?aborted(?: by user|\Z)")
_REFUSED = re.compile(r".{0,300}rejected by user")
_DENIED = re.compile(r".{0,500}(?:\brejected\b|approval policy is|blocked by policy)|unsupported call")
_FAILED = re.compile(r"(?:apply_patch verification|\w+) failed|execution error|failed in sandbox")
_BAD_INPUT = "failed to parse function arguments"
_KILLED = -1  # the exit code of a command that Codex itself ended
_TIMED_OUT = 124


class Calls:
    def __init__(self, out: SessionWriter, progress: RolloutProgress, line_at: Callable[[int], bytes]) -> None:
        self._out = out
        self._progress = progress
        self._line_at = line_at

    def made(self, payload: Record) -> None:
        """The model calls a tool."""
        call = first_text(payload, "call_id", "id")
        tool = text_at(payload, "name") or text_at(payload, "type").removesuffix("_call")
        arguments = record_at(decoded(text_at(payload, "arguments"))) or record_at(payload, "action")
        if tool == _SCRIPT:
            put_latest(self._progress.scripts, call, self._out.offset)
            self._progress.finished, self._out.state.calling = [], True
        elif tool in _POLLS:
            if waited_for := self._progress.running.pop(str(at(arguments, "session_id")), ""):
                put_latest(self._progress.running, call, waited_for)
        elif tool == "apply_patch":
            self._runs(call, tool, text_at(payload, "input") or text_at(arguments, "input"))
        elif KINDS.get(tool) is ActionKind.SHELL:
            command = _command_line(arguments.get("cmd") or arguments.get("command"))
            self._runs(call, tool, command, text_at(arguments, "workdir"))
            if text_at(arguments, "sandbox_permissions") == "require_escalated":
                self._out.runs_as(call, Manner.UNSANDBOXED)
        else:
            questions = list_at(arguments, "questions")
            target = first_text(arguments, "path", "file_path", "pattern", "url", "query", "task_name", "title")
            target = target or text_at(next(iter(questions), None), "question")
            options = (text_at(option, "label") for question in questions for option in list_at(question, "options"))
            call = call or f"{self._progress.turn} {self._out.timestamp}"
            self._out.called(call, tool, [target], whole=str(arguments), options=options)

    def _runs(self, call: str, tool: str, text: str, cwd: str = "") -> None:
        """A command or a patch. Older models hand a patch to the shell."""
        files = patches.files_in(text) if tool == "apply_patch" or text.startswith("apply_patch") else []
        is_patch = tool == "apply_patch" or bool(files)
        self._out.called(call, "apply_patch" if is_patch else tool, files if is_patch else [text], whole=text, cwd=cwd)

    def returned(self, payload: Record) -> None:
        """What the model is told of a call."""
        call, output = text_at(payload, "call_id"), joined_text(payload.get("output"))
        if call in self._progress.scripts:
            self._script_ended(call, self._progress.scripts.pop(call), output)
        elif self._out.tool_of(call) == "request_user_input":
            answers = record_at(decoded(output), "answers").values()
            texts = (text_at(answer) for one in answers for answer in list_at(one, "answers"))
            self._out.answered(call, (one.removeprefix("user_note: ") for one in texts if one != "None of the above"))
        else:
            self._outcome(self._progress.running.pop(call, call), output)

    def _outcome(self, call: str, output: str) -> None:
        out = self._out
        if not out.is_open(call):
            return
        heading, _, rest = output.partition("\nOutput:\n")
        if output.startswith('{"output"'):
            result = decoded(output)
            self._exited(call, at(result, "metadata", "exit_code"), text_at(result, "output"))
        elif block := _BLOCKED.match(output):
            out.blocked(call, block[1])
        elif code := _EXIT_CODE.search(heading[:500]):
            self._exited(call, int(code[1]), rest)
        elif process := _STILL_RUNNING.search(heading[:500]):
            put_latest(self._progress.running, process[1], call)
        elif _REFUSED.match(output):
            out.refused(call)
        elif output.startswith(_BAD_INPUT):
            out.denied(call, output, Fault.BAD_INPUT)
        elif out.tool_of(call) not in KINDS or _ABORTED.match(output):  # any other tool's output may say anything
            out.ended(call)
        elif _DENIED.match(output):
            out.denied(call)
        elif _FAILED.match(output):
            out.failed(call, output)
        else:
            out.ended(call)

    def _exited(self, call: str, code: Any, output: str) -> None:
        if not isinstance(code, int) or code in (0, _KILLED):
            self._out.ended(call)
        else:
            self._out.failed(call, output, str(code), Fault.TIMED_OUT if code == _TIMED_OUT else "")

    def _script_ended(self, script: str, offset: int, output: str) -> None:
        """A script that hasn't got to its end is at the first of its calls that has left no item."""
        error = output.partition("Script error:\n")[2] if output.startswith("Script failed") else ""
        is_running = output.startswith("Script running")
        if not (error or is_running or _ABORTED.match(output)):
            return
        for tool, text in calls_in(text_at(decoded(self._line_at(offset)), "payload", "input")):
            targets = patches.files_in(text) if tool == "apply_patch" else [text]
            if not any(_checksum(tool, target) in self._progress.finished for target in targets):
                self._runs(script, tool, text)
                if is_running:
                    put_latest(self._progress.early, _checksum(tool, text), script)
                    return
                break
        else:
            if _BLOCKED.match(error):  # the script put its command together, but the hook's reason still counts
                self._out.called(script, _SCRIPT, [], whole=script)
        if error and not any(known.match(error) for known in (_BLOCKED, _REFUSED, _FAILED)):
            self._out.denied(script)  # the script itself is at fault
        self._outcome(script, error or output)

    def command_ended(self, call: str, item: Record, *, may_be_new: bool) -> None:
        """With `may_be_new`, no call by the model need have come before."""
        if text_at(item, "source") == "user_shell":
            self._out.ran_command(call, SHELL_ESCAPE)
            return
        command = _command_line(item.get("command"))
        if self._out.is_open(early := self._progress.early.pop(_checksum("exec_command", command), "")):
            call = early
        if may_be_new and not self._out.is_open(call):
            self._note_finished("exec_command", command)
            self._runs(call, "exec_command", command, _folder(text_at(item, "cwd")))
        if text_at(item, "status") == "declined":
            self._out.refused(call)
        else:
            self._exited(call, item.get("exit_code"), first_text(item, "aggregated_output", "stderr"))

    def patch_ended(self, call: str, item: Record, *, may_be_new: bool) -> None:
        if may_be_new and not self._out.is_open(call):
            files = [text_at(path) for path in record_at(item, "changes")]
            for file in files:
                self._note_finished("apply_patch", file)
            self._out.called(call, "apply_patch", files, whole=str(item.get("changes")))
        if (status := text_at(item, "status")) == "declined":
            self._out.refused(call)
        elif status == "failed":
            self._out.failed(call, text_at(item, "stderr"))
        else:
            self._out.ended(call)

    def other_ended(self, call: str, tool: str, item: Record) -> None:
        """An MCP tool or a search, which in code mode leaves only its item."""
        if self._progress.scripts and not self._out.is_open(call):
            self._out.called(call, tool, [text_at(item, "query")], whole=str(item.get("arguments")))
        if text_at(item, "status") == "failed":
            self._out.failed(call, text_at(item, "error", "message") or joined_text(at(item, "result", "content")))

    def _note_finished(self, tool: str, target: str) -> None:
        self._progress.finished = latest(self._progress.finished, _checksum(tool, target))


def _checksum(tool: str, target: str) -> int:
    """A script may spell a file's path otherwise than its item does, so only the name counts."""
    return crc32((target.rpartition("/")[2] if tool == "apply_patch" else target).encode())


def _command_line(command: Any) -> str:
    """`["bash", "-lc", "npm test"]` is `npm test`."""
    words = [text_at(word) for word in list_at(command)]
    if len(words) > 2 and words[-2].lower() in ("-lc", "-c", "-command", "/c"):
        return words[-1]
    return shlex.join(words) if words else text_at(command)


def _folder(address: str) -> str:
    """`file:///home/ada/shop`, `file:///C:/shop`, or a plain path."""
    if not address.startswith("file://"):
        return address
    path = unquote(address.removeprefix("file://"))
    return path[1:].replace("/", "\\") if re.match("/[A-Za-z]:", path) else path
