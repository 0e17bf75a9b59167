"""Keeping the plugin from running a hook that `install` has registered too."""

from __future__ import annotations

import os

from consolidate.hook_files import files
from consolidate.text import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidate.tools.event import Event

_PROGRAM = "consolidate-hook"


def is_installed_too(event: Event) -> bool:
    """Whether the tool's own settings call us for this event, so that the plugin must not."""
    variable, default, below = event.tool.hooks_file
    folder = os.path.expanduser(os.environ.get(variable) or os.path.join("~", default))
    content = files.read(os.path.join(folder, below)) or b""
    if _PROGRAM.encode() not in content.replace(b"\0", b""):
        return False
    try:
        return _PROGRAM in str(quick_json.loads(content)["hooks"].get(event.name))
    except (ValueError, LookupError, TypeError, AttributeError):  # Gemini CLI allows comments.
        return f'"{event.name}"'.encode() in content.replace(b"\0", b"")
