"""Whether a person is there to read a notice and answer it."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidate.tools.event import Event

_ANCESTORS = 4
"""A shell or two, and a launcher, can stand between the tool and the hook."""


def is_attended(event: Event) -> bool:
    tool = event.tool
    if not event.is_main or tool.is_headless(event):
        return False
    return not (
        tool.headless_flags
        and any(word.partition("=")[0] in tool.headless_flags for word in _arguments_of(tool.name))
    )


def _arguments_of(program: str) -> list[str]:
    """Return the command line of the nearest process above us that runs a program."""
    process = os.getppid()
    for _ in range(_ANCESTORS):
        process, words = _parent_and_arguments(process)
        # The program may be a script, after its interpreter and that one's options.
        names = [os.path.basename(word).partition(".")[0] for word in words[:4]]
        if program in names and not {"consolidate-hook", "hook"} & set(names):
            return words
    return []


def _parent_and_arguments(process: int) -> tuple[int, list[str]]:
    try:
        if os.path.exists("/proc/self/stat"):
            with (
                open(f"/proc/{process}/stat", "rb") as status,
                open(f"/proc/{process}/cmdline", "rb") as line,
            ):
                return int(status.read().rpartition(b")")[2].split()[1]), os.fsdecode(line.read()).split("\0")
        import subprocess

        listed = subprocess.run(
            ["ps", "-o", "ppid=,args=", "-p", str(process)], capture_output=True, check=False
        )
        parent, *words = os.fsdecode(listed.stdout).split()
        return int(parent), words
    except (OSError, ValueError, IndexError):
        return 0, []
