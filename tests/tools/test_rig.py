"""The rig's own guards."""

import httpx
import pytest


def test_no_tool_starts_beside_another_network(machine, monkeypatch):
    monkeypatch.setattr("socket.if_nameindex", lambda: [(1, "lo"), (2, "eth0")])
    for start in (machine.run, machine.open_terminal):
        with pytest.raises(RuntimeError, match="beside eth0"):
            start("true")


def test_the_mock_refuses_an_empty_list_of_tools_as_google_does(model):
    body = {
        "contents": [{"role": "user", "parts": [{"text": "Hi"}]}],
        "tools": [{"functionDeclarations": []}],
    }
    address = f"{model.url}/v1beta/models/m:streamGenerateContent"
    assert httpx.post(address, json=body, trust_env=False).status_code == 400
    assert "would refuse" in str(model.faults.pop())
