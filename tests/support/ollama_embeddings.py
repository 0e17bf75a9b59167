"""A stand-in for Ollama's embedding endpoint, on a free loopback port."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


@contextmanager
def embedding_server(status=200, reply=None):
    """Yield the server's address, and the list in which it records each path and body."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, body))
            self.send_response(status)
            self.end_headers()
            vectors = {"embeddings": [[1.0, float(len(text))] for text in body["input"]]}
            self.wfile.write(json.dumps(vectors if reply is None else reply).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
            thread.join()
