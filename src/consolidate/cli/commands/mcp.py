"""`mcp`: serve a coding agent over stdin and stdout."""

from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import echo_err, is_interactive

commands = Commands(Panel.BACKGROUND)


@commands.command("mcp")
def mcp(invocation: Invocation) -> None:
    """Serve lessons, drafting and the memory to a coding agent. `install` registers this."""
    from consolidate.mcp.server import build_server
    from consolidate.mcp.stdio import serve

    if is_interactive():
        echo_err(
            "This is an MCP server, for a coding tool to start: see `consolidate install`. Ctrl-D ends it."
        )
    serve(build_server(invocation.workspace))
