"""The ollama embedder, against a fake server on a loopback port."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sminerd.cluster import ollama as ollama_module
from sminerd.cluster.embed import BUILTIN, embedder_for
from sminerd.cluster.group import same_rule
from sminerd.model.errors import SminerError, UsageError
from tests.support.statements import corrected, grouped

# The fake model knows these topics, and nothing of negation.
TOPICS = [("gold-plate", "abstractions", "elaborate"), ("yarn", "npm")]


def embedding(text):
    topics = [3.0 * any(word in text for word in topic) for topic in TOPICS]
    return [*topics, float(not any(topics))]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, request))
        body = self.server.body or json.dumps({"embeddings": [embedding(text) for text in request["input"]]}).encode()
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as fake:
        fake.requests, fake.status, fake.body = [], 200, b""
        fake.url = f"http://127.0.0.1:{fake.server_port}"
        thread = threading.Thread(target=fake.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        yield fake
        fake.shutdown()
        thread.join()


@pytest.fixture
def silent_url():
    """A port that is ours, with nothing listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_embeddings_join_paraphrases_with_no_word_in_common(server):
    texts = ["don't gold-plate it", "no needless abstractions", "stop building elaborate designs"]
    statements = [corrected(text) for text in texts]
    assert grouped(statements) == []
    assert grouped(statements, embedder_for("ollama", "tiny", server.url, offline=True)) == [[0, 1, 2]]
    assert {(path, request["model"]) for path, request in server.requests} == {("/api/embed", "tiny")}


def test_the_veto_still_keeps_opposites_apart(server):
    ollama = embedder_for("auto", "tiny", server.url, offline=False)
    assert ollama.name == "ollama:tiny"
    assert same_rule("use yarn, not npm", "yarn instead of npm", ollama)
    assert not same_rule("use yarn, not npm", "use npm, not yarn", ollama)


def test_many_texts_go_in_batches_and_none_makes_no_request(server):
    ollama = embedder_for("ollama", "tiny", server.url, offline=False)
    assert grouped([], ollama) == []
    assert len(server.requests) == 1
    space = ollama.embed(["yarn"] * 299 + ["other"], [])
    assert [len(request["input"]) for _, request in server.requests[1:]] == [128, 128, 44]
    assert (space.dot(0, 298), space.dot(0, 299)) == (1, 0)
    assert len(list(space.neighbours())) <= 300 * 9


def test_builtin_asks_no_server(server):
    assert embedder_for("builtin", "tiny", server.url, offline=False) is BUILTIN
    assert server.requests == []


def test_a_silent_server_is_an_error_only_where_ollama_is_required(silent_url):
    assert embedder_for("auto", "tiny", silent_url, offline=False) is BUILTIN
    with pytest.raises(SminerError, match="doesn't answer") as raised:
        embedder_for("ollama", "tiny", silent_url, offline=False)
    assert "ollama serve" in raised.value.hint


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (404, b"{}", "has no model tiny"),
        (500, b"{}", "status 500"),
        (307, b"{}", "status 307"),
        (200, b"<html>", "no usable embeddings"),
        (200, b'{"embeddings": []}', "asked for 1, got 0"),
        (200, b'{"embeddings": [[]]}', "asked for 1, got 0"),
    ],
)
def test_a_bad_answer_is_named_and_no_redirect_is_followed(server, status, body, message):
    server.status, server.body = status, body
    with pytest.raises(SminerError, match=message):
        embedder_for("ollama", "tiny", server.url, offline=False)
    assert len(server.requests) == 1


def test_a_server_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(ollama_module, "_TIMEOUT", 0.01)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(SminerError, match="timed out"):
        embedder_for("ollama", "tiny", f"http://127.0.0.1:{mute.getsockname()[1]}", offline=True)


def test_proxy_variables_are_ignored(server, silent_url, monkeypatch):
    monkeypatch.setenv("http_proxy", silent_url)
    assert embedder_for("ollama", "tiny", server.url, offline=False).name == "ollama:tiny"


def test_offline_allows_no_other_machine(monkeypatch):
    monkeypatch.setattr(socket, "create_connection", lambda *_, **__: pytest.fail("a connection was tried"))
    assert embedder_for("auto", "tiny", "http://ollama.invalid", offline=True) is BUILTIN
    with pytest.raises(UsageError, match="another machine"):
        embedder_for("ollama", "tiny", "http://ollama.invalid", offline=True)


@pytest.mark.parametrize("url", ["", "no scheme", "file:///tmp/x", "http://", "http://127.0.0.1:port", "http://[::1"])
def test_a_bad_url_is_a_usage_error(url):
    with pytest.raises(UsageError, match=r"embeddings\.url"):
        embedder_for("ollama", "tiny", url, offline=False)


def test_an_unknown_provider_is_a_usage_error():
    with pytest.raises(UsageError, match="provider"):
        embedder_for("magic", "tiny", "", offline=False)


def test_a_change_of_embedder_keeps_ids_and_statuses(history, server, sminer):
    history.correct(3, "No, always use yarn, never npm.")
    [finding] = sminer.findings()
    sminer.run("finding", "dismiss", finding["id"])
    sminer.configure(f"[embeddings]\nprovider = 'ollama'\nurl = '{server.url}'\n")
    assert [(one["id"], one["status"], one["count"]) for one in sminer.findings("--status", "all")] == [
        (finding["id"], "dismissed", 3)
    ]
    assert server.requests
