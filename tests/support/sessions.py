"""Invented Claude Code sessions."""

import re
import uuid
from pathlib import Path

from support.world import write_rows


def record(text, session, cwd, *, day=1, role="user", **fields):
    return {
        "type": role,
        "uuid": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{session} {role} {text}")),
        "sessionId": session,
        "timestamp": f"2026-{1 + (day - 1) // 28:02}-{1 + (day - 1) % 28:02}T10:00:00.000Z",
        "cwd": str(cwd),
        "message": {"role": role, "content": text if role == "user" else [{"type": "text", "text": text}]},
        **fields,
    }


def session_file(session, cwd):
    return Path.home() / ".claude" / "projects" / re.sub(r"\W", "-", str(cwd)) / f"{session}.jsonl"


def write_session(session, cwd, *texts, day=1, agent_said="Done."):
    """Write a session where Claude Code would, with the agent speaking before each turn."""
    rows = []
    for text in texts:
        rows += [
            record(agent_said, session, cwd, day=day, role="assistant"),
            record(text, session, cwd, day=day),
        ]
    return write_rows(session_file(session, cwd), rows)
