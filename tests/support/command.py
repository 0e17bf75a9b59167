"""Running the command as a person would."""

import json
import os
import pty
import select
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from typer.testing import CliRunner

from consolidate.cli.app import build_app

EXECUTABLE = str(Path(sys.executable).with_name("consolidate"))


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def consolidate(*arguments, code=0, stdin=None):
    """Run the command in this process, which is much quicker than starting one, and check its exit code."""
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return Outcome(result.exit_code, result.stdout, result.stderr)


def ask(*arguments, **options):
    """Run the command with --json, and return what it printed."""
    return consolidate(*arguments, "--json", **options).json


def start(*arguments, command=EXECUTABLE, **options):
    """Start the installed command as a process of its own."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([command, *map(str, arguments)], text=True, **(streams | options))


def finish(process, code=0):
    out, err = process.communicate(timeout=300)
    assert process.returncode == code, f"{out}\n{err}"
    return Outcome(code, out, err)


def at_terminal(*arguments, answers, code=0):
    """Run the installed command on a terminal. Each answer is a prompt to wait for and the line to type."""
    ours, theirs = pty.openpty()
    process = start(*arguments, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "dumb"})
    os.close(theirs)
    seen, answered, waiting = b"", 0, list(answers)
    try:
        while select.select([ours], [], [], 120)[0]:
            try:
                chunk = os.read(ours, 65536)
            except OSError:
                break
            if not chunk:
                break
            seen += chunk
            assert waiting or not seen[answered:].endswith(b"[q]uit: "), f"No answer for:\n{seen.decode()}"
            if waiting and waiting[0][0].encode() in seen[answered:]:
                answered = len(seen)
                os.write(ours, waiting.pop(0)[1].encode() + b"\n")
        assert process.wait(timeout=30) == code, seen.decode()
    finally:
        process.kill()
        process.wait()
        os.close(ours)
    assert not waiting, seen.decode()
    return seen.decode()
