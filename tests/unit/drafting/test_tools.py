"""The presets, against stand-in executables that print what the real tools are documented to."""

import json
import os
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest

from consolidate.errors import ModelError
from consolidate.inference.chat import UnavailableError
from consolidate.inference.chat_choice import choose_chat, installed_tools
from consolidate.inference.ollama import base_url
from consolidate.settings import DraftingSettings
from consolidate.text.markers import DRAFT_MARKER
from support.drafting import Worker, has_ended, install_tool

OUTPUTS = {
    "claude": [
        {
            "type": "result",
            "is_error": False,
            "result": "hello",
            "usage": {"input_tokens": 3, "cache_read_input_tokens": 4, "output_tokens": 2},
        }
    ],
    "codex": [
        {"type": "error", "message": "Reconnecting"},
        {"type": "item.completed", "item": {"type": "reasoning", "text": "hm"}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "hello"}},
        {"type": "turn.completed", "usage": {"input_tokens": 7, "output_tokens": 2}},
    ],
    "gemini": [{"response": "hello", "stats": {"models": {"m": {"tokens": {"prompt": 7, "candidates": 2}}}}}],
}
FAILURES = {
    "claude": {"type": "result", "is_error": True, "result": "Not logged in"},
    "codex": {"type": "turn.failed", "error": {"message": "Not logged in"}},
    "gemini": {"error": {"message": "Not logged in"}},
}
every_tool = pytest.mark.parametrize("name", OUTPUTS)


def ask(named, prompt="Hi", timeout=30):
    return choose_chat(named, DraftingSettings(timeout=timeout), os.environ).ask(prompt)


def printing(*events):
    text = "\n".join(["[notice] an update is available", *(json.dumps(event) for event in events)])
    return f"print({text!r})"


@every_tool
def test_a_tool_runs_in_an_empty_folder_that_is_then_removed(name, home, monkeypatch):
    tool = install_tool(home, monkeypatch, name, printing(*OUTPUTS[name]))
    reply = ask(f"{name}:quick")
    assert (reply.text, reply.input_tokens, reply.output_tokens, reply.estimated) == ("hello", 7, 2, False)
    [call] = tool.calls
    assert call["prompt"] == f"{DRAFT_MARKER}\nHi"
    assert call["arguments"][-2:] == ["--model", "quick"]
    assert call["files"] == []
    assert not Path(call["cwd"]).parent.exists()
    assert installed_tools(os.environ) == [name]


@pytest.mark.parametrize(
    ("name", "flags", "pairs"),
    [
        ("claude", {"-p", "--no-session-persistence", "--strict-mcp-config"}, {("--tools", "")}),
        (
            "codex",
            {"exec", "--ephemeral", "--ignore-user-config", "--skip-git-repo-check"},
            {
                ("--sandbox", "read-only"),
                ("-c", "features.shell_tool=false"),
                ("-c", 'web_search="disabled"'),
            },
        ),
        ("gemini", {"--prompt", "--policy"}, {("--extensions", "none")}),
    ],
)
def test_a_tool_is_headless_and_has_no_tools(name, flags, pairs, home, monkeypatch):
    tool = install_tool(home, monkeypatch, name, "")
    ask(name)
    arguments = tool.calls[0]["arguments"]
    assert flags <= set(arguments)
    assert pairs <= set(pairwise(arguments))


def test_gemini_keeps_one_harmless_tool_and_is_given_a_model(home, monkeypatch):
    code = "print(open(sys.argv[sys.argv.index('--policy') + 1]).read())"
    tool = install_tool(home, monkeypatch, "gemini", code)
    assert tomllib.loads(ask("gemini").text)["rule"] == [
        {"toolName": "*", "decision": "deny", "priority": 998},
        {"toolName": "update_topic", "decision": "allow", "priority": 999},
    ]
    assert tool.calls[0]["arguments"][-2:] == ["--model", "flash"]


def test_a_mention_cannot_make_a_tool_attach_a_file(home, monkeypatch):
    tool = install_tool(home, monkeypatch, "claude", "print(prompt)")
    assert "see @notes.md and pkg@2" in ask("claude", "see @notes.md and pkg@2").text
    assert "@notes.md" not in tool.calls[0]["prompt"]


@every_tool
def test_a_tools_complaint_is_passed_on(name, home, monkeypatch):
    install_tool(home, monkeypatch, name, printing(FAILURES[name]))
    with pytest.raises(ModelError, match=f"Not logged in. Check that {name} is up to date and signed in"):
        ask(name)


def test_a_failure_is_explained_without_an_echo_of_the_prompt(home, monkeypatch):
    install_tool(home, monkeypatch, "codex", "sys.exit('unknown flag\\n' + prompt)")
    with pytest.raises(ModelError, match=r"status 1: unknown flag\. Check"):
        ask("codex", "private words")


@pytest.mark.parametrize("named", ["claude", "command:./nothing-here"])
def test_a_missing_program_is_explained(named):
    with pytest.raises(UnavailableError, match=r"no claude on PATH|not found|No such file"):
        ask(named)


def test_a_command_is_a_shell_line_that_need_not_read_the_prompt():
    assert ask("command:echo a:b | sed s/a/c/", "x" * 500_000).text == "c:b\n"


def test_a_command_can_tell_that_we_started_it():
    assert ask("command:echo $CONSOLIDATE_OWN_CALL").text == "1\n"


def test_a_noisy_stderr_does_no_harm(home):
    worker = Worker(home / "worker", "sys.stderr.write('x' * 5_000_000); print('fine')")
    assert ask(worker.model).text == "fine\n"


def test_what_a_command_leaves_running_is_ended():
    assert has_ended(int(ask("command:sleep 60 & echo $!").text))


@pytest.mark.parametrize("host", ['"box:1234"', "'box:1234'", ' " box:1234 " '])
def test_ollamas_address_may_stand_in_quotation_marks_as_cmd_leaves_it(host):
    assert base_url(host) == "http://box:1234"
