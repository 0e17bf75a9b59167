"""The MCP server, driven by the SDK's own client."""

import asyncio
import json
import os
import re
import subprocess
from functools import partial

from mcp import Client, StdioServerParameters

from consolidate.mcp import server
from consolidate.service.opening import open_workspace
from support.coding_tool import project_with_candidates, type_turn
from support.command import ask, consolidate, start
from support.world import repository, store_folder


def drive(target, conversation):
    async def connect():
        async with Client(target) as client:

            async def call(name, failing=False, **arguments):
                result = await client.call_tool(name, arguments)
                assert result.is_error is failing, result.content
                return result.content[0].text if failing else json.loads(result.content[0].text)

            await conversation(client, call)

    asyncio.run(connect())


def test_an_agent_drafts_rules_through_the_server_that_install_registers(home):
    till = repository(home / "till")
    for number, text in enumerate(["Why a float again?", "That total is off by a cent", "Cents, please"]):
        type_turn(till, f"s{number}", text)
    consolidate("run", "--all")
    consolidate("install")
    entry = json.loads((home / ".claude.json").read_text())["mcpServers"]["consolidate"]
    env = {name: value for name, value in os.environ.items() if name != "CONSOLIDATE_HOME"}

    async def conversation(client, call):
        assert {tool.name for tool in (await client.list_tools()).tools} == {
            *(
                "list_lessons",
                "list_candidates",
                "status",
                "next_packet",
                "submit_packet",
                "remember",
                "search",
                "history",
                "ask_person",
            )
        }
        packet = await call("next_packet")
        numbers = [int(number) for number in re.findall(r"(?m)^\[(\d+)\] ", packet["prompt"])]
        invented = [{"rule": "Store money as integer cents", "evidence": [999]}]
        assert "corrected answer" in await call("submit_packet", True, issue=packet["issue"], rules=invented)
        rules = [{"rule": "Store money as integer cents", "evidence": numbers, "status": "accepted"}]
        assert await call("submit_packet", issue=packet["issue"], rules=rules) == {
            "accepted": 1,
            "dropped": 0,
        }
        assert (await call("next_packet"))["issue"] is None
        [candidate] = (await call("list_candidates"))["candidates"]
        assert (candidate["headline"], candidate["status"]) == ("Store money as integer cents", "open")
        assert (await call("status"))["agents"]["rule-drafter"]["closed"] == 1

    drive(StdioServerParameters(**entry, env=env, cwd=till), conversation)
    assert ask("lessons") == []
    assert not (till / "AGENTS.md").exists()


def test_notes_are_saved_and_found_within_the_project(home, monkeypatch):
    async def conversation(client, call):
        assert "run --all" in (await call("next_packet"))["next"]
        assert not store_folder().exists()
        monkeypatch.chdir(repository(home / "till"))
        note = await call("remember", text="The staging database is called orchard", tags=["infra"])
        assert [hit["id"] for hit in (await call("search", query='"orchard" OR ('))["results"]] == [
            note["id"]
        ]
        monkeypatch.chdir(repository(home / "other"))
        assert (await call("search", query="orchard"))["results"] == []
        assert "The note is empty" in await call("remember", True, text=" ")
        assert "There is no issue 99" in await call("submit_packet", True, issue=99, rules=[])

    drive(server.build_server(open_workspace), conversation)


def test_long_lists_come_in_pages_and_hold_only_active_lessons(home, monkeypatch):
    monkeypatch.setattr(server, "PAGE_CHARACTERS", 10)
    project_with_candidates(till := home / "till")
    taught = [
        ask("teach", text, "--project", till)["id"] for text in ("Use tabs", "Sign commits", "Be brief")
    ]
    consolidate("retire", taught.pop(1))

    async def conversation(client, call):
        first = await call("list_lessons")
        second = await call("list_lessons", offset=first["next_offset"])
        assert [lesson["id"] for lesson in first["lessons"] + second["lessons"]] == taught
        assert (second["total"], second["next_offset"]) == (2, None)

    drive(server.build_server(partial(open_workspace, project=till)), conversation)


def test_a_handshake_that_follows_an_unanswered_probe_is_served():
    client = {"name": "slow", "version": "1"}
    envelope = {"protocolVersion": "2026-07-28", "clientInfo": client, "clientCapabilities": {}}
    probe = {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in envelope.items()}}
    hello = {"protocolVersion": "2025-06-18", "clientInfo": client, "capabilities": {}}
    lines = [
        json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}) + "\n"
        for method, params in {"server/discover": probe, "initialize": hello}.items()
    ]
    with start("mcp", stdin=subprocess.PIPE) as served:
        served.stdin.write("".join(lines))
        served.stdin.flush()
        reply = json.loads(served.stdout.readline())
    assert (reply["id"], reply["result"]["serverInfo"]["name"]) == ("initialize", "consolidate")


def test_an_agent_finds_only_its_own_projects_history(home, monkeypatch):
    type_turn(till := repository(home / "till"), "s1", "We chose integer cents because of rounding")
    consolidate("run", "--all")

    async def conversation(client, call):
        for folder, found in ((till, 1), (repository(home / "other"), 0), (home, 0)):
            monkeypatch.chdir(folder)
            assert len((await call("history", query="integer cents"))["results"]) == found

    drive(server.build_server(open_workspace), conversation)
