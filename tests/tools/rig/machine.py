"""A person's machine: a scratch home, one git project, an environment made from nothing, and a terminal."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

INSTALLED = Path(__file__).parents[3] / ".tools"
SECONDS = 120


def require_isolation():
    if others := {name for _, name in socket.if_nameindex()} - {"lo"}:
        raise RuntimeError(
            f"No coding tool is started beside {', '.join(sorted(others))}. Use `make test-tools`."
        )


class Machine:
    def __init__(self, home, model):
        self.home, self.model = home, model
        self.project = home / "till"
        (scratch := home.parent / "tmp").mkdir()
        # The product's programs have a folder of their own, so that a test can take them away.
        (programs := home.parent / "bin").mkdir()
        for name in ("consolidate", "consolidate-hook"):
            (programs / name).symlink_to(Path(sys.executable).with_name(name))
        self.programs = programs
        path = [programs, INSTALLED / "node_modules/.bin", INSTALLED / "bin", "/usr/bin", "/bin"]
        self.env = {
            "HOME": str(home),
            "TMPDIR": str(scratch),
            "PATH": os.pathsep.join(map(str, path)),
            "CONSOLIDATE_HOME": os.environ["CONSOLIDATE_HOME"],
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
            **{name: value for name, value in os.environ.items() if name.startswith("GIT_")},
        }

    def write(self, files, under=None):
        """Write files, by default in the project. A dictionary is written as JSON."""
        for name, content in files.items():
            path = self.home / name[2:] if name.startswith("~/") else (under or self.project) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))

    def run(self, *command, folder=None, stdin=""):
        """Run a program to its end, and return what it printed."""
        require_isolation()
        folder = folder or self.project
        done = subprocess.run(
            list(map(str, command)),
            env=self.env | {"PWD": str(folder)},
            cwd=folder,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=SECONDS,
        )
        self._raise_faults()
        assert done.returncode == 0, f"{command} exited with {done.returncode}:\n{done.stdout}\n{done.stderr}"
        return done.stdout + done.stderr

    def open_terminal(self, *command):
        require_isolation()
        line = f"{shlex.join(map(str, command))}; echo ENDED-$?; exec sleep {SECONDS * 10}"
        # The server outlives its sessions, so that the next one never meets it while it is ending.
        self._tmux("start-server", ";", "set-option", "-s", "exit-empty", "off")
        self._tmux("new-session", "-d", "-x", "200", "-y", "150", line)

    def close_terminal(self):
        self._tmux("kill-session")

    def screen(self):
        return self._tmux("capture-pane", "-p", "-J", "-S", "-")

    def shows(self, text):
        """Whether the screen has a text, however the tool has wrapped and framed it."""
        return _bare(text) in _bare(self.screen())

    def see(self, text):
        self.wait_until(lambda: self.shows(text), repr(text))

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def type(self, text):
        self._tmux("send-keys", "-l", "--", text)

    def paste(self, text):
        self._tmux("set-buffer", "--", text)
        self._tmux("paste-buffer", "-p")
        # Keys that come before the paste shows can be lost. A long one shows as a label.
        self.wait_until(lambda: self.shows("[Paste") or self.shows(text[-20:]), "the paste")

    def wait_until(self, condition, what, seconds=SECONDS):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            self._raise_faults()
            assert time.monotonic() < deadline, (
                f"Waited in vain for {what}. The screen:\n{self._last_screen()}"
            )
            time.sleep(0.1)
        return found

    def shut_down(self):
        """End what was started for this home folder, such as a tool's daemon."""
        mark = os.fsencode(f"\0HOME={self.home}\0")
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if int(process.name) != os.getpid() and mark in b"\0" + (process / "environ").read_bytes():
                    os.kill(int(process.name), signal.SIGKILL)

    def _raise_faults(self):
        if self.model.faults:
            raise self.model.faults.pop(0)

    def _last_screen(self):
        with suppress(subprocess.CalledProcessError):
            return re.sub(r"\s*\n", "\n", self.screen())
        return "(none)"

    def _tmux(self, *arguments):
        command = [
            "/usr/bin/env",
            "tmux",
            "-u",
            "-f",
            os.devnull,
            "-S",
            str(self.home.parent / "tmux"),
            *arguments,
        ]
        return subprocess.run(
            command, env=self.env, cwd=self.project, capture_output=True, text=True, check=True
        ).stdout


def _bare(text):
    return re.sub(r"[\s│┃`]", "", text)
