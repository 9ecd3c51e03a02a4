"""The only module that imports anthropic. It runs in a child process."""

import math
import os
from functools import lru_cache
from pathlib import Path

import anthropic
from anthropic.types import Message, OutputConfigParam

from sminerd.distill.exchange import Answer, CallOutcome, Question
from sminerd.model.classifier import ApiKey, check_base_url, is_loopback

_MAX_TOKENS = 32_000  # thinking counts against it too
_refusing_effort = {"claude-haiku-4-5"}  # a model that answers 400 to `effort` joins these


@lru_cache(maxsize=1)
def _client(api_key: ApiKey, timeout: float) -> anthropic.Anthropic:
    """Everything is explicit: left to itself, the SDK reads keys from disk, retries, and follows redirects."""
    check_base_url(api_key.base_url)
    http = anthropic.DefaultHttpxClient(follow_redirects=False, trust_env=not is_loopback(api_key.base_url))
    return anthropic.Anthropic(
        api_key=api_key.key,
        base_url=api_key.base_url,
        timeout=timeout,
        max_retries=0,
        open_telemetry=False,
        http_client=http,
    )


def ask(question: Question) -> Answer:
    os.environ.update(question.proxies)
    try:
        client = _client(question.api_key, question.timeout)
    except (ImportError, OSError, ValueError) as error:
        return Answer(CallOutcome.UNAVAILABLE, _why_no_client(error))
    try:
        return _read(_create(client, question))
    except anthropic.APIStatusError as error:
        return _refused(error, question.api_key.key)
    except anthropic.APITimeoutError:
        return Answer(CallOutcome.UNAVAILABLE, f"no answer within {question.timeout:g} s")
    except (anthropic.AnthropicError, ValueError) as error:
        return Answer(CallOutcome.UNAVAILABLE, f"can't reach the API: {type(error.__cause__ or error).__name__}")


def _create(client: anthropic.Anthropic, question: Question) -> object:
    config: OutputConfigParam = {"format": {"type": "json_schema", "schema": question.task.schema}}
    if not question.model.startswith(tuple(_refusing_effort)):
        config["effort"] = "low"
    try:
        return client.messages.create(
            model=question.model,
            max_tokens=_MAX_TOKENS,
            messages=[{"role": "user", "content": question.task.prompt}],
            output_config=config,
        )
    except anthropic.BadRequestError as error:
        if "effort" not in config or "effort" not in error.message:
            raise
    _refusing_effort.add(question.model)
    return _create(client, question)


def _why_no_client(error: Exception) -> str:
    """A proxy's address is left out, as it can hold a password."""
    if isinstance(error, ImportError):
        return "a SOCKS proxy is set, and the package socksio is not installed"
    if not isinstance(error, OSError):
        return "HTTPS_PROXY or ALL_PROXY is not the address of a proxy"
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        if place := os.environ.get(name):
            return f"{name} names {place}, which {'holds no certificates' if Path(place).exists() else 'is missing'}"
    return f"the certificates can't be loaded: {error}"


def _refused(error: anthropic.APIStatusError, key: str) -> Answer:
    detail = error.body.get("error") if isinstance(error.body, dict) else None
    said = str(detail.get("message", "")).replace(key, "[REDACTED]")[:200] if isinstance(detail, dict) else ""
    text = f"HTTP {error.status_code}: {said}" if said else f"HTTP {error.status_code}"
    if error.status_code == 401:  # not 403, which a sound key gets too, from the wrong region or through a VPN
        return Answer(CallOutcome.BAD_KEY, text)
    if error.status_code == 413 or (error.status_code == 400 and "too long" in said):
        return Answer(CallOutcome.UNUSABLE, text)
    try:
        wait = float(error.response.headers.get("retry-after", 0))
    except ValueError:
        wait = 0
    return Answer(CallOutcome.UNAVAILABLE, text, retry_after=wait if math.isfinite(wait) else 0)


def _read(message: object) -> Answer:
    if not isinstance(message, Message) or not isinstance(message.content, list):  # such as a proxy's HTML page
        return Answer(CallOutcome.UNAVAILABLE, "the reply was not from the Messages API")
    tokens = [getattr(message.usage, name, 0) for name in ("input_tokens", "output_tokens")]
    sent, answered = (count if isinstance(count, int) else 0 for count in tokens)
    if message.stop_reason != "end_turn":
        return Answer(CallOutcome.UNUSABLE, f"the answer ended with {str(message.stop_reason)[:40]}", sent, answered)
    text = next((str(block.text) for block in message.content if block.type == "text"), "")
    return Answer(CallOutcome.ANSWERED, text.encode(errors="replace").decode(), sent, answered)
