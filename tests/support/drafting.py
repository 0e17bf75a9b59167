"""Stand-ins for models: scripts, coding tools and servers."""

import json
import os
import re
import shlex
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support.command import ask, consolidate
from support.world import said, write_rows

_PRELUDE = f"""#!{sys.executable} -IS
import json, os, re, sys, time
prompt = sys.stdin.read()
with open(__file__ + ".calls", "a") as log:
    call = dict(prompt=prompt, arguments=sys.argv[1:], cwd=os.getcwd(), files=os.listdir(), pid=os.getpid())
    log.write(json.dumps(call) + "\\n")
def citing(word):
    return [int(n) for n, text in re.findall(r"^\\[(\\d+)\\] (.*)", prompt, re.M) if word in text]
def answer(rule, word):
    return json.dumps({{"rules": [{{"rule": rule, "evidence": citing(word)}}]}})
"""


class Worker:
    """An executable that notes each call and then runs `code`, which can use `prompt`, `citing` and `answer`."""

    def __init__(self, path, code):
        path.parent.mkdir(exist_ok=True)
        path.write_text(_PRELUDE + code)
        path.chmod(0o755)
        self.model = f"command:{shlex.quote(str(path))}"
        self._log = Path(f"{path}.calls")

    @property
    def calls(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()] if self._log.exists() else []


def install_tool(home, monkeypatch, name, code):
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return Worker(home / "bin" / name, code)


def read_in(home, rows, name="shop"):
    """Add rows to a project's log, and run the local agents on it."""
    log = write_rows(home / f"{name}.jsonl", rows, "a")
    consolidate("run", "--all", "--source", log)
    return log


def tasks(count):
    """Return turns of about 400 bytes that state no rule, each in a session of its own."""
    return [
        row for n in range(1, count + 1) for row in said(f"Look at widget {n} " + "and its parts " * 27, 1, n)
    ]


def draft(*rules, third="known"):
    """Answer the next packet. A rule is its text, a word of the messages to cite, and perhaps a value for `third`."""
    packet = ask("draft", "next")
    entries = [
        {"rule": text, "evidence": [m["n"] for m in packet["messages"] if word in m["text"]]}
        | ({third: more[0]} if more else {})
        for text, word, *more in rules
    ]
    ask("draft", "submit", packet["issue"], stdin=json.dumps({"rules": entries}))
    return packet


def known_id(prompt, text):
    return re.search(rf"^- (\w+) \(\w+\) {re.escape(text)}$", prompt, re.MULTILINE)[1]


def headlines():
    return [candidate["headline"] for candidate in ask("candidates")]


def packets():
    return ask("status", "rule-drafter")["agents"]["rule-drafter"]


def has_ended(pid):
    """Wait a moment for a process to end. One that nobody has reaped yet counts as ended."""
    for _ in range(250):
        try:
            os.kill(pid, 0)
            if Path("/proc").is_dir() and ") Z " in Path(f"/proc/{pid}/stat").read_text():
                return True
        except (ProcessLookupError, FileNotFoundError):
            return True
        time.sleep(0.02)
    return False


@contextmanager
def model_server(*answers):
    """Serve these answers in turn, and the last for ever. Each is a body, (status, body, headers) or a function."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append({"path": self.path, "body": body, "key": self.headers["Authorization"]})
            answer = answers[min(len(requests), len(answers)) - 1]
            try:
                answer(self) if callable(answer) else self.reply(
                    *answer if isinstance(answer, tuple) else (200, answer)
                )
            except ConnectionError:
                self.close_connection = True

        def reply(self, status, body, headers=None):
            self.send_response(status)
            for name, value in (headers or {}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def log_message(self, *_): ...

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
            thread.join()
