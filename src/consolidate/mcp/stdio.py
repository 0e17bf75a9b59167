"""Serving over stdin, also to a client that grew impatient while we started."""

import io
import os
import sys
from typing import Any

from mcp.server import MCPServer


def serve(server: MCPServer[Any]) -> None:
    """Pass over a probe for the newer protocol if the older handshake already waits behind it.

    Copilot CLI sends the one, and the other after a few seconds without a reply. The SDK would settle on the
    newer protocol, and refuse the handshake.
    """
    requests = io.BufferedReader(io.FileIO(os.dup(0)))
    with io.FileIO(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)  # So that no program that we start can read a request.
    first, _, rest = requests.peek().partition(b"\n")
    if b'"server/discover"' in first and b'"initialize"' in rest:
        requests.readline()
    sys.stdin = io.TextIOWrapper(requests, encoding="utf-8")
    server.run("stdio")
