"""A hook's event, which all the tools write alike, and the transcript that it names."""

from __future__ import annotations

import os

from consolidate.errors import UsageError
from consolidate.text import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from consolidate.tools.tool import Json, Tool

_TAIL_BYTES = 1 << 18


class Event:
    def __init__(self, tool: Tool, store: str, content: bytes) -> None:
        try:
            fields = quick_json.loads(content)
        except (ValueError, RecursionError) as error:
            # The parser's message gives a position and never the text, which may hold a secret.
            raise UsageError(f"The event is not valid JSON ({error}), and was passed over.") from error
        if not isinstance(fields, dict):
            raise UsageError("The event is not a JSON object, and was passed over.")
        self.tool, self.store = tool, store
        self.fields: Json = fields
        self.name = self.text("hook_event_name")
        if not self.name:
            raise UsageError("The event has no hook_event_name. Only a coding tool should call the hook.")
        # Only Copilot CLI gives a subagent a session of its own.
        self.session = self.text("parent_agent_id") or self.text("session_id")
        self.folder = self.text("cwd") or os.getcwd()
        self.transcript = self.text("transcript_path")
        self.source = self.text("source")
        self.prompt = self.text("prompt")
        self.is_main = bool(self.session) and not self.text("agent_id")
        """False inside a subagent, where no person reads or types."""

    def text(self, key: str) -> str:
        return value if isinstance(value := self.fields.get(key), str) else ""

    def transcript_bytes(self, count: int) -> bytes:
        """Return the transcript's start, or for a negative count its end. It may lag behind the event."""
        if not os.path.isfile(self.transcript):
            return b""
        with open(self.transcript, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size + count) if count < 0 else 0)
            return file.read(abs(count))

    def latest_records(self, holding: str) -> Iterator[object]:
        """Yield the transcript's last records that hold a text, the latest first."""
        for line in reversed(self.transcript_bytes(-_TAIL_BYTES).split(b"\n")):
            if holding.encode() in line:
                try:
                    yield quick_json.loads(line)
                except (ValueError, RecursionError):  # Cut at either end.
                    continue
