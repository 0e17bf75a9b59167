"""Chat through a program: any command line, or a coding tool that is stripped of its tools."""

import json
import os
import re
import shutil
import sys
import tempfile
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from consolidate.errors import ModelError
from consolidate.inference import process
from consolidate.inference.chat import ChatModel, Reply, Schema, UnavailableError
from consolidate.text.terminal import shorten

_NOT_RUNNABLE = (126, 127)
# Coding tools read `@path` in a prompt as "attach this file". The full-width sign means nothing to them.
_MENTION = re.compile(r"(?<![A-Za-z0-9])@")
_INERT_AT = "＠"


class CommandChat(ChatModel):
    """A shell command, run in the current folder with the prompt on stdin and the reply on stdout."""

    name = "the command"

    def __init__(self, command: str, *, env: Mapping[str, str], timeout: float) -> None:
        self._command = command
        self._env = env
        self._timeout = timeout

    def _send(self, prompt: str, schema: Schema | None) -> Reply:
        shell = [os.environ["COMSPEC"], "/c"] if sys.platform == "win32" else ["/bin/sh", "-c"]
        finished = process.run(
            "The command", [*shell, self._command], prompt, env=self._env, cwd=None, timeout=self._timeout
        )
        if finished.code:
            kind = UnavailableError if finished.code in _NOT_RUNNABLE else ModelError
            raise kind(f"The command {_ended(finished, prompt)} Check that it runs by itself.")
        return Reply.to(prompt, finished.out)


class ToolChat(ChatModel):
    """A coding tool, run headless in an empty folder under the person's own login."""

    program: ClassVar[str]
    variables: ClassVar[Mapping[str, str]] = {}

    def __init__(self, model: str = "", *, env: Mapping[str, str], timeout: float) -> None:
        self.name = f"{self.program}:{model}" if model else self.program
        self._model = model
        self._env = env
        self._timeout = timeout

    @classmethod
    def find(cls, env: Mapping[str, str]) -> str | None:
        found = shutil.which(cls.program, path=env.get("PATH", ""))
        return found and str(Path(found).absolute())

    @abstractmethod
    def _arguments(self, scratch: Path) -> list[str]:
        """Return the flags. Files that they name go in `scratch`, outside the tool's folder."""

    @abstractmethod
    def _read(self, prompt: str, event: Any, so_far: Reply | str) -> Reply | str:
        """Take in one JSON value of the output. A string stands for the tool's complaint."""

    def _send(self, prompt: str, schema: Schema | None) -> Reply:
        if not (executable := self.find(self._env)):
            raise UnavailableError(f"There is no {self.program} on PATH. Install it, or name another model.")
        prompt = _MENTION.sub(_INERT_AT, prompt)
        with tempfile.TemporaryDirectory(prefix="consolidate-", ignore_cleanup_errors=True) as scratch:
            (empty := Path(scratch, "empty")).mkdir()
            model = ["--model", self._model] if self._model else []
            finished = process.run(
                self.program,
                [executable, *self._arguments(Path(scratch)), *model],
                prompt,
                env={**self._env, **self.variables, "PWD": str(empty)},
                cwd=empty,
                timeout=self._timeout,
            )
        outcome = self._outcome(prompt, finished.out)
        remedy = f"Check that {self.program} is up to date and signed in."
        if isinstance(outcome, str):
            raise ModelError(f"{self.program} failed: {shorten(outcome, 200).rstrip('.')}. {remedy}")
        if finished.code:
            raise ModelError(f"{self.program} {_ended(finished, prompt)} {remedy}")
        return replace(outcome, text=outcome.text.replace(_INERT_AT, "@"))

    def _outcome(self, prompt: str, output: str) -> Reply | str:
        """Fold the output's events into one reply. Output that has none is the reply itself."""
        outcome: Reply | str = Reply.to(prompt, output)
        for event in _events(output):
            outcome = self._read(prompt, event, outcome)
        return outcome


class ClaudeChat(ToolChat):
    program = "claude"

    def _arguments(self, scratch: Path) -> list[str]:
        return [
            "-p",
            *("--tools", ""),
            *("--output-format", "json"),
            *("--settings", '{"disableAllHooks":true}'),
            "--strict-mcp-config",
            "--disable-slash-commands",
            "--no-session-persistence",
        ]

    def _read(self, prompt: str, event: Any, so_far: Reply | str) -> Reply | str:
        match event:
            case {"type": "result", "is_error": True}:
                return str(event.get("result") or event.get("subtype"))
            case {"result": str(text)}:
                usage = event.get("usage")
                sent = _total(usage, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
                return Reply.to(prompt, text, sent, _total(usage, "output_tokens"))
        return so_far


class CodexChat(ToolChat):
    program = "codex"
    _FEATURES_OFF = ("shell_tool", "unified_exec", "view_image", "multi_agent", "apps", "plugins", "hooks")

    def _arguments(self, scratch: Path) -> list[str]:
        # Codex has no one switch for its tools. Its MCP servers go with the person's config.
        settings = ['web_search="disabled"', *(f"features.{name}=false" for name in self._FEATURES_OFF)]
        return [
            "exec",
            *("--sandbox", "read-only"),
            *(argument for setting in settings for argument in ("-c", setting)),
            "--ignore-user-config",
            "--skip-git-repo-check",
            "--ephemeral",
            "--json",
        ]

    def _read(self, prompt: str, event: Any, so_far: Reply | str) -> Reply | str:
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                return Reply.to(prompt, text)
            case {"type": "turn.completed", "usage": usage} if isinstance(so_far, Reply):
                return Reply.to(
                    prompt, so_far.text, _total(usage, "input_tokens"), _total(usage, "output_tokens")
                )
            case {"type": "turn.failed", "error": {"message": message}} | {
                "type": "error",
                "message": message,
            }:
                return str(message)
        return so_far


class GeminiChat(ToolChat):
    program = "gemini"
    # Headless Gemini stops in a folder that it does not trust. This one is ours, and empty.
    variables: ClassVar[Mapping[str, str]] = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def _arguments(self, scratch: Path) -> list[str]:
        policy = scratch / "no-tools.toml"
        policy.write_text('[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n', encoding="utf-8")
        return [
            *("--policy", str(policy)),
            *("--extensions", "none"),
            *("--allowed-mcp-server-names", "none"),
            *("--output-format", "json"),
            *("--prompt", "Reply as asked above."),
        ]

    def _read(self, prompt: str, event: Any, so_far: Reply | str) -> Reply | str:
        match event:
            case {"error": {"message": message}}:
                return str(message)
            case {"response": str(text), "stats": {"models": dict(models)}}:
                counts = [model.get("tokens") for model in models.values() if isinstance(model, dict)]
                sent = sum(_total(tokens, "prompt") for tokens in counts)
                return Reply.to(prompt, text, sent, sum(_total(t, "candidates", "thoughts") for t in counts))
            case {"response": str(text)}:
                return Reply.to(prompt, text)
        return so_far


TOOLS: dict[str, type[ToolChat]] = {tool.program: tool for tool in (ClaudeChat, CodexChat, GeminiChat)}


def _events(output: str) -> Iterator[Any]:
    """Yield each JSON value that starts a line, and the members of a list. Tools print notices between them."""
    decoder, end = json.JSONDecoder(), 0
    for line in re.finditer(r"^[{\[]", output, re.MULTILINE):
        if line.start() >= end:
            try:
                value, end = decoder.raw_decode(output, line.start())
            except (ValueError, RecursionError):
                continue
            yield from value if isinstance(value, list) else [value]


def _total(usage: object, *keys: str) -> int:
    counts = [usage.get(key) for key in keys] if isinstance(usage, dict) else []
    return sum(count for count in counts if isinstance(count, int))


def _ended(finished: process.Finished, prompt: str) -> str:
    """Say how a program failed. The queue keeps this, so an echo of the person's words is left out."""
    lines = [line.strip() for line in (finished.err.strip() or finished.out).splitlines()[-20:]]
    own = [line for line in lines if line not in prompt]
    said = f": {shorten(' '.join(own[-3:]), 300).rstrip('.')}" if own else ""
    return f"exited with status {finished.code}{said}."
