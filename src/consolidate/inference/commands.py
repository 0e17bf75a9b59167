"""Chat through a program: any command line, or a coding tool that is stripped of its tools."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from consolidate.errors import ModelError
from consolidate.inference import process
from consolidate.inference.chat import ChatModel, Completion, Schema, UnavailableError
from consolidate.text.terminal import shorten
from consolidate.tools.tool import Outcome, Tool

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

    def _send(self, prompt: str, schema: Schema | None) -> Completion:
        finished = process.run(
            "The command", self._command, prompt, env=self._env, cwd=None, timeout=self._timeout
        )
        if finished.code:
            kind = UnavailableError if finished.code in _NOT_RUNNABLE else ModelError
            raise kind(f"The command {_ended(finished, prompt)} Check that it runs by itself.")
        return Completion.to(prompt, finished.out)


class ToolChat(ChatModel):
    """A coding tool, run headless in an empty folder under the person's own login."""

    def __init__(self, tool: Tool, model: str = "", *, env: Mapping[str, str], timeout: float) -> None:
        self.program = tool.program
        self.name = f"{self.program}:{model}" if model else self.program
        self._tool = tool
        self._model = model
        self._env = env
        self._timeout = timeout

    def _send(self, prompt: str, schema: Schema | None) -> Completion:
        if not (executable := find_program(self.program, self._env)):
            raise UnavailableError(f"There is no {self.program} on PATH. Install it, or name another model.")
        prompt = _MENTION.sub(_INERT_AT, prompt)
        with tempfile.TemporaryDirectory(prefix="consolidate-", ignore_cleanup_errors=True) as scratch:
            (empty := Path(scratch, "empty")).mkdir()
            model = ["--model", named] if (named := self._model or self._tool.default_model) else []
            finished = process.run(
                self.program,
                [executable, *self._tool.arguments(Path(scratch)), *model],
                prompt,
                env={**self._env, **self._tool.variables, "PWD": str(empty)},
                cwd=empty,
                timeout=self._timeout,
            )
        outcome: Outcome = (finished.out, 0, 0)  # Output that has no events is the reply itself.
        for event in _events(finished.out):
            outcome = self._tool.read_output(event, outcome)
        remedy = f"Check that {self.program} is up to date and signed in."
        if isinstance(outcome, str):
            raise ModelError(f"{self.program} failed: {shorten(outcome, 200).rstrip('.')}. {remedy}")
        if finished.code:
            raise ModelError(f"{self.program} {_ended(finished, prompt)} {remedy}")
        reply = Completion.to(prompt, *outcome)
        return replace(reply, text=reply.text.replace(_INERT_AT, "@"))


def find_program(program: str, env: Mapping[str, str]) -> str | None:
    found = shutil.which(program, path=env.get("PATH", ""))
    return found and str(Path(found).absolute())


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


def _ended(finished: process.ProcessResult, prompt: str) -> str:
    """Say how a program failed. The queue keeps this, so an echo of the person's words is left out."""
    lines = [line.strip() for line in (finished.err.strip() or finished.out).splitlines()[-20:]]
    own = [line for line in lines if line not in prompt]
    said = f": {shorten(' '.join(own[-3:]), 300).rstrip('.')}" if own else ""
    return f"exited with status {finished.code}{said}."
