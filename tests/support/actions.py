"""Invented sessions in which the agent acts."""

from support.transcripts import claude_record, claude_user, jsonl


def claude_call(name, arguments, number, *, failed=False, **fields):
    """Return the records of one tool call and its result, `number` seconds into the session."""
    key = f"toolu_{fields.get('sessionId', 's1')}_{number:012}"
    day = fields.get("timestamp", "2026-03-01")[:10]
    fields = fields | {"timestamp": f"{day}T10:{number // 60:02}:{number % 60:02}.000Z"}
    call = {"type": "tool_use", "id": key, "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": key, "content": "the output", "is_error": failed}
    return [
        claude_record("assistant", {"role": "assistant", "content": [call]}, f"a{key}", **fields),
        claude_user([result], f"r{key}", **fields),
    ]


def claude_session(path, *calls, prompt="please go on", **fields):
    """Write one prompt and its calls: each a command, or a tool's name with its arguments."""
    records = [claude_user(prompt, f"u{fields.get('sessionId', '')}", **fields)]
    for number, call in enumerate(calls, 1):
        records += claude_call(
            *(("Bash", {"command": call}) if isinstance(call, str) else call), number, **fields
        )
    return jsonl(path, records)
