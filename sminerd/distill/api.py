"""The only module that imports anthropic, and the only one that sends text off the machine. It runs in a child."""

import math
from functools import lru_cache

import anthropic
from anthropic.types import Message

from sminerd.distill.exchange import Answer, CallOutcome, Question
from sminerd.distill.rubric import SCHEMAS
from sminerd.model.classifier import Consent, check_base_url, is_loopback

_MAX_TOKENS = 8_000  # thinking counts against it too


@lru_cache(maxsize=1)
def _client(consent: Consent, timeout: float) -> anthropic.Anthropic:
    """Everything is explicit: left to itself, the SDK reads keys from disk, retries, and follows redirects."""
    check_base_url(consent.base_url)
    http = anthropic.DefaultHttpxClient(follow_redirects=False, trust_env=not is_loopback(consent.base_url))
    return anthropic.Anthropic(
        api_key=consent.key,
        base_url=consent.base_url,
        timeout=timeout,
        max_retries=0,
        open_telemetry=False,
        http_client=http,
    )


def ask(question: Question) -> Answer:
    request = question.request
    try:
        message = _client(question.consent, question.timeout).messages.create(
            model=question.model,
            max_tokens=_MAX_TOKENS,
            system=request.system,
            messages=[{"role": "user", "content": request.content}],
            output_config={"effort": "low", "format": {"type": "json_schema", "schema": SCHEMAS[request.purpose]}},
        )
    except anthropic.APIStatusError as error:
        return _refused(error, question.consent.key)
    except anthropic.APITimeoutError:
        return Answer(CallOutcome.UNAVAILABLE, f"no answer within {question.timeout:g} s")
    except (anthropic.AnthropicError, ValueError) as error:
        return Answer(CallOutcome.UNAVAILABLE, f"can't reach the API ({type(error).__name__})")
    return _read(message)


def _refused(error: anthropic.APIStatusError, key: str) -> Answer:
    detail = error.body.get("error") if isinstance(error.body, dict) else None
    said = str(detail.get("message", "")).replace(key, "[REDACTED]")[:200] if isinstance(detail, dict) else ""
    text = f"HTTP {error.status_code}: {said}" if said else f"HTTP {error.status_code}"
    if error.status_code in (401, 403):
        return Answer(CallOutcome.BAD_KEY, text)
    if error.status_code == 413:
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
