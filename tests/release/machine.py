"""A scratch machine, and the two versions that take turns on it."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from support.command import Outcome

PROGRAMS = Path(sys.executable).parent


class Machine:
    """A store holds absolute paths, so every state is put back in the one place."""

    def __init__(self, folder, programs):
        self.folder = folder
        self.root = folder / "live"
        self.home, self.store = self.root / "home", self.root / "store"
        self.shop, self.blog = self.home / "shop", self.home / "blog"
        self.env = {
            "HOME": str(self.home),
            "CONSOLIDATE_HOME": str(self.store),
            "PATH": os.pathsep.join([str(PROGRAMS), str(programs)]),
            "GIT_CONFIG_NOSYSTEM": "1",
            "LANG": "C.UTF-8",
        }
        self.clear()

    def clear(self):
        shutil.rmtree(self.root, ignore_errors=True)
        for project in (self.shop, self.blog):
            project.mkdir(parents=True)
            subprocess.run(["git", "init", "-q", "-b", "main", project], env=self.env, check=True)

    def save(self):
        shutil.copytree(self.root, self.folder / "saved")

    def restore(self):
        shutil.rmtree(self.root)
        shutil.copytree(self.folder / "saved", self.root)

    def files(self):
        """Return the person's files: all in the home folder but transcripts and git's own."""
        return {
            str(path.relative_to(self.home)): path.read_bytes()
            for path in sorted(self.home.rglob("*"))
            if path.is_file()
            and path.suffix != ".jsonl"
            and (".git" not in path.parts or path.name == "exclude")
        }

    def transcript(self, session):
        return self.home / ".claude" / "projects" / "work" / f"{session}.jsonl"

    def type(self, session, text, at, folder=None):
        path = self.transcript(session)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            row = {
                "type": "user",
                "uuid": f"{session}-{file.tell()}",
                "sessionId": session,
                "cwd": str(folder or self.shop),
                "timestamp": at.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
                "message": {"role": "user", "content": text},
            }
            print(json.dumps(row), file=file)


class Version:
    """Call it to run a command with --json, by default in the shop. `seen` keeps what each one printed."""

    def __init__(self, machine, env, hook):
        self.machine = machine
        self.env = machine.env | env
        self.seen = []
        self._hook = hook

    @contextmanager
    def running(self):
        with self.start(Path(__file__).with_name("worker.py")) as self._worker:
            yield self

    @contextmanager
    def start(self, *arguments):
        """Run Python until its input closes, or else until it is told to end."""
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [sys.executable, "-P", *map(str, arguments)]
        with subprocess.Popen(command, env=self.env, cwd=self.machine.shop, **streams) as process:
            try:
                yield process
            except BaseException:
                process.kill()
                raise

    def request(self, action, *arguments, folder=None, env=()):
        folder = str(folder or self.machine.shop)
        request = {"action": action, "arguments": arguments, "folder": folder, "env": dict(env)}
        print(json.dumps(request), file=self._worker.stdin, flush=True)
        reply = json.loads(self._worker.stdout.readline())
        assert "error" not in reply, f"{arguments}\n{reply['error']}"
        return reply["result"]

    def outcome(self, *arguments, stdin="", **options):
        return Outcome(*self.request("command", list(map(str, arguments)), stdin, **options))

    def __call__(self, *arguments, code=0, **options):
        done = self.outcome(*arguments, "--json", **options)
        assert done.code == code, f"{arguments} ended with {done.code}\n{done.out}\n{done.err}"
        try:
            printed = done.json
        except ValueError:
            printed = [json.loads(line) for line in done.out.splitlines()]
        self.seen.append((list(map(str, arguments)), printed))
        return printed

    def hook(self, name, session, **fields):
        event = {"hook_event_name": name, "session_id": session, "cwd": str(self.machine.shop), **fields}
        done = subprocess.run(
            [*self._hook, "claude-code"],
            input=json.dumps(event),
            env=self.env,
            cwd=self.machine.shop,
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")
