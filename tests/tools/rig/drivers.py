"""How each coding tool is pointed at the mock, started, typed into, and made to act."""

import json
import time
from itertools import count

from rig.machine import INSTALLED
from rig.protocols import Call

KEY = "sk-fake-00000000000000000000"


class Driver:
    name: str
    program: str
    headless: tuple[str, ...]
    """The arguments before a prompt."""
    allowing: tuple[str, ...] = ()
    """Those with which it runs commands and edits without asking."""
    ready: str
    """On the screen once it takes a prompt."""
    leave = "/exit"
    server = "consolidate"

    def __init__(self, machine):
        self.machine, self.model = machine, machine.model
        self.configure(machine, machine.model.url)

    def ask(self, prompt, *arguments, folder=None):
        """Make one headless run, and return its requests."""
        first = len(self.model.requests)
        self.machine.run(
            self.program,
            *self.headless[:-1],
            *self.allowing,
            *arguments,
            self.headless[-1],
            prompt,
            folder=folder,
        )
        return self.model.requests[first:]

    def start(self, *arguments):
        self.machine.open_terminal(self.program, *arguments, *self.allowing)
        self.pass_dialogs()
        self.machine.see(self.ready)

    def pass_dialogs(self):
        pass

    def wait_for_server(self):
        """The steps of a script that marks time until our MCP server is up, which some tools do not wait for."""
        for _ in range(100):
            request = yield self.shell("sleep 0.3")
            if "next_packet" in request.text:
                return
        raise AssertionError("The MCP server was never offered.")

    def say(self, text):
        """Type a prompt, wait until the model's last words show, and return the turn's requests."""
        first = len(self.model.requests)
        self.enter(text, until=lambda: len(self.model.requests) > first)
        self.machine.wait_until(self._has_answered, "the model's reply")
        return self.model.requests[first:]

    def stop(self):
        self.enter(self.leave, until=lambda: self.machine.shows("ENDED-"))
        self.machine.see("ENDED-")
        self.machine.close_terminal()

    def enter(self, text, until):
        """Type a line. An Enter that follows too closely is taken for a part of a paste, so it is repeated."""
        machine = self.machine
        before = machine.screen().count(text[-12:])
        machine.type(text)
        machine.wait_until(lambda: machine.screen().count(text[-12:]) > before, f"the echo of {text!r}")
        self.press_until("Enter", until, f"the effect of {text!r}")

    def press_until(self, key, until, what):
        due = count(time.monotonic() + 0.3, 2)
        at = next(due)

        def press_when_due():
            nonlocal at
            if not (done := until()) and time.monotonic() > at:
                self.machine.press(key)
                at = next(due)
            return done

        self.machine.wait_until(press_when_due, what)

    def _has_answered(self):
        return self.machine.shows(f"Reply-{len(self.model.requests)}-ends")


class ClaudeCode(Driver):
    name, program = "claude-code", "claude"
    headless = ("-p",)
    allowing = (
        "--permission-mode",
        "default",
        "--allowedTools=Bash,Edit,Write,mcp__consolidate,mcp__plugin_consolidate_consolidate",
    )
    ready = "for shortcuts"

    def configure(self, machine, url):
        machine.env |= {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(machine.project): {"hasTrustDialogAccepted": True}},
        }
        machine.write({"~/.claude.json": state})
        (machine.home / ".claude").mkdir()

    def shell(self, command):
        return Call("Bash", {"command": command})

    def read(self, path):
        return Call("Read", {"file_path": str(self.machine.project / path)})

    def create(self, path, text):
        return Call("Write", {"file_path": str(self.machine.project / path), "content": text})

    def delegate(self, task):
        return Call("Agent", {"subagent_type": "general-purpose", "description": "A part", "prompt": task})

    def mcp(self, name, **arguments):
        return Call(f"mcp__{self.server}__{name}", arguments)


class Codex(Driver):
    name = program = "codex"
    headless = ("exec", "--")
    ready = "default · ~"

    def configure(self, machine, url):
        machine.env["MOCK_API_KEY"] = KEY
        config = f"""\
model_provider = "mock"
check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "danger-full-access"
analytics.enabled = false
feedback.enabled = false
[features]
daemon_updates = false
apps = false
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
[projects."{machine.project}"]
trust_level = "trusted"
"""
        machine.write({"~/.codex/config.toml": config})

    def start(self, *arguments):
        # Its daemon would copy 400 MB into the home folder, and report a session's end a minute late.
        super().start(*arguments, "--no-daemon")

    def pass_dialogs(self):
        machine = self.machine
        machine.wait_until(lambda: machine.shows("Hooks need review") or machine.shows(self.ready), "Codex")
        if machine.shows("Hooks need review"):
            # It drops the keys that come just as a dialog opens.
            self.press_until("Down", lambda: machine.shows("\u203a 2. Trust all"), "the second choice")
            self.press_until("Enter", lambda: machine.shows(self.ready), "Codex's prompt")

    def shell(self, command):
        return self._exec("exec_command", {"cmd": command})

    def read(self, path):
        return self.shell(f"cat {path}")

    def create(self, path, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return self._exec("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch")

    def delegate(self, task):
        return Call("collaboration.spawn_agent", {"task_name": "part", "message": task, "fork_turns": "none"})

    def mcp(self, name, **arguments):
        return self._exec(f"mcp__consolidate__{name}", arguments)

    def wait_for_server(self):
        # Its requests do not list the tools of MCP servers.
        for _ in range(100):
            request = yield Call(
                "exec", "await tools.exec_command({cmd: 'sleep 0.3'}); text(Object.keys(tools))"
            )
            if "next_packet" in request.news:
                return
        raise AssertionError("The MCP server was never offered.")

    def _exec(self, tool, argument):
        return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")


class Gemini(Driver):
    name = program = "gemini"
    headless = ("-p",)
    allowing = ("--approval-mode", "yolo")
    ready = "Type your message"
    leave = "/quit"

    def configure(self, machine, url):
        # It would otherwise start itself a second time, with more memory.
        machine.env |= {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        trusted = {str(machine.project): "TRUST_FOLDER"}
        machine.write({"~/.gemini/settings.json": settings, "~/.gemini/trustedFolders.json": trusted})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def create(self, path, text):
        return Call("write_file", {"file_path": path, "content": text})

    def delegate(self, task):
        return Call("invoke_agent", {"agent_name": "generalist", "prompt": task})

    def mcp(self, name, **arguments):
        return Call(f"mcp_consolidate_{name}", arguments)


class Copilot(Driver):
    name = program = "copilot"
    headless = ("-p",)
    allowing = ("--allow-tool=shell", "--allow-tool=write", "--allow-tool=consolidate")
    ready = "commands"

    def configure(self, machine, url):
        machine.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "m",
            # It unpacks 235 MB there on first use.
            "XDG_CACHE_HOME": str(INSTALLED / "cache"),
        }
        machine.write({"~/.copilot/config.json": {"trustedFolders": [str(machine.project)]}})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "A step"})

    def read(self, path):
        return Call("view", {"path": str(self.machine.project / path)})

    def create(self, path, text):
        return Call("create", {"path": str(self.machine.project / path), "file_text": text})

    def delegate(self, task):
        kind = {"agent_type": "general-purpose", "mode": "sync"}
        return Call("task", {"name": "part", "description": "A part", "prompt": task, **kind})

    def mcp(self, name, **arguments):
        return Call(f"consolidate-{name}", arguments)


class Opencode(Driver):
    name = program = "opencode"
    headless = ("run", "--")
    ready = "ctrl+p"

    def configure(self, machine, url):
        off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        machine.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"npm_config_offline": "true"}
        options = {"baseURL": f"{url}/v1", "apiKey": KEY}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        settings = {
            "autoupdate": False,
            "share": "disabled",
            "model": "mock/m",
            "provider": {"mock": provider},
        }
        machine.write({"~/.config/opencode/opencode.json": settings})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "A step"})

    def read(self, path):
        return Call("read", {"filePath": str(self.machine.project / path)})

    def create(self, path, text):
        return Call("write", {"filePath": str(self.machine.project / path), "content": text})


DRIVERS = {driver.name: driver for driver in (ClaudeCode, Codex, Gemini, Copilot, Opencode)}
WITH_HOOKS = ["claude-code", "codex", "gemini", "copilot"]
