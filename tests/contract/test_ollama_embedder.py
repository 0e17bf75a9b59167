import pytest

from consolidate.errors import ModelError, SettingsError
from consolidate.inference.ollama import OllamaEmbedder, base_url
from support.command import ask, consolidate
from support.ollama_embeddings import embedding_server
from support.world import RULE, said, write_rows


def test_it_posts_the_texts_and_returns_the_embeddings():
    with embedding_server() as (url, requests):
        assert OllamaEmbedder(url=url).embed(["a", "bb"]) == [[1, 1], [1, 2]]
    assert requests == [("/api/embed", {"model": "nomic-embed-text", "input": ["a", "bb"]})]


@pytest.mark.parametrize(("status", "message"), [(404, "ollama pull"), (400, "400"), (200, "no embeddings")])
def test_a_bad_reply_is_explained(status, message):
    with embedding_server(status, {"error": "no"}) as (url, _), pytest.raises(ModelError, match=message):
        OllamaEmbedder(url=url).embed(["a"])


def test_a_server_that_has_stopped_is_explained():
    with embedding_server() as (url, _):
        pass
    with pytest.raises(ModelError, match="ollama serve"):
        OllamaEmbedder(url=url).embed(["a"])


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":9000", "http://127.0.0.1:9000"),
        ("::", "http://[::1]:11434"),
        ("[::1]:9000", "http://[::1]:9000"),
        ("http://box.invalid", "http://box.invalid:80"),
        ("https://box.invalid/ollama/", "https://box.invalid:443/ollama"),
    ],
)
def test_the_address_is_read_as_ollama_reads_it(host, url):
    assert base_url(host) == url


def test_a_bad_address_is_explained():
    with pytest.raises(SettingsError, match="OLLAMA_HOST"):
        base_url("box.invalid:port")


def test_the_settings_choose_it_and_a_dry_run_sends_nothing(home, monkeypatch):
    log = write_rows(home / "shop.jsonl", said(RULE))
    with embedding_server() as (url, requests):
        monkeypatch.setenv("OLLAMA_HOST", url)
        monkeypatch.setenv("CONSOLIDATE_EMBEDDER_MODEL", "ollama:nomic-embed-text")
        monkeypatch.setenv("CONSOLIDATE_EMBEDDER_PREFIX", "clustering: ")
        assert "would send 1 text" in consolidate("run", "--all", "--source", log, "--dry-run").err
        assert requests == []
        consolidate("run", "--all", "--source", log)
    assert [body["input"] for _, body in requests] == [[f"clustering: {RULE}"]]
    assert len(ask("candidates")) == 1
