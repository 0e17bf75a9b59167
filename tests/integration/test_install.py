import codecs
import json
import shlex
import subprocess
import tomllib

import pytest

from consolidate import tools
from support.coding_tool import HOOK
from support.command import EXECUTABLE, ask, consolidate
from support.worktrees import lay_out
from support.world import snapshot, store_folder

THEIRS = {"hooks": [{"type": "command", "command": "echo hello"}]}
USED = {
    ".claude/settings.json": json.dumps({"model": "é", "hooks": {"SessionStart": [THEIRS]}}, indent=4),
    ".claude.json": '{"mcpServers":{"db":{"command":"db"}},"startups":3}',
    ".codex/hooks.json": "{}\n",
    ".codex/config.toml": '# Mine\nmodel = "m"  # why\n\n[mcp_servers.db]\ncommand = "db"\n\n[tui]\nx = 1\n',
    ".gemini/settings.json": '{\r\n\t// Mine\r\n\t"theme": "dark", /* why */\r\n}\r\n',
}


def read(path):
    return json.loads(path.read_bytes())


@pytest.mark.parametrize(
    ("tool", "file", "prompt", "timeout"),
    [
        ("claude-code", ".claude/settings.json", "UserPromptSubmit", 5),
        ("codex", ".codex/hooks.json", "UserPromptSubmit", 3),
        ("gemini", ".gemini/settings.json", "BeforeAgent", 5000),
    ],
)
def test_each_tool_gets_its_own_events_and_unit_of_time(home, tool, file, prompt, timeout):
    consolidate("install", tool)
    hooks = read(home / file)["hooks"]
    calls = (
        ["BeforeTool", "AfterTool", "AfterAgent"]
        if tool == "gemini"
        else ["PreToolUse", "PostToolUse", "Stop"]
    )
    assert list(hooks) == ["SessionStart", prompt, *calls, "SessionEnd"]
    [[handler]] = (group["hooks"] for group in hooks[prompt])
    assert shlex.split(handler["command"])[:4] == [HOOK, tool, "--store", str(store_folder())]
    assert handler["timeout"] == timeout


def test_the_server_is_registered_and_all_else_stays(home):
    lay_out(home, USED)
    assert "/hooks" in consolidate("install").err
    server = {"command": EXECUTABLE, "args": ["mcp", "--store", str(store_folder())]}
    both = {"db": {"command": "db"}, "consolidate": server}
    assert read(home / ".claude.json") == {"mcpServers": both, "startups": 3}
    assert tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"] == both
    assert read(home / ".claude/settings.json")["hooks"]["SessionStart"][0] == THEIRS
    gemini = (home / ".gemini/settings.json").read_bytes()
    assert b"// Mine" in gemini
    assert b"mcpServers" in gemini
    assert gemini.count(b"\n") == gemini.count(b"\r\n")


def test_a_second_install_changes_nothing_and_uninstall_restores_every_byte(home):
    lay_out(home, USED)
    before = snapshot(home)
    consolidate("install")
    installed = snapshot(home)
    assert [tool["changed"] for tool in ask("install")["tools"]] == [[], [], []]
    assert snapshot(home) == installed
    consolidate("uninstall")
    assert snapshot(home) == before
    assert consolidate("uninstall").out.count("not installed") == 4


@pytest.mark.parametrize(
    "config", ["", "a = 1", "a = 1\r\nb = 2\n", "a = 1\r\n", 'mcp_servers = { db = { command = "db" } }\n']
)
def test_codex_settings_of_any_shape_keep_their_meaning(home, config):
    lay_out(home, {".codex/config.toml": config})
    file = home / ".codex/config.toml"
    consolidate("install")
    consolidate("install", "--store", home / "other")
    assert tomllib.loads(file.read_text())["mcp_servers"]["consolidate"]["args"][-1] == str(home / "other")
    consolidate("uninstall")
    assert tomllib.loads(file.read_text()) == tomllib.loads(config)
    assert "{" in config or file.read_bytes() == config.encode()


@pytest.mark.parametrize(
    ("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]
)
def test_an_encoding_a_link_and_a_mode_are_kept(home, mark, encoding):
    lay_out(home, {".gemini/settings.json": "-> ../dotfiles.json"})
    (real := home / "dotfiles.json").write_bytes(mark + '{"name": "Zoë"}'.encode(encoding))
    real.chmod(0o600)
    consolidate("install")
    assert real.read_bytes().startswith(mark)
    assert list(read(real)) == ["name", "hooks", "mcpServers"]
    assert real.stat().st_mode & 0o777 == 0o600


def test_a_dry_run_shows_the_change_without_secrets_and_makes_none(home):
    token = "ghp_" + "a1B2" * 9
    lay_out(home, {".gemini/settings.json": json.dumps({"token": token}, indent=2)})
    before = snapshot(home.parent)
    shown = consolidate("install", "--dry-run").out
    assert '+    "SessionEnd": [' in shown
    assert token not in shown
    assert snapshot(home.parent) == before
    consolidate("install")
    before = snapshot(home.parent)
    assert '-    "SessionEnd": [' in consolidate("uninstall", "--dry-run").out
    assert snapshot(home.parent) == before


def test_an_old_entry_is_brought_up_to_date_where_it_stands(home):
    old = {"type": "command", "command": "/gone/bin/consolidate-hook claude-code", "timeout": 9}
    hooks = {"SessionStart": [{"hooks": [old, *THEIRS["hooks"]]}, {"matcher": "clear", "hooks": [old]}]}
    lay_out(home, {".claude/settings.json": json.dumps({"hooks": hooks})})
    consolidate("install")
    [group] = read(home / ".claude/settings.json")["hooks"]["SessionStart"]
    assert [(each["command"].split()[0], each.get("timeout")) for each in group["hooks"]] == [
        (HOOK, 9),
        ("echo", None),
    ]
    consolidate("uninstall")
    assert read(home / ".claude/settings.json") == {"hooks": {"SessionStart": [THEIRS]}}


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        (".codex/hooks.json", '{"hooks": ', "not valid JSON"),
        (".codex/hooks.json", "[]", "does not hold a JSON object"),
        (".codex/hooks.json", '{"hooks": {"SessionEnd": "x"}}', "hooks.SessionEnd is not a list"),
        (".codex/config.toml", "[tui", "not valid TOML"),
        (".codex/config.toml", "mcp_servers = 3", "mcp_servers is not a table"),
    ],
)
def test_a_tool_with_broken_settings_is_left_as_it_is_and_fails_alone(home, file, text, cause):
    lay_out(home, {file: text, ".gemini/": ""})
    before = snapshot(home / ".codex")
    assert cause in consolidate("install", code=1).err
    assert snapshot(home / ".codex") == before
    assert "hooks" in read(home / ".gemini/settings.json")


def test_the_tools_own_variables_move_their_settings(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    consolidate("install", "claude-code")
    assert sorted(path.name for path in home.rglob("*.json")) == [".claude.json", "settings.json"]
    assert not (home / ".claude.json").exists()


def test_without_a_tool_it_says_where_it_looked_and_makes_no_store(home):
    assert str(home / ".codex") in consolidate("install", code=1).err
    assert "claude-code, codex, gemini" in consolidate("install", "vim", code=2).err
    assert not store_folder().exists()


def test_the_command_survives_an_odd_folder_and_a_removed_package(home):
    store = home / "it's a $tore"
    consolidate("install", "gemini", "--store", store)
    command = read(home / ".gemini/settings.json")["hooks"]["BeforeAgent"][0]["hooks"][0]["command"]
    for spelled in (command, command.replace(HOOK, str(home / "gone"))):
        assert subprocess.run(["sh", "-c", spelled], input=b"{", capture_output=True).returncode == 0
    assert [fault["count"] for fault in ask("status", "--store", store)["faults"]] == [1]


def test_uninstall_needs_no_store(home):
    consolidate("install", "gemini")
    (store_folder() / "consolidate.db").write_text("damaged")
    consolidate("uninstall")
    assert not (home / ".gemini").exists()


def test_what_install_created_goes_unless_it_holds_something_else(home):
    for tool in ("claude-code", "codex", "gemini"):
        consolidate("install", tool)
    (home / ".claude.json").write_text(json.dumps(read(home / ".claude.json") | {"startups": 3}))
    (home / ".codex/auth.json").write_text("{}")
    consolidate("uninstall")
    left = sorted(path.relative_to(home).as_posix() for path in home.rglob("*"))
    assert left == [".claude.json", ".codex", ".codex/auth.json"]
    assert read(home / ".claude.json") == {"startups": 3}

    lay_out(home, {".gemini/settings.json": "{}\n"})
    consolidate("install", "gemini")
    consolidate("uninstall")
    assert read(home / ".gemini/settings.json") == {}


def test_copilot_gets_a_file_of_its_own_form_which_goes_again(home):
    lay_out(home, {".copilot/mcp-config.json": '{"mcpServers": {"db": {"command": "db"}}}'})
    before = snapshot(home)
    consolidate("install")
    hooks = read(home / ".copilot/hooks/consolidate.json")
    assert (hooks["version"], len(hooks["hooks"])) == (1, 6)
    assert shlex.split(hooks["hooks"]["PreToolUse"][0]["bash"])[:2] == [HOOK, "copilot"]
    assert read(home / ".copilot/mcp-config.json")["mcpServers"]["consolidate"]["tools"] == ["*"]
    assert ask("install")["tools"][0]["changed"] == []
    consolidate("uninstall")
    assert snapshot(home) == before


def test_on_windows_a_path_with_a_space_is_called_as_each_shell_needs():
    words = [r"C:\Users\Jo O'Neil\consolidate-hook.exe", "x", "--store", r"C:\$tore"]
    handlers = {name: tool.handler(words, windows=True) for name, tool in tools.with_hooks().items()}
    line = r"& 'C:\Users\Jo O''Neil\consolidate-hook.exe' 'x' '--store' 'C:\$tore'; exit 0"
    assert (
        handlers["codex"]["command"]
        == handlers["gemini"]["command"]
        == handlers["copilot"]["powershell"]
        == line
    )
    assert [handlers["claude-code"]["command"], *handlers["claude-code"]["args"]] == words
