"""Invented transcripts in every tool's format, written where that tool keeps them."""

import hashlib
import json
import re
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import apsw

from consolidate.sources.transcripts import read_transcript

MODEL = "model-x"


@dataclass(frozen=True)
class Chat:
    """One session. Each prompt gets the reply `Reply N.`, which costs 100 tokens in and 10 out."""

    folder: Path
    prompts: tuple[str, ...]
    day: int = 1
    parent: "Chat | None" = None

    @property
    def id(self):
        return f"00000000-0000-4000-8000-{self.day:012}"

    def fork(self, day, *prompts):
        return replace(self, day=day, prompts=(*self.prompts, *prompts), parent=self)

    def origin(self, n):
        """Return the session in which the nth prompt was typed."""
        return self.parent.origin(n) if self.parent and n < len(self.parent.prompts) else self

    def event(self, n):
        return f"{n:08}{self.origin(n).id[8:]}"

    def iso(self, n):
        return f"2026-03-{self.origin(n).day:02}T10:{n:02}:00.000Z"

    def millis(self, n):
        return (1772359200 + (self.origin(n).day - 1) * 86400 + n * 60) * 1000


def jsonl(path, records, mode="w"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode, encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines(
            json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in records
        )
    return path


def markdown(path, text, mode="w"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode, encoding="utf-8", newline="") as file:
        file.write(text)
    return path


def typed(path, **options):
    return [turn.text for turn in read_transcript(path, **options).turns]


def slug(folder):
    return re.sub("[^A-Za-z0-9]", "-", str(folder))


def claude_record(kind, message, uuid, **fields):
    head = {"parentUuid": None, "isSidechain": False, "type": kind, "message": message, "uuid": uuid}
    return head | {"timestamp": "2026-03-01T10:00:00.000Z", "cwd": "/w/app", "sessionId": "s1"} | fields


def claude_user(content, uuid="u", **fields):
    return claude_record("user", {"role": "user", "content": content}, uuid, **fields)


def claude_reply(block, name="m", output=10, **fields):
    usage = {"input_tokens": 5, "cache_creation_input_tokens": 15, "cache_read_input_tokens": 80}
    message = {"model": MODEL, "id": name, "type": "message", "role": "assistant", "content": [block]}
    return claude_record("assistant", message | {"usage": usage | {"output_tokens": output}}, name, **fields)


def claude_result(text, *more, error=False, **fields):
    block = {"tool_use_id": "t1", "type": "tool_result", "content": text, "is_error": error}
    return claude_user([block, *more], **fields)


def text_block(text):
    return {"type": "text", "text": text}


def claude_code(chat):
    records = [{"type": "file-history-snapshot", "snapshot": {}}]
    for n, prompt in enumerate(chat.prompts):
        common = {"sessionId": chat.id, "cwd": str(chat.folder), "timestamp": chat.iso(n)}
        records += [
            claude_user(prompt, chat.event(n), **common),
            claude_reply({"type": "tool_use", "id": "t1", "input": {}}, f"m{n}", output=1, **common),
            claude_result("some output", **common),
            claude_reply(text_block(f"Reply {n}."), f"m{n}", **common),
        ]
    return jsonl(Path.home() / ".claude/projects" / slug(chat.folder) / f"{chat.id}.jsonl", records)


def claude_history(chat, *, named=True):
    rows = [
        {
            "display": prompt,
            "pastedContents": {},
            "timestamp": chat.millis(n) - 40,
            "project": str(chat.folder),
        }
        | ({"sessionId": chat.id} if named else {})
        for n, prompt in enumerate(chat.prompts)
        if chat.origin(n) is chat
    ]
    return jsonl(Path.home() / ".claude/history.jsonl", rows, "a")


def codex_line(kind, ts="2026-03-01T10:00:00.000Z", **payload):
    return {"timestamp": ts, "type": kind, "payload": payload}


def _rollout(chat):
    return Path.home() / ".codex/sessions/2026/03/01" / f"rollout-2026-03-01T10-00-00-{chat.id}.jsonl"


def codex(chat, *, paginated=False, turn_ids=True):
    records, ancestor = [], chat
    while ancestor:
        forked = {"forked_from_id": ancestor.parent.id} if ancestor.parent else {}
        records.append(
            codex_line("session_meta", id=ancestor.id, cwd=str(chat.folder), source="cli", **forked)
        )
        ancestor = ancestor.parent
    for n, prompt in enumerate(chat.prompts):
        # A fork gives its copies new times.
        ts, turn = replace(chat, parent=None).iso(n), {"turn_id": chat.event(n)} if turn_ids else {}
        item = {"type": "item_completed", "item": {"type": "UserMessage", "content": [text_block(prompt)]}}
        usage = {"input_tokens": 100, "output_tokens": 10}
        info = {"last_token_usage": usage, "total_token_usage": {"input_tokens": 100 * (n + 1)}}
        records += [
            codex_line("turn_context", ts, model=MODEL, **turn),
            codex_line("response_item", ts, type="message", role="user", content=[text_block(prompt)]),
            codex_line(
                "event_msg", ts, **(item if paginated else {"type": "user_message", "message": prompt})
            ),
            codex_line("response_item", ts, type="function_call_output", call_id="c", output="some output"),
            codex_line(
                "response_item", ts, type="message", role="assistant", content=[text_block(f"Reply {n}.")]
            ),
            *[codex_line("event_msg", ts, type="token_count", info=info)] * 2,
        ]
    return jsonl(_rollout(chat), records)


def codex_paginated(chat):
    return codex(chat, paginated=True)


def codex_without_turn_ids(chat):
    return codex(chat, turn_ids=False)


def codex_unwrapped(chat):
    def message(role, text):
        return {"type": "message", "role": role, "content": [text_block(text)]}

    records = [
        {"id": chat.id, "timestamp": chat.iso(0), "instructions": None},
        {"record_type": "state"},
        message("user", f"<environment_context>\n<cwd>{chat.folder}</cwd>\n</environment_context>"),
    ]
    for n, prompt in enumerate(chat.prompts):
        records += [message("user", prompt), message("assistant", f"Reply {n}.")]
    return jsonl(_rollout(chat), records)


def _gemini_parts(chat):
    folder = Path.home() / ".gemini/tmp" / chat.folder.name
    markdown(folder / ".project_root", str(chat.folder))
    project_hash = hashlib.sha256(str(chat.folder).encode()).hexdigest()
    messages = []
    for n, prompt in enumerate(chat.prompts):
        reply = {
            "content": f"Reply {n}.",
            "model": MODEL,
            "tokens": {"input": 100, "output": 7, "thoughts": 3},
        }
        messages += [
            {"id": chat.event(n), "timestamp": chat.iso(n), "type": "user", "content": [{"text": prompt}]},
            {"id": f"r{n}", "timestamp": chat.iso(n), "type": "gemini", **reply},
        ]
    return folder / "chats", {"sessionId": chat.id, "projectHash": project_hash}, messages


def gemini(chat):
    folder, header, messages = _gemini_parts(chat)
    return jsonl(
        folder / f"session-{chat.id}.jsonl", [header, *(m for message in messages for m in [message] * 2)]
    )


def gemini_legacy(chat):
    folder, header, messages = _gemini_parts(chat)
    return markdown(folder / f"session-{chat.id}.json", json.dumps(header | {"messages": messages}, indent=1))


def _opencode_parts(chat):
    created = replace(chat, parent=None).millis(0)
    session = {"id": chat.id, "directory": str(chat.folder), "time": {"created": created}}
    messages = []
    for n, prompt in enumerate(chat.prompts):
        user = {"id": f"m{chat.day}-{n:02}a", "role": "user", "time": {"created": chat.millis(n)}}
        reply = {"id": f"m{chat.day}-{n:02}b", "role": "assistant", "time": {"created": chat.millis(n) + 1}}
        reply |= {"modelID": MODEL, "tokens": {"input": 20, "output": 10, "cache": {"read": 80}}}
        injected = text_block("The contents of a file") | {"synthetic": True}
        messages += [(user, [text_block(prompt), injected]), (reply, [text_block(f"Reply {n}.")])]
    return Path.home() / ".local/share/opencode", session, messages


def opencode_export(chat):
    _, session, messages = _opencode_parts(chat)
    export = {"info": session, "messages": [{"info": info, "parts": parts} for info, parts in messages]}
    return markdown(Path.home() / "exports" / f"{chat.id}.json", json.dumps(export, indent=1))


def opencode_tree(chat):
    folder, session, messages = _opencode_parts(chat)
    for info, parts in messages:
        jsonl(folder / "storage/message" / chat.id / f"{info['id']}.json", [info])
        for n, part in enumerate(parts):
            jsonl(folder / "storage/part" / info["id"] / f"{n}.json", [part])
    session["time"]["updated"] = len(messages)
    return jsonl(folder / "storage/session/p" / f"{chat.id}.json", [session])


def _opencode_database(chat, sessions, tables, insert):
    folder, session, messages = _opencode_parts(chat)
    folder.mkdir(parents=True, exist_ok=True)
    with closing(apsw.Connection(str(folder / "opencode.db"))) as database:
        database.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF").fetchall()
        for table in (f"{sessions} (id PRIMARY KEY, parent_id, directory, time_created)", *tables):
            database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        row = (chat.id, session["directory"], session["time"]["created"])
        database.execute(f"REPLACE INTO {sessions} VALUES (?, NULL, ?, ?)", row)
        for seq, (info, parts) in enumerate(messages):
            insert(database, seq, info, parts)
    return folder / "opencode.db"


def opencode_1(chat):
    def insert(database, seq, info, parts):
        row = (info["id"], chat.id, info["time"]["created"], json.dumps(info))
        database.execute("REPLACE INTO message VALUES (?, ?, ?, ?)", row)
        for n, part in enumerate(parts):
            row = (f"{info['id']}-{n}", info["id"], chat.id, json.dumps(part))
            database.execute("REPLACE INTO part VALUES (?, ?, ?, ?)", row)

    tables = ["message (id PRIMARY KEY, session_id, time_created, data)"]
    return _opencode_database(
        chat, "session", [*tables, "part (id PRIMARY KEY, message_id, session_id, data)"], insert
    )


def opencode_2(chat):
    def insert(database, seq, info, parts):
        reply = {"content": parts, "model": {"id": MODEL}, "tokens": info.get("tokens")}
        data = {"text": parts[0]["text"]} if info["role"] == "user" else reply
        rows = [
            (info["id"], chat.id, info["role"], seq, info["time"]["created"], json.dumps(data)),
            (f"{info['id']}x", chat.id, "synthetic", seq, 0, json.dumps({"text": "A reminder"})),
        ]
        database.executemany("REPLACE INTO session_message VALUES (?, ?, ?, ?, ?, ?)", rows)

    tables = ["session_message (id PRIMARY KEY, session_id, type, seq, time_created, data)"]
    return _opencode_database(chat, "session_v2", tables, insert)


def aider(chat):
    text = f"\n# aider chat started at 2026-03-{chat.day:02} 10:00:00\n\n> Model: {MODEL} with diff edit format  \n"
    for n, prompt in enumerate(chat.prompts):
        text += "\n" + "".join(f"#### {line}  \n" for line in prompt.split("\n"))
        text += f"\nReply {n}.\n\n> Tokens: 0.1k sent, 10 received.  \n"
    path = chat.folder / ".aider.chat.history.md"
    earlier = path.read_bytes().decode().partition(text[:44])[0] if path.exists() else ""
    return markdown(path, earlier + text)


def specstory(chat, title="chat"):
    started = f"2026-03-{chat.day:02} 10:00:00Z"
    text = f"<!-- Generated by SpecStory -->\n\n<!-- Some Tool Session {chat.id} ({started}) -->\n\n"
    for n, prompt in enumerate(chat.prompts):
        text += f"_**User ({chat.iso(n)})**_\n\n{prompt}\n\n---\n\n_**Agent ({MODEL} {chat.iso(n)})**_\n\n"
        text += f"<tool-use><details>\n_**User**_\nquoted\n</details></tool-use>\n\nReply {n}.\n\n---\n\n"
    return markdown(chat.folder / ".specstory/history" / f"2026-03-{chat.day:02}_10-00-00Z-{title}.md", text)


def _cursor_folder(chat):
    return Path.home() / ".cursor/projects" / slug(chat.folder).strip("-") / "agent-transcripts"


def cursor(chat):
    records = []
    for n, prompt in enumerate(chat.prompts):
        for role, text in (("user", f"<user_query>\n{prompt}\n</user_query>"), ("assistant", f"Reply {n}.")):
            records.append({"role": role, "message": {"content": [text_block(text)]}})
    return jsonl(_cursor_folder(chat) / chat.id / f"{chat.id}.jsonl", records)


def cursor_text(chat):
    text = "".join(
        f"user:\n<user_query>\n{prompt}\n</user_query>\n\nassistant:\n[Tool call] Read\n  path: x\n\nReply {n}.\n\n"
        for n, prompt in enumerate(chat.prompts)
    )
    return markdown(_cursor_folder(chat) / f"{chat.id}.txt", text)


def copilot(chat):
    records = [
        {"type": "session.start", "data": {"sessionId": chat.id, "context": {"cwd": str(chat.folder)}}}
    ]
    for n, prompt in enumerate(chat.prompts):
        records += [
            {
                "type": "user.message",
                "data": {"content": prompt},
                "id": chat.event(n),
                "timestamp": chat.iso(n),
            },
            {
                "type": "assistant.message",
                "data": {"content": f"Reply {n}.", "model": MODEL, "outputTokens": 10},
            },
        ]
    return jsonl(Path.home() / ".copilot/session-state" / chat.id / "events.jsonl", records)


def turn_log(chat):
    rows = []
    for n, prompt in enumerate(chat.prompts):
        common = {"session": chat.id, "project": str(chat.folder), "ts": chat.iso(n)}
        rows += [
            common | {"role": "user", "text": prompt},
            common | {"role": "assistant", "text": f"Reply {n}."},
        ]
    return jsonl(Path.home() / "exports" / f"{chat.id}.jsonl", rows)


CODEX = (codex, codex_paginated, codex_without_turn_ids)
OPENCODE = (opencode_export, opencode_tree, opencode_1, opencode_2)
LINES_OF_JSON = (claude_code, *CODEX, codex_unwrapped, gemini, cursor, copilot, turn_log)
TEXT_FILES = (*LINES_OF_JSON, gemini_legacy, opencode_export, aider, specstory, cursor_text)
WRITERS = (*TEXT_FILES, *OPENCODE[1:])
