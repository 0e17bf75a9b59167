"""The plugin, installed in each tool's own way."""

import re
from pathlib import Path

import pytest

from rig.history import RULES, typed_before
from support.coding_tool import wait_for_worker
from support.command import ask, consolidate

CHECKOUT = Path(__file__).parents[2]
EVERY_TOOL = pytest.mark.parametrize("tool", ["claude-code", "codex", "gemini"], indirect=True)


@pytest.fixture(autouse=True)
def plugin(tool, machine):
    if tool.name == "gemini":
        machine.run("gemini", "extensions", "install", CHECKOUT / "plugin", "--consent", stdin="y\n")
    else:
        machine.run(tool.program, "plugin", "marketplace", "add", CHECKOUT)
        machine.run(
            tool.program, "plugin", "add" if tool.name == "codex" else "install", "consolidate@consolidate"
        )


@EVERY_TOOL
def test_the_agent_drafts_and_the_person_answers_there_and_then(tool, machine, model):
    remarks = ["Why a float again?", "That total is off by a cent", "Cents, please"]
    typed_before(machine, remarks)
    tool.server = "plugin_consolidate_consolidate" if tool.name == "claude-code" else tool.server

    def agent():
        yield from tool.wait_for_server()
        while issue := re.search(r"issue\W+(\d+)", (packet := (yield tool.mcp("next_packet")).news)):
            numbers = sorted({int(number) for number in re.findall(r"n\[(\d)\] ", packet)})
            rules = [{"rule": rule, "evidence": numbers} for rule in RULES if numbers]
            yield tool.mcp("submit_packet", issue=int(issue[1]), rules=rules)
        yield tool.mcp("ask_person")
        yield "rule y\nReply-{number}-ends"

    model.play(agent())
    tool.start()
    assert "find-rules" in tool.say("Find my rules")[0].text
    first, second, third = ask("candidates")
    for candidate, answer in ((first, "rule y team"), (second, "rule next"), (third, "rule n")):
        machine.see(candidate["question"])
        tool.say(answer)
    machine.see("no more questions")
    assert not machine.shows("Invalid hook")
    tool.stop()
    machine.wait_until(lambda: len(ask("candidates")) == 1, "the answers")
    wait_for_worker()
    statuses = {each["id"]: each["status"] for each in ask("candidates", "--all")}
    assert statuses == {first["id"]: "accepted", second["id"]: "open", third["id"]: "rejected"}
    assert "the plugin's hook last fired" in consolidate("doctor").out
    assert ask("status")["faults"] == []


@EVERY_TOOL
def test_with_install_too_each_hook_runs_once(tool, machine):
    consolidate("install", tool.name)
    tool.start()
    tool.say("rule y")
    machine.see("asked nothing in this session")
    assert machine.screen().count("asked nothing") == 1


@EVERY_TOOL
def test_a_missing_program_gets_one_line_and_blocks_nothing(tool, machine, model):
    for program in machine.programs.iterdir():
        program.unlink()
    model.play(step for step in [tool.shell("touch done")])
    tool.start()
    tool.say("Get it done")
    assert (machine.project / "done").exists()
    assert machine.screen().count("the plugin does nothing until") == 1
