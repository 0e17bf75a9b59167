"""A scripted model on a free loopback port, which records each request."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rig.protocols import BY_PATH, Google


class Model(ThreadingHTTPServer):
    """Follows the script that `play` was given, and otherwise says `idle`, numbered by the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.idle = "Reply-{number}-ends"
        self.requests, self.asides, self.faults = [], [], []
        self._script = None
        self._lock = threading.Lock()

    def play(self, script):
        """`script` is a generator. It yields each `Call` or text, and is sent the request that follows."""
        self._script, self._started = script, False

    def answer(self, request):
        with self._lock:
            (self.asides if request.is_aside else self.requests).append(request)
            number = str(len(self.requests))
            if request.is_aside:
                return "Aside" if "{number}" in self.idle else self.idle
            reply = self._next(request) or self.idle
            return reply.replace("{number}", number) if isinstance(reply, str) else reply

    def _next(self, request):
        if self._script:
            try:
                started, self._started = self._started, True
                return self._script.send(request if started else None)
            except StopIteration:
                self._script = None
            except Exception as error:  # noqa: BLE001 - the test's own thread raises it
                self._script = None
                self.faults.append(error)
        return None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        kind = next((kind for path, kind in BY_PATH.items() if re.fullmatch(path, self.path)), None)
        if kind is None:
            self._send(404, "application/json", "{}")
            return
        request = kind(self.path, body)
        if refusal := request.refusal():
            self.server.faults.append(AssertionError(f"The vendor would refuse {self.path}: {refusal}"))
            self._send(400, "application/json", json.dumps({"error": {"code": 400, "message": refusal}}))
            return
        events = request.events(self.server.answer(request))
        if kind is Google and request.is_aside:
            self._send(200, "application/json", json.dumps(events[0]))
        else:
            self._send(200, "text/event-stream", "".join(map(_event, events)))

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content := text.encode())))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
