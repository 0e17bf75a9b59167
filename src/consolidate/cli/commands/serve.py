"""`serve`: the review page and the HTTP API."""

import json
import secrets
from contextlib import suppress
from typing import Annotated

import typer

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import echo, echo_err

commands = Commands(Panel.LESSONS)


@commands.command("serve")
def serve(
    invocation: Invocation,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="The default is any free one.")] = None,
) -> None:
    """Review and see the figures in a browser, and offer the HTTP API."""
    from consolidate.web import app as web

    with invocation.workspace(create=True, overrides={"web": {"port": port}}) as context:
        settings = context.settings.web
    token = settings.token or secrets.token_urlsafe(24)
    app = web.build_app(lambda: invocation.workspace(create=True), token)
    with web.listen(settings.port) as listener, suppress(KeyboardInterrupt):
        url = f"http://{web.LOOPBACK}:{listener.getsockname()[1]}"
        # One line, so that a script can read it while the server goes on running.
        echo(json.dumps({"url": url, "token": token}) if invocation.json else f"{url}/#token={token}")
        echo_err("Open that address in a browser. It answers on this machine only. Ctrl-C stops it.")
        web.serve(app, listener)
