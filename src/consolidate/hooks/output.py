"""Our reply to an event."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidate.tools.event import Event
    from consolidate.tools.tool import Json


class HookOutput:
    def __init__(self) -> None:
        self.context: list[str] = []
        """For the model."""
        self.notices: list[str] = []
        """For the person. The model does not see them, so they cannot divert it."""
        self.refusal = ""
        """Why the call must not run, or the agent not stop. No reply ever approves a call."""

    def encode(self, event: Event) -> bytes:
        """Codex refuses a reply with any key that it does not know."""
        if not (self.context or self.notices or self.refusal):
            return b""
        import json

        from consolidate.text.terminal import printable

        fields: Json = {"systemMessage": printable("\n".join(self.notices))} if self.notices else {}
        specific = {"additionalContext": "\n".join(self.context)} if self.context else {}
        if self.refusal:
            fields |= {"decision": "block", "reason": self.refusal}
            # Gemini CLI heeds only the form above, and Copilot CLI only this one.
            if event.name == event.tool.before_event:
                specific |= {"permissionDecision": "deny", "permissionDecisionReason": self.refusal}
        if specific:
            fields["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
        return "".join(json.dumps(line) + "\n" for line in event.tool.replies(fields)).encode()
