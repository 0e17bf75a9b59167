import time

import pytest

from consolidate.errors import ModelError, SettingsError, UsageError
from consolidate.inference import server
from consolidate.inference.chat import UnavailableError, UnusableReplyError
from consolidate.inference.chat_choice import choose_chat
from consolidate.inference.embedders import choose_model
from consolidate.settings import DraftingSettings, EmbedderSettings
from consolidate.text.markers import DRAFT_MARKER
from support.drafting import model_server

SCHEMA = {"type": "object"}
# One answer that both protocols understand.
HELLO = {
    "message": {"content": "hello"},
    "prompt_eval_count": 7,
    "eval_count": 2,
    "choices": [{"message": {"content": "hello"}}],
    "usage": {"prompt_tokens": 7, "completion_tokens": 2},
}
both = pytest.mark.parametrize("backend", ["ollama", "openai"])


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(server, "BACK_OFF_SECONDS", (0.001, 0.002, 0.004))


def chat(backend, url, timeout=30, **env):
    env = {"OLLAMA_HOST": url, "OPENAI_BASE_URL": f"{url}/v1", **env}
    return choose_chat(f"{backend}:tiny:1b", DraftingSettings(timeout=timeout), env)


def test_ollama_gets_the_schema_and_a_context_that_holds_the_prompt():
    with model_server(HELLO) as (url, requests):
        reply = chat("ollama", url).ask("word " * 8000 + "\ud800", SCHEMA)
    [request] = requests
    body = request["body"]
    assert (request["path"], body["model"], body["format"], body["stream"]) == (
        "/api/chat",
        "tiny:1b",
        SCHEMA,
        False,
    )
    assert body["options"]["num_ctx"] > 10_000 + body["options"]["num_predict"]
    assert body["messages"][0]["content"].startswith(DRAFT_MARKER)
    assert (reply.text, reply.input_tokens, reply.output_tokens, reply.estimated) == ("hello", 7, 2, False)


def test_an_openai_server_gets_a_strict_schema_and_the_key():
    with model_server(HELLO) as (url, requests):
        reply = chat("openai", url, OPENAI_API_KEY="invented\n").ask("Hi", SCHEMA)
    [request] = requests
    assert (request["path"], request["key"]) == ("/v1/chat/completions", "Bearer invented")
    assert request["body"]["response_format"]["json_schema"] == {
        "name": "reply",
        "strict": True,
        "schema": SCHEMA,
    }
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("hello", 7, 2)


def test_a_server_that_takes_no_schema_is_asked_without_one_from_then_on():
    with model_server((400, {"error": {"message": "response_format is unavailable"}}), HELLO) as (
        url,
        requests,
    ):
        model = chat("openai", url)
        assert [model.ask("Hi", SCHEMA).text for _ in range(2)] == ["hello", "hello"]
    assert ["response_format" in request["body"] for request in requests] == [True, False, False]


@both
def test_a_busy_server_is_tried_again(backend):
    with model_server((429, {}), (503, {}), (500, b"oops"), HELLO) as (url, requests):
        assert chat(backend, url).ask("Hi").text == "hello"
    assert len(requests) == 4


@pytest.mark.parametrize(
    ("backend", "answer", "tries", "kind", "message"),
    [
        ("ollama", (404, {"error": "not found"}), 1, UnavailableError, "ollama pull tiny:1b"),
        ("openai", (404, b""), 1, UnavailableError, "serves tiny:1b"),
        (
            "openai",
            (401, {"error": {"message": "bad key abc"}}),
            1,
            UnavailableError,
            r"401\. Set OPENAI_API_KEY",
        ),
        ("openai", (429, {}), 4, UnavailableError, "quota"),
        ("openai", (429, {}, {"Retry-After": "3600"}), 1, UnavailableError, "quota"),
        ("openai", (307, {}, {"Location": "/elsewhere"}), 1, UnavailableError, "redirect"),
        ("openai", (400, {"error": {"message": "too long"}}), 1, ModelError, "400: too long"),
        ("ollama", (500, {"error": "out of memory"}), 4, ModelError, "out of memory"),
        ("ollama", b"<html>", 1, UnavailableError, "no JSON"),
        ("ollama", [], 1, UnavailableError, "no message"),
        ("openai", {"choices": []}, 1, UnavailableError, "no message"),
        ("ollama", lambda handler: handler.reply(200, b" " * 2**22), 1, UnusableReplyError, "1 MiB"),
        ("ollama", lambda handler: None, 1, ModelError, "broke off"),
    ],
)
def test_a_refusal_says_how_to_mend_it(backend, answer, tries, kind, message):
    with model_server(answer) as (url, requests), pytest.raises(kind, match=message):
        chat(backend, url).ask("Hi", SCHEMA)
    assert len(requests) == tries
    assert len({request["path"] for request in requests}) == 1


@both
def test_a_refused_connection_says_how_to_mend_it(backend):
    with model_server(HELLO) as (url, _):
        pass
    with pytest.raises(UnavailableError, match=r"ollama serve|OPENAI_BASE_URL") as caught:
        chat(backend, url if backend == "ollama" else url.replace("//", "//me:hidden@")).ask("Hi")
    assert "hidden" not in str(caught.value)


def trickle(handler):
    handler.reply(200, b"")
    for _ in range(500):
        handler.wfile.write(b" ")
        time.sleep(0.02)


@pytest.mark.parametrize("answer", [trickle, lambda handler: handler.rfile.read()])
def test_a_server_that_trickles_or_hangs_times_out(answer):
    with model_server(answer) as (url, _), pytest.raises(ModelError, match=r"no answer in 0\.2 seconds"):
        chat("ollama", url, timeout=0.2).ask("Hi")


@both
def test_a_local_server_is_not_reached_through_a_proxy(backend, monkeypatch):
    with model_server(HELLO) as (url, _), model_server(HELLO) as (proxy, seen):
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, proxy)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert chat(backend, url).ask("Hi").text == "hello"
    assert seen == []


@pytest.mark.parametrize(
    ("url", "small"),
    [("http://localhost:9/v1", True), ("http://[::1]:9", True), ("https://x.invalid/v1", False)],
)
def test_a_model_on_this_network_is_taken_to_be_small(url, small):
    assert choose_chat("openai:m", DraftingSettings(base_url=url), {}).small is small


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({}, "needs OPENAI_API_KEY"),
        ({"OPENAI_BASE_URL": "localhost:9"}, "not an address"),
        ({"OPENAI_BASE_URL": "http://x.invalid:port"}, "not an address"),
        ({"OPENAI_API_KEY": "“quoted”"}, "Copy it again"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_sent(env, message):
    with pytest.raises(SettingsError, match=message):
        choose_chat("openai:m", DraftingSettings(), env)


@pytest.mark.parametrize("named", ["gpt", "ollama", "openai:", "command: "])
def test_an_unknown_model_lists_the_choices(named):
    with pytest.raises(UsageError, match="ollama:MODEL"):
        choose_chat(named, DraftingSettings(), {})


def test_the_openai_embedder_orders_its_vectors_and_mends_inputs_that_would_be_refused():
    rows = [{"index": 2, "embedding": [2]}, {"embedding": [0]}, {"index": 1, "embedding": [1]}]
    with model_server({"data": rows}, {"data": None}) as (url, requests):
        model = choose_model(EmbedderSettings(model="openai:embed", base_url=f"{url}/v1"), {})
        assert model.embedder.embed(["a", "", "я" * 5000]) == [[0], [1], [2]]
        with pytest.raises(ModelError, match="no embeddings"):
            model.embedder.embed(["a"])
    assert model.remote
    assert requests[0]["path"] == "/v1/embeddings"
    assert requests[0]["body"] == {"model": "embed", "input": ["a", " ", "я" * 1024]}
