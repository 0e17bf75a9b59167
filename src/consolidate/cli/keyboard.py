"""Reading a key or an edited line from a terminal. prompt_toolkit is slow to import, so it waits until it is needed."""

import os
import sys
import time
from collections.abc import Collection
from contextlib import ExitStack, suppress

import typer

_ENTER_SECONDS = 0.25
"""How soon a person who is used to pressing Enter after a key does so."""


def takes_single_keys() -> bool:
    return sys.stdin.isatty() and os.environ.get("TERM", "").lower() not in ("dumb", "unknown")


def read_key(prompt: str, wanted: Collection[str]) -> str:
    """Wait for one of the wanted keys. What was typed before the prompt showed cannot answer it.

    Raise EOFError for Ctrl-C and Ctrl-D.
    """
    import asyncio

    from prompt_toolkit.input import create_input
    from prompt_toolkit.keys import Keys

    terminal = create_input()

    async def wait() -> str:
        is_ready = asyncio.Event()
        with terminal.raw_mode(), terminal.attach(is_ready.set):
            while terminal.read_keys():
                pass
            typer.echo(prompt, nl=False)
            while await is_ready.wait():
                is_ready.clear()
                keys = [press.key for press in (*terminal.read_keys(), *terminal.flush_keys())]
                if terminal.closed or Keys.ControlC in keys or Keys.ControlD in keys:
                    break
                # Keys that arrive together are a paste, and its first letter is no answer.
                typed = "".join(key for key in keys if not isinstance(key, Keys)).strip().lower()
                if typed in wanted:
                    return typed
        raise EOFError

    return asyncio.run(wait())


def read_line(prompt: str, text: str) -> str:
    """Let the person edit `text`, where the terminal can fill it in for them."""
    if takes_single_keys():
        from prompt_toolkit import PromptSession
        from prompt_toolkit.input import create_input

        terminal = create_input()
        with terminal.raw_mode():
            time.sleep(_ENTER_SECONDS)
            terminal.read_keys()
        return PromptSession[str](input=terminal).prompt(prompt, default=text)
    with ExitStack() as stack:
        with suppress(ImportError):
            import readline

            readline.set_startup_hook(lambda: readline.insert_text(text))
            stack.callback(readline.set_startup_hook)
        return input(prompt)
