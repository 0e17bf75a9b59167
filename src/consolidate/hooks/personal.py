"""Handing personal lessons to a tool that loads them from no file."""

from __future__ import annotations

import os

from consolidate.text import repositories
from consolidate.text.markers import CONTEXT_MARKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidate.hook_files.snapshot import ProjectSnapshot
    from consolidate.hooks.output import HookOutput
    from consolidate.tools.event import Event

MAX_BYTES = 7000
"""Codex cuts context at about 2,500 tokens, and Claude Code at 10,000 characters."""
# Worded as a fact, because text that sounds like a system command can be taken for an injection.
_HEADING = f"{CONTEXT_MARKER} The person has confirmed these rules of their own for this project:"


def deliver(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    loaded = _loaded_files(event) if project["personal"] else set()
    wanted = [f"- {each['text']}" for each in project["personal"] if loaded.isdisjoint(each["files"])]
    lines, room = [], MAX_BYTES
    for line in reversed(wanted):
        if (room := room - len(line.encode("utf-8", "replace")) - 1) < 0:
            break
        lines.append(line)
    if lines:
        reply.context.append("\n".join([_HEADING, *reversed(lines)]))
    if len(lines) < len(wanted):
        reply.notices.append(
            f"consolidate: only the newest {len(lines):,} of {len(wanted):,} personal lessons fit into a session. "
            "`consolidate lessons` lists them, and `consolidate retire ID` makes room."
        )


def _loaded_files(event: Event) -> set[str]:
    """Return the files of personal lessons that the tool reads by itself in this worktree."""
    names = {name for files in event.tool.personal_files.values() for name in files}
    names.update(event.tool.borrowed_files)
    folder = repositories.resolve(event.folder)
    top = repositories.top_of(folder) or folder
    paths = (repositories.resolve(os.path.join(top, name)) for name in names)
    return set(filter(os.path.isfile, paths))
