"""The `local` way: ollama, or any OpenAI-compatible server, on this machine."""

import http.client
import re
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from typing import Any, NamedTuple, TypeVar
from urllib.parse import SplitResult, urlsplit

import msgspec
from msgspec import Struct

from sminerctl.distill.way import MAX_ANSWER, ForegroundWay, WayError, task_answer
from sminerctl.render.clean import one_line
from sminerd.model.classifier import is_loopback
from sminerd.model.consent import WayName
from sminerd.model.errors import UsageError
from sminerd.model.settings import DistillSettings
from sminerd.model.tasks import MAX_PROMPT, MIN_PROMPT, Task, TaskAnswer, Tasks

_Shape = TypeVar("_Shape")
_LOOK_SECONDS = 15  # for a question about the server, which needs no model loaded
_ASSUMED_CONTEXT = 8_192  # tokens, if the server doesn't say
_OLLAMA_CONTEXT = 32_768  # at most, unless distill.context asks for more: ollama reserves memory for all of it
_CHARACTERS_A_TOKEN = 2  # of context: a token is about three characters, and a third is left for the answer
_TOO_LONG = re.compile(r"context.{0,20}(length|size|window)|too (long|large|many tokens)", re.IGNORECASE)
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


class _OllamaModel(Struct):
    name: str
    remote_host: str = ""  # set for a model that ollama only relays to


class _OllamaModels(Struct):
    models: list[_OllamaModel]


class _OllamaDetails(Struct):
    model_info: dict[str, Any] = {}


class _ServedModel(Struct):
    id: str
    max_model_len: int | None = None  # vLLM's


class _ServedModels(Struct):
    data: list[_ServedModel]


class _LlamaSlot(Struct):
    n_ctx: int


class _LlamaProperties(Struct):
    default_generation_settings: _LlamaSlot


class _ChatMessage(Struct):
    content: str | None = None


class _ChatChoice(Struct):
    """ollama's whole reply has this shape too."""

    message: _ChatMessage


class _ChatCompletion(Struct):
    choices: list[_ChatChoice]


class _HttpReply(NamedTuple):
    status: int
    body: bytes

    @property
    def text(self) -> str:
        return one_line(self.body[:2_000].decode(errors="replace"), 300)

    def as_a(self, shape: type[_Shape]) -> _Shape | None:
        with suppress(ValueError, RecursionError):
            return msgspec.json.decode(self.body, type=shape) if self.status == http.client.OK else None
        return None


class LocalWay(ForegroundWay):
    name = WayName.LOCAL

    def __init__(self, settings: DistillSettings) -> None:
        self._url = _parsed(settings.url)
        self._base = self._url.path.rstrip("/").removesuffix("/v1")
        self.recipient = f"{self._url.scheme}://{self._url.netloc}{self._base}"
        self.model = settings.model
        self._context = settings.context
        self._timeout = settings.timeout
        self._is_ollama = False
        self._takes_schema = True

    def prepare(self) -> None:
        if listed := self._send("/api/tags").as_a(_OllamaModels):
            self._is_ollama = True
            self._prepare_ollama(listed.models)
        else:
            self._prepare_other()
        self.max_characters = min(self._context * _CHARACTERS_A_TOKEN, MAX_PROMPT)
        if self.max_characters < MIN_PROMPT:
            raise self._context_too_small()

    def _prepare_ollama(self, models: Sequence[_OllamaModel]) -> None:
        relayed = [one.name for one in models if one.remote_host]
        self.model = self.model or self._only_model([one.name for one in models if not one.remote_host])
        if {self.model, f"{self.model}:latest"} & set(relayed) or self.model.endswith((":cloud", "-cloud")):
            raise WayError(
                f"ollama runs {self.model} on another machine.", "Choose a model that runs here, with --model."
            )
        if not self._context:
            details = self._send("/api/show", {"model": self.model}).as_a(_OllamaDetails) or _OllamaDetails()
            lengths = (value for key, value in details.model_info.items() if key.endswith(".context_length"))
            self._context = min(next((n for n in lengths if isinstance(n, int)), _ASSUMED_CONTEXT), _OLLAMA_CONTEXT)

    def _prepare_other(self) -> None:
        served = self._send("/v1/models").as_a(_ServedModels) or _ServedModels([])
        lengths = {one.id: one.max_model_len for one in served.data}
        self.model = self.model or self._only_model(list(lengths))
        self._context = self._context or lengths.get(self.model) or 0
        if not self._context:
            llama = self._send("/props").as_a(_LlamaProperties)
            self._context = (llama and llama.default_generation_settings.n_ctx) or _ASSUMED_CONTEXT

    def _only_model(self, names: Sequence[str]) -> str:
        names = [name for name in names if "embed" not in name.lower()]
        if len(names) != 1:
            has = f"has {one_line(', '.join(names), 300)}" if names else "lists no model that can chat"
            raise UsageError(f"The server at {self.recipient} {has}.", "Say which model to use, with --model.")
        return names[0]

    def describe(self, waiting: Tasks) -> str:
        return f"{self.model} at {self.recipient}, on this machine"

    def ask(self, tasks: Sequence[Task]) -> Generator[TaskAnswer, None, None]:
        for task in tasks:
            reply = self._chat(task)
            if reply.status != http.client.OK and _TOO_LONG.search(reply.text):
                if len(task.prompt) <= MIN_PROMPT or self.max_characters == MIN_PROMPT:
                    raise self._context_too_small()
                self.max_characters = max(min(len(task.prompt), self.max_characters) // 2, MIN_PROMPT)
                return  # its work comes again, in smaller tasks
            yield task_answer(task.id, _THINKING.sub("", self._content(reply)))

    def _chat(self, task: Task) -> _HttpReply:
        request = {"model": self.model, "messages": [{"role": "user", "content": task.prompt}], "stream": False}
        if self._is_ollama:  # only its own API sets the context, without which a long prompt is silently cut
            options = {"num_ctx": self._context, "num_predict": self._context // 2}
            request |= {"format": task.schema, "options": options, "truncate": False}
            return self._send("/api/chat", request, self._timeout)
        if self._takes_schema:
            shape = {"type": "json_schema", "json_schema": {"name": "answer", "schema": task.schema, "strict": True}}
            reply = self._send("/v1/chat/completions", request | {"response_format": shape}, self._timeout)
            if reply.status not in (400, 422, 500, 501) or _TOO_LONG.search(reply.text):
                return reply
            self._takes_schema = False  # the prompt gives the shape too
        return self._send("/v1/chat/completions", request, self._timeout)

    def _content(self, reply: _HttpReply) -> str:
        completion = reply.as_a(_ChatCompletion)
        if choice := completion.choices[0] if completion and completion.choices else reply.as_a(_ChatChoice):
            return choice.message.content or ""
        is_missing = self._is_ollama and reply.status == http.client.NOT_FOUND
        raise WayError(
            f"The server at {self.recipient} gave no chat completion (HTTP {reply.status}): {reply.text}",
            f"Run `ollama pull {self.model}`." if is_missing else "Check distill.url, the model and the server's log.",
        )

    def _send(self, path: str, request: object = None, timeout: float = _LOOK_SECONDS) -> _HttpReply:
        # Unlike urllib, http.client knows no proxies and follows no redirect: the words go to this address only.
        kind = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        method, body = ("GET", None) if request is None else ("POST", msgspec.json.encode(request))
        try:
            with closing(kind(self._url.netloc, timeout=timeout)) as connection:
                connection.request(method, self._base + path, body, {"Content-Type": "application/json"})
                response = connection.getresponse()
                return _HttpReply(response.status, response.read(8 * MAX_ANSWER))
        except TimeoutError:
            hint = "Check that it isn't stuck. For a slow model, raise distill.timeout."
            raise WayError(f"The server at {self.recipient} gave no answer within {timeout:g} s.", hint) from None
        except (OSError, http.client.HTTPException) as error:
            hint = "Start it, as with `ollama serve`, or set distill.url to its address."
            raise WayError(f"The server at {self.recipient} doesn't answer ({error}).", hint) from None

    def _context_too_small(self) -> WayError:
        return WayError(
            f"The context of {self.model} is too small for even the shortest task.",
            f"Give it {2 * _ASSUMED_CONTEXT:,} tokens or more, in its server's settings or with distill.context.",
        )


def _parsed(url: str) -> SplitResult:
    with suppress(ValueError):
        address = urlsplit(url)
        if address.scheme in ("http", "https") and is_loopback(url) and address.port != 0 and "@" not in address.netloc:
            return address
    raise UsageError(
        "distill.url is not an http or https address on this machine.",
        "Write it like http://127.0.0.1:11434. For a server elsewhere, forward a port or use --with command.",
    )
