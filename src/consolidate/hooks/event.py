"""A tool's event and our reply, which all the tools write alike."""

from __future__ import annotations

import json
import os

from consolidate.errors import UsageError


class Event:
    def __init__(self, tool: str, store: str, content: bytes) -> None:
        try:
            fields = json.loads(content.decode(json.detect_encoding(content), "replace"), strict=False)
        except (ValueError, RecursionError) as error:
            # The parser's message gives a position and never the text, which may hold a secret.
            raise UsageError(f"The event is not valid JSON ({error}), and was passed over.") from error
        if not isinstance(fields, dict):
            raise UsageError("The event is not a JSON object, and was passed over.")

        def text(key: str) -> str:
            return value if isinstance(value := fields.get(key), str) else ""

        self.tool = tool
        self.store = store
        self.name = text("hook_event_name")
        if not self.name:
            raise UsageError("The event has no hook_event_name. Only a coding tool should call the hook.")
        self.session = text("session_id")
        self.folder = text("cwd") or os.getcwd()
        self.transcript = text("transcript_path")
        self.source = text("source")
        self.prompt = text("prompt")
        self.model = text("model")
        self.attended = bool(self.session) and not text("agent_id")
        """False inside a subagent, where no person reads or types."""


class HookOutput:
    def __init__(self) -> None:
        self.context: list[str] = []
        """For the model."""
        self.notices: list[str] = []
        """For the person. The model does not see them, so they cannot divert it."""

    def fields(self, event: str) -> dict[str, object]:
        """Format the reply. Codex refuses one with any key that it does not know."""
        fields: dict[str, object] = {}
        if self.notices:
            from consolidate.text.terminal import printable

            fields["systemMessage"] = printable("\n".join(self.notices))
        if self.context:
            fields["hookSpecificOutput"] = {
                "hookEventName": event,
                "additionalContext": "\n".join(self.context),
            }
        return fields
