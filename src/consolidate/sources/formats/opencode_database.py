"""opencode's database, in the layouts of 1.x and 2.x.

It also holds account credentials, so it is never copied, and only the tables named here are read.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from consolidate.errors import SourceError
from consolidate.sources.files import BadRecordError, parse_json, parse_object
from consolidate.sources.formats.base import Head, Json, Reader, children
from consolidate.sources.formats.opencode import Message, take_session
from consolidate.sources.reading import UnknownFormatError
from consolidate.text.digests import digest

if TYPE_CHECKING:
    from apsw import Connection

# Each layout's tables of sessions and of messages, newest first. An upgraded database has both.
_LAYOUTS = (("session_v2", "session_message"), ("session", "session_message"), ("session", "message"))
_BUSY_MILLISECONDS = 5000


class OpencodeDatabase(Reader):
    tool = "opencode"
    appends = False

    @classmethod
    def recognises(cls, head: Head) -> bool:
        return head.is_database

    def read(self) -> None:
        import apsw

        # Without a log there is no recent write to miss, and `immutable` leaves no files behind.
        path = self.path.resolve()
        mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
        try:
            flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
            with closing(apsw.Connection(f"{path.as_uri()}?{mode}", flags=flags)) as database:
                database.set_busy_timeout(_BUSY_MILLISECONDS)
                with database:
                    self._read_sessions(database)
        except apsw.Error as error:
            raise SourceError(f"Cannot read {self.path}: {error}. Close opencode and try again.") from error
        self.checkpoint = replace(self.checkpoint, notes=self.notes)

    def _read_sessions(self, database: "Connection") -> None:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        layouts = [layout for layout in _LAYOUTS if set(layout) <= tables]
        if not layouts:
            raise UnknownFormatError(self.path, "a database, but not opencode's")
        done = set()
        for sessions, messages in layouts:
            changed = "time_updated" if "time_updated" in _columns(database, messages) else "time_created"
            permission = (
                "CAST(s.permission AS BLOB)" if "permission" in _columns(database, sessions) else "NULL"
            )
            rows: list[Any] = database.execute(
                f"SELECT s.id, s.parent_id, s.directory, s.time_created, {permission}, count(*), max(m.{changed}) "
                f"FROM {sessions} s JOIN {messages} m ON m.session_id = s.id "
                "WHERE (? OR coalesce(s.parent_id, '') = '') "
                + ("AND m.type IN ('user', 'assistant') " if messages == "session_message" else "")
                + "GROUP BY s.id ORDER BY s.time_created, s.id",
                (bool(self.dialogue.conduct),),
            ).fetchall()
            for name, parent, folder, created, rules, *state in rows:
                if name not in done:
                    done.add(name)
                    read = self._messages if messages == "message" else self._session_messages
                    session = {
                        "id": name,
                        "parentID": parent,
                        "directory": folder,
                        "time": {"created": created},
                    }
                    session |= parse_object(b'{"permission":%b}' % (rules or b"[]"))
                    self._take_if_changed(session, digest(str(state)), read(database, name))

    def _take_if_changed(self, session: Json, state: str, messages: Iterator[Message]) -> None:
        state_before, _, last_key = self.notes.get(session["id"], "").partition(" ")
        if state == state_before:
            return
        turns, first = self.dialogue.turns, len(self.dialogue.turns)
        take_session(self.dialogue, session, messages)
        keys = [turn.key for turn in turns[first:]]
        self.notes[session["id"]] = f"{state} {keys[-1] if keys else ''}"
        if last_key in keys:
            del turns[first : first + keys.index(last_key)]

    def _messages(self, database: "Connection", session: str) -> Iterator[Message]:
        # Tool output is most of the database, so it stays there unless it may hold the person's words or a call.
        parts: dict[object, list[Json]] = {}
        for name, message, data in database.execute(
            "SELECT id, message_id, CAST(data AS BLOB) FROM part WHERE session_id = ? AND "
            """(instr(data, '"text"') OR instr(data, '"answers"') OR instr(data, 'following feedback') """
            """OR ? AND instr(data, '"callID"')) ORDER BY id""",
            (session, bool(self.dialogue.conduct)),
        ):
            parts.setdefault(message, []).append(self._parse(name, data))
        for name, created, data in database.execute(
            "SELECT id, time_created, CAST(data AS BLOB) FROM message "
            "WHERE session_id = ? ORDER BY time_created, id",
            (session,),
        ):
            yield {"time": {"created": created}, **self._parse(name, data)}, parts.get(name, [])

    def _session_messages(self, database: "Connection", session: str) -> Iterator[Message]:
        for name, role, created, data in database.execute(
            "SELECT id, type, time_created, CAST(data AS BLOB) FROM session_message "
            "WHERE session_id = ? AND type IN ('user', 'assistant') ORDER BY seq",
            (session,),
        ):
            message = {"time": {"created": created}, **self._parse(name, data), "role": role}
            yield message, children(message, "content") or [{"type": "text", "text": message.get("text")}]

    def _parse(self, name: object, data: Any) -> Json:
        try:
            value = parse_json(data or b"")
        except BadRecordError as error:
            self.dialogue.skipped.append((None, f"row {name}: {error}"))
            return {}
        return value if isinstance(value, dict) else {}


def _columns(database: "Connection", table: str) -> set[object]:
    return {row[1] for row in database.execute(f"PRAGMA table_info({table})")}
