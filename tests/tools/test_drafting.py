"""A whole packet reaches the model, through each `--with` preset and through MCP."""

import re
import shlex

import pytest

from rig.drivers import WITH_HOOKS
from rig.history import typed_before
from rig.machine import INSTALLED
from support.command import ask, consolidate

FILLER = 'so that "C:\\totals" add up, и проверь скидки. ' + "Mind the rounding. " * 10
MESSAGES = [f"Please rework part{number}x {FILLER}" for number in range(200)]
# Codex has no switch for these. `exec` runs JavaScript without files or network, and can only try a patch.
HARMLESS = {
    "claude-code": set(),
    "gemini": {"update_topic"},
    "codex": {"exec", "wait", "sleep", "request_user_input_async", "send_message_to_user_async"},
}


def numbers_in(text):
    return {int(number) for number in re.findall(r"part(\d+)x", text)}


@pytest.mark.parametrize("tool", HARMLESS, indirect=True)
def test_a_preset_sends_every_message_and_offers_no_tool(tool, machine, model):
    typed_before(machine, MESSAGES)
    consolidate("install", tool.name)
    machine.write({"~/.claude/CLAUDE.md": "My own habits", "AGENTS.md": "The habits of the till"})
    if tool.name == "codex":
        # The preset leaves out the person's settings, and the mock's address with them.
        provider = f'model_providers.mock={{name="mock",base_url="{model.url}/v1",env_key="MOCK_API_KEY"}}'
        real = shlex.join([str(INSTALLED / "node_modules/.bin/codex")])
        wrapper = f'#!/bin/sh\nexec {real} "$@" -c model_provider=mock -c {shlex.quote(provider)}\n'
        machine.write({"codex": wrapper}, machine.programs)
        (machine.programs / "codex").chmod(0o755)
        model.play(
            step for step in [tool.create(machine.project / "written.txt", "x"), tool.shell("echo $HOME")]
        )
    model.idle = '{"rules": []}'
    machine.run("consolidate", "run", "rule-drafter", "--with", tool.program)
    request, *again = (each for each in model.requests + model.asides if numbers_in(each.text))
    assert len(again) == (2 if tool.name == "codex" else 0)
    assert not (machine.project / "written.txt").exists()
    assert numbers_in(request.text) == set(range(len(MESSAGES)))
    assert set(request.tools) <= HARMLESS[tool.name]
    assert "habits" not in request.text
    assert all("exec_command is not a function" in each.news for each in again[1:])
    assert "has not fired yet" in consolidate("doctor").out or tool.name == "codex"


@pytest.mark.parametrize("tool", WITH_HOOKS, indirect=True)
def test_every_message_arrives_through_mcp(tool, machine, model):
    typed_before(machine, MESSAGES)
    consolidate("install", tool.name)
    arrived = set()

    def agent():
        yield from tool.wait_for_server()
        while issue := re.search(r"issue\W+(\d+)", (packet := (yield tool.mcp("next_packet")).news)):
            arrived.update(numbers_in(packet))
            yield tool.mcp("submit_packet", issue=int(issue[1]), rules=[])

    model.play(agent())
    tool.ask("Find my rules")
    assert arrived == set(range(len(MESSAGES)))
    assert ask("status")["agents"]["rule-drafter"]["open"] == 0
