"""A real `consolidate serve` process, on a free loopback port."""

import json
import signal
from contextlib import contextmanager

import httpx

from support.command import start


@contextmanager
def serving(*arguments):
    """Yield a client that has the server's address and token."""
    with start("serve", "--json", *arguments) as process:
        try:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            server = json.loads(line)
            headers = {"Authorization": f"Bearer {server['token']}"}
            with httpx.Client(
                base_url=server["url"], headers=headers, trust_env=False, timeout=120
            ) as client:
                yield client
        finally:
            process.send_signal(signal.SIGINT)
            try:
                _, errors = process.communicate(timeout=60)
            finally:
                process.kill()
    assert "Traceback" not in errors, errors


def page_address(client):
    return f"{str(client.base_url).rstrip('/')}/#token={client.headers['Authorization'].split()[1]}"
