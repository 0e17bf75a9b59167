"""The protocol, against a real Ollama. Opt in with two variables, as docs/drafting.md describes."""

import json
import os
import signal
import socket
import subprocess
import time

import httpx
import pytest

from consolidate.inference.chat_choice import choose_chat
from consolidate.mining.drafting.reply import reply_schema
from consolidate.settings import DraftingSettings
from support.command import consolidate
from support.drafting import packets
from support.world import RULE, said, write_rows

PROGRAM = os.environ.get("TEST_OLLAMA")
WEIGHTS = os.environ.get("TEST_OLLAMA_WEIGHTS")

pytestmark = [
    pytest.mark.skipif(not (PROGRAM and WEIGHTS), reason="set TEST_OLLAMA and TEST_OLLAMA_WEIGHTS to opt in"),
    pytest.mark.usefixtures("addresses"),
]
both = pytest.mark.parametrize("backend", ["ollama", "openai"])


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """The address of a server of our own, which holds the weights as `tiny`."""
    home = tmp_path_factory.mktemp("ollama")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{probe.getsockname()[1]}"
    env = {"HOME": str(home), "PATH": os.defpath, "OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1"}
    with (home / "log").open("w") as log:
        server = subprocess.Popen([PROGRAM, "serve"], env=env, stdout=log, stderr=log, start_new_session=True)
    try:
        wait_for(url)
        (home / "Modelfile").write_text(f"FROM {WEIGHTS}\n")
        made = subprocess.run(
            [PROGRAM, "create", "tiny"], env=env, cwd=home, capture_output=True, timeout=600
        )
        assert made.returncode == 0, made.stderr[-500:]
        yield url
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.wait(timeout=60)


def wait_for(url):
    for _ in range(300):
        try:
            httpx.get(url, trust_env=False)
        except httpx.TransportError:
            time.sleep(0.2)
        else:
            return
    pytest.fail("Ollama did not start")


@pytest.fixture
def addresses(ollama, home, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{ollama}/v1")


@both
def test_the_server_holds_the_model_to_the_enums(backend):
    model = choose_chat(f"{backend}:tiny", DraftingSettings(), os.environ)
    entry = reply_schema((41, 77), ("abc",), small=True)["properties"]["rules"]["items"]
    reply = model.ask("Give a rule about Python as JSON, with the evidence [1, 2].", entry)
    rule = json.loads(reply.text)
    assert set(rule["evidence"]) <= {41, 77}
    assert rule["known"] in ("abc", "none")
    assert not reply.estimated


@both
def test_a_run_gets_a_usable_reply(backend, home):
    log = write_rows(home / "shop.jsonl", said(RULE))
    outcome = consolidate("run", "--all", "--source", log, "--with", f"{backend}:tiny", "--json")
    assert outcome.json["drafting"]["tokens"] > 300
    assert packets()["closed"] == 1


@both
def test_a_missing_model_is_explained_and_not_pulled(backend, home, ollama):
    log = write_rows(home / "shop.jsonl", said(RULE))
    outcome = consolidate("run", "--all", "--source", log, "--with", f"{backend}:absent", code=1)
    assert ("ollama pull absent" if backend == "ollama" else "serves absent") in outcome.err
    assert len(httpx.get(f"{ollama}/api/tags", trust_env=False).json()["models"]) == 1
