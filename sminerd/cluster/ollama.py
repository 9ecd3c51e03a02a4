"""Embeddings from an ollama server."""

import http.client
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from urllib.parse import SplitResult, urlsplit

import msgspec
import numpy as np
from numpy.typing import NDArray

from sminerd.cluster.embed import NEIGHBOURS, Space
from sminerd.language.compare import Vector
from sminerd.model.classifier import is_loopback
from sminerd.model.errors import SminerError, UsageError

_BATCH = 128  # texts in a request, and rows of the similarity matrix held at once
_TIMEOUT = 60  # seconds; the first request waits for the model to load
_OR_BUILTIN = 'or set embeddings.provider to "builtin".'


class _Reply(msgspec.Struct):
    embeddings: list[list[float]]


class DenseSpace:
    def __init__(self, rows: NDArray[np.float32]) -> None:
        self._rows = rows

    def dot(self, a: int, b: int) -> float:
        return float(self._rows[a] @ self._rows[b])

    def add(self, a: int, b: int) -> None:
        self._rows[a] += self._rows[b]

    def neighbours(self) -> Iterator[tuple[int, int]]:
        """Exact, a block at a time: memory is linear, and the arithmetic is far quicker than embedding was."""
        keep = min(NEIGHBOURS + 1, len(self._rows))
        for start in range(0, len(self._rows), _BATCH):
            scores = self._rows[start : start + _BATCH] @ self._rows.T
            for place, others in enumerate(np.argpartition(scores, -keep)[:, -keep:].tolist(), start):
                yield from ((min(place, other), max(place, other)) for other in others if other != place)


class Ollama:
    threshold = 0.8

    def __init__(self, model: str, url: SplitResult) -> None:
        self.name = f"ollama:{model}"
        self._model = model
        self._url = url

    def embed(self, texts: Sequence[str], words: Iterable[Vector]) -> Space:
        if not texts:
            return DenseSpace(np.zeros((0, 0), np.float32))
        try:
            rows = np.vstack([self._batch(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH)])
        except (ValueError, msgspec.DecodeError) as error:
            raise self._failure(f"gave no usable embeddings ({error})", "Check embeddings.url and .model") from error
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
        return DenseSpace(rows)

    def _batch(self, texts: Sequence[str]) -> NDArray[np.float32]:
        reply = msgspec.json.decode(self._post({"model": self._model, "input": list(texts)}), type=_Reply)
        if len(reply.embeddings) != len(texts) or not all(reply.embeddings):
            raise ValueError(f"asked for {len(texts)}, got {sum(map(bool, reply.embeddings))}")
        return np.array(reply.embeddings, np.float32)

    def _post(self, request: object) -> bytes:
        # Unlike urllib, http.client knows no proxies and follows no redirect: the words go to this address only.
        kind = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        path = self._url.path.rstrip("/") + "/api/embed"
        try:
            with closing(kind(self._url.netloc.rpartition("@")[2], timeout=_TIMEOUT)) as connection:
                connection.request("POST", path, msgspec.json.encode(request), {"Content-Type": "application/json"})
                response = connection.getresponse()
                status, body = response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            raise self._failure(f"doesn't answer ({error})", "Start it with `ollama serve`") from error
        if status == http.client.NOT_FOUND:
            raise self._failure(f"has no model {self._model}", f"Run `ollama pull {self._model}`")
        if status != http.client.OK:
            raise self._failure(f"answered with status {status}", "Check embeddings.url and ollama's log")
        return body

    def _failure(self, what: str, cure: str) -> SminerError:
        return SminerError(f"ollama at {self._url.netloc.rpartition('@')[2]} {what}.", f"{cure}, {_OR_BUILTIN}")


def connect(model: str, url: str, offline: bool) -> Ollama:
    """An embedder that has just answered."""
    address = _parsed(url)
    if offline and not is_loopback(url):
        raise UsageError(
            f"offline is set, and embeddings.url names another machine ({address.hostname}).",
            f"Use a loopback address, {_OR_BUILTIN}",
        )
    embedder = Ollama(model, address)
    embedder.embed(["ready"], [])
    return embedder


def _parsed(url: str) -> SplitResult:
    try:
        address = urlsplit(url)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return address
    except ValueError:
        pass
    raise UsageError("embeddings.url is not an http or https address.", "Write it like http://127.0.0.1:11434.")
