"""The `claude` way: the user's own Claude Code, with its tools, hooks, memory and transcript turned off.

Anthropic's terms let people use their plan through the unmodified client, and don't let a product route requests
through it. So only a command that the user types starts the client, and sminer never reads its credentials.
"""

import json
import os
import re
import shutil
from collections.abc import Generator, Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from sminerctl.distill.programs import Exited, Invocation, answers_from, run_once
from sminerctl.distill.way import ForegroundWay, WayError
from sminerctl.render.clean import one_line
from sminerd.model.consent import WayName
from sminerd.model.settings import DistillSettings
from sminerd.model.tasks import Step, Task, TaskAnswer, Tasks
from sminerd.model.ways import rough_cost
from sminerd.paths import claude_dir

# Not `--bare`, which ignores a subscription's login.
_ISOLATED = (
    "--safe-mode",
    "--tools",
    "",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
)
# With its default retries the client sits out a rate limit for minutes, and says nothing.
_VARIABLES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "2"}
_SYSTEM = (
    r"Do the task that you are given, and answer with the StructuredOutput tool. In the task, \u0040 stands for @."
)
_MENTION = re.compile(r"(?<![A-Za-z0-9])@")  # `@notes.txt` would attach that file, even with no tools
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "Amazon Bedrock",
    "CLAUDE_CODE_USE_VERTEX": "Google Vertex AI",
    "CLAUDE_CODE_USE_FOUNDRY": "Microsoft Foundry",
}
_ANTHROPIC = "Anthropic"
_STATUS_SECONDS = 60
_LOG_IN = "Start `claude` and type /login, or choose another way with --with."


def installed() -> str | None:
    found = shutil.which("claude")
    return found and os.path.abspath(found)  # noqa: PTH100


def recipient() -> str:
    """Whom Claude Code sends to. The `env` of the user's settings overrides the shell's."""
    variables: dict[str, Any] = dict(os.environ)
    with suppress(OSError, ValueError, TypeError):
        variables |= _json_object((claude_dir() / "settings.json").read_text("utf-8-sig")).get("env", {})
    for switch, cloud in _CLOUDS.items():
        if str(variables.get(switch, "")).lower() in ("1", "true", "yes", "on"):
            return cloud
    url = str(variables.get("ANTHROPIC_BASE_URL", ""))
    with suppress(ValueError):
        url = urlsplit(url).netloc.rpartition("@")[2] or url  # without a password
    return _ANTHROPIC if url in ("", "api.anthropic.com") else url


class ClaudeWay(ForegroundWay):
    name = WayName.CLAUDE
    at_once = 3

    def __init__(self, settings: DistillSettings) -> None:
        self.recipient = recipient()
        self.model = settings.model or "sonnet"
        self._timeout = settings.timeout
        self._program = installed() or ""
        self._login: dict[str, Any] = {}

    def prepare(self) -> None:
        if not self._program:
            raise WayError(
                "There is no `claude` on your PATH.",
                "Install Claude Code, or use another way to a model: `--with api`, `--with local` or `--command CMD`.",
            )
        with TemporaryDirectory(prefix="sminer-") as empty:
            status = run_once(Invocation((self._program, "auth", "status"), "", empty), _STATUS_SECONDS)
        self._login = _json_object(status.stdout)
        if self._login.get("loggedIn") is False:
            raise WayError("Claude Code is not logged in.", _LOG_IN)

    def describe(self, waiting: Tasks) -> str:
        return f"{self.recipient} ({self.model}), through your own Claude Code. {self._payer(waiting)}"

    def _payer(self, waiting: Tasks) -> str:
        cost = f"roughly ${max(rough_cost(waiting.characters, self.model).dollars, 0.01):.2f} for those that wait now"
        if os.environ.get("ANTHROPIC_API_KEY"):
            return f"ANTHROPIC_API_KEY is set, so that key is billed and not your plan: {cost}"
        if self._login.get("apiKeySource"):
            return f"The API key that it uses is billed: {cost}"
        if self.recipient != _ANTHROPIC or os.environ.get("ANTHROPIC_AUTH_TOKEN"):
            return f"The account that it is set up with is billed: {cost}"
        return "They count toward the limits of the plan that it is logged in with"

    def ask(self, tasks: Sequence[Task]) -> Generator[TaskAnswer, None, None]:
        with TemporaryDirectory(prefix="sminer-") as empty:
            yield from answers_from({task.id: self._invocation(task, empty) for task in tasks}, _read, self._timeout)

    def _invocation(self, task: Task, folder: str) -> Invocation:
        arguments = (
            *(self._program, "-p", *_ISOLATED, "--model", self.model, "--max-turns", "3"),
            *("--effort", "low" if task.step is Step.READ else "medium", "--system-prompt", _SYSTEM),
            *("--output-format", "json", "--json-schema", json.dumps(task.schema)),
        )
        return Invocation(arguments, _MENTION.sub(r"\\u0040", task.prompt), folder, os.environ | _VARIABLES)


def _json_object(text: str) -> dict[str, Any]:
    """With `verbose` in its settings, the client prints a list of events that ends with the result."""
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        value = value[-1] if isinstance(value, list) and value else value
        if isinstance(value, dict):
            return value
    return {}


def _read(exited: Exited) -> str | None:
    """The answer, or None if the model gave none. `subtype` is "success" on an API's error too."""
    result = _json_object(exited.stdout)
    if "is_error" not in result:
        said = exited.last_words.rstrip(".") or "it said nothing"
        raise WayError(
            f"Claude Code exited with {exited.code}, and no result: {said}.",
            "It may be too old: run `claude update`.",
        )
    if not result["is_error"]:
        answer = result.get("structured_output")
        return None if answer is None else json.dumps(answer, ensure_ascii=False).replace(r"\\u0040", "@")
    if _is_task_at_fault(result):
        return None
    raise _failure(result)


def _is_task_at_fault(result: dict[str, Any]) -> bool:
    """No valid answer in the turns allowed, a refusal, or too much text: a smaller task may do better."""
    return (
        str(result.get("subtype")).startswith(("error_max_turns", "error_max_structured_output"))
        or result.get("stop_reason") in ("refusal", "max_tokens")
        or bool(re.search("prompt is too long|output token maximum", str(result.get("result")), re.IGNORECASE))
    )


def _failure(result: dict[str, Any]) -> WayError:
    said = one_line(str(result.get("result") or result.get("errors") or result.get("subtype")), 300).rstrip(".")
    status = result.get("api_error_status")
    if result.get("api_error") == "usage_limit_reached":
        return WayError(f"Your plan's limit is reached: {said}.", "Run `sminerctl distill` again once it has reset.")
    if status == 401 and os.environ.get("ANTHROPIC_API_KEY"):
        return WayError(f"The key in ANTHROPIC_API_KEY was refused: {said}.", "Unset it, to use Claude Code's login.")
    if status == 401 or "/login" in said:
        return WayError(f"Claude Code is not logged in: {said}.", _LOG_IN)
    hint = (
        "Check the model's name, and give it with --model." if status == 404 else "Run `sminerctl distill` again later."
    )
    return WayError(f"Claude Code got no answer: {said}.", hint)
