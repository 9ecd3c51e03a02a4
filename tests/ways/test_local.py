"""The `local` way, against a stand-in server."""

import pytest

from sminerctl.distill.local import LocalWay
from sminerd.model.errors import UsageError
from sminerd.model.settings import DistillSettings
from tests.support.answerer import TESTIFY
from tests.ways.stand_ins import correct_differently

LOCAL = ("distill", "--with", "local", "--yes")


def longest(server):
    return max(len(chat["messages"][0]["content"]) for chat in server.chats)


def test_it_works_offline_and_past_any_proxy(server, history, sminer):
    history.correct(3)
    env = {"http_proxy": f"{server.url}/proxy", "SMINER_DISTILL_URL": f"{server.url}/v1/"}
    assert sminer.json(*LOCAL, "--offline", env=env)["findings"][0]["rule"] == TESTIFY
    chat = server.chats[0]
    assert (chat["model"], chat["response_format"]["type"]) == ("small", "json_schema")


def test_ollama_is_given_a_context_that_its_tasks_fit(server, history, sminer):
    correct_differently(history, 150)
    server.pages["/api/tags"] = {"models": [{"name": "qwen3:8b"}, {"name": "big:latest", "remote_host": "elsewhere"}]}
    server.pages["/api/show"] = {"model_info": {"qwen3.context_length": 6_000}}
    assert "another machine" in sminer.error(*LOCAL, "--model", "big", expect=5)["message"]
    assert sminer.json(*LOCAL)["findings"][0]["count"] == 150
    assert {(chat["path"], chat["model"], chat["options"]["num_ctx"]) for chat in server.chats} == {
        ("/api/chat", "qwen3:8b", 6_000)
    }
    assert longest(server) <= 12_000


def test_tasks_shrink_if_the_server_finds_them_too_long(server, history, sminer):
    correct_differently(history, 150)
    server.pages["/props"] = {"default_generation_settings": {"n_ctx": 50_000}}
    server.refuse = lambda chat: len(chat["messages"][0]["content"]) > 11_000 and (400, "exceeds the context size")
    done = sminer.json(*LOCAL)
    assert (done["findings"][0]["count"], done["distill"]["rejected"]) == (150, 0)


def test_a_server_that_takes_no_schema(server, history, sminer):
    history.correct(3)
    server.refuse = lambda chat: "response_format" in chat and (400, "unknown field")
    assert sminer.json(*LOCAL)["findings"][0]["rule"] == TESTIFY


def test_each_fault_is_named(server, history, sminer):
    history.correct(3)
    server.refuse = lambda chat: (503, "still loading")
    assert "still loading" in sminer.error(*LOCAL, expect=5)["message"]
    server.refuse = lambda chat: (400, "maximum context length is 512")
    assert "too small" in sminer.error(*LOCAL, expect=5)["message"]
    server.pages["/v1/models"] = {"data": [{"id": "a", "max_model_len": 2_048}, {"id": "b"}]}
    assert "has a, b" in sminer.error(*LOCAL, expect=2)["message"]
    assert "too small" in sminer.error(*LOCAL, "--model", "a", expect=5)["message"]
    server.shutdown()
    server.server_close()
    assert "doesn't answer" in sminer.error(*LOCAL, expect=5)["message"]


@pytest.mark.parametrize(
    "url", ["http://models.invalid:11434", "http://127.0.0.1@models.invalid", "127.0.0.1:1", "http://[::1"]
)
def test_only_an_address_on_this_machine_is_taken(url):
    with pytest.raises(UsageError, match="on this machine"):
        LocalWay(DistillSettings(url=url))
