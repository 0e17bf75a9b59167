"""The files of the tool hooks: the checks in force, each session's log, and the stops that wait for the store.

None of them holds a command or a prompt, so none can hold a secret. They avoid `json`, which is slow to import.
"""

from __future__ import annotations

import marshal
import os
import time

from consolidate.errors import StoreError
from consolidate.hook_files import files
from consolidate.hook_files.cues import cues_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any, TypeAlias

    from consolidate.hook_files.cues import Cues

    Row: TypeAlias = tuple[str, str, str, dict[str, Any]]
    """A check's id, its lesson's text, its mode and its definition."""

SNAPSHOT = "checks.snapshot"
EVERYWHERE = ""
"""Stands for the project of the checks of user-level lessons."""
KEPT_DAYS = 14
MAX_EVENTS = 1000
"""Reached only while no run succeeds."""
_MAGIC = b"consolidate checks 1\n"
_SESSIONS, _EVENTS = "conduct", "stops"


def encode(rows: Mapping[str, list[Row]]) -> bytes:
    # Format 2 gives the same bytes for equal values. Packed twice, so that only one project's are unpacked.
    parts: dict[str, Any] = {name: (own, cues_for([row[3] for row in own])) for name, own in rows.items()}
    return _MAGIC + marshal.dumps({name: marshal.dumps(part, 2) for name, part in parts.items()}, 2)


def in_force(store: str, project: str) -> list[tuple[list[Row], Cues]]:
    """Return a project's checks with their cues, and then the user-level ones, where there are any."""
    path = files.path_of(store, SNAPSHOT)
    if (content := files.read(path)) is None:
        return []
    try:
        packed = marshal.loads(content[len(_MAGIC) :] if content.startswith(_MAGIC) else b"")
        return [marshal.loads(packed[name]) for name in (project, EVERYWHERE) if name in packed]
    except (EOFError, ValueError, TypeError, AttributeError):
        raise StoreError(f"{path} is damaged or out of date. `consolidate checks` writes it again.") from None


def log(store: str, session: str, entries: Iterable[Sequence[str]]) -> None:
    """Add to a session's log. Appending needs no lock, although a tool may run several calls at once."""
    if lines := b"\n".join(map(_line, entries)):
        files.prepare(store, _SESSIONS)
        files.append_line(_log_path(store, session), lines)


def read_log(store: str, session: str) -> list[list[str]]:
    return [_fields(line) for line in (files.read(_log_path(store, session)) or b"").split(b"\n") if line]


def report(store: str, project: str, check: str, session: str, outcome: str, target: str) -> None:
    files.prepare(store, _EVENTS)
    if len(_names(store, _EVENTS)) < MAX_EVENTS:
        path = files.path_of(store, _EVENTS, f"{time.time_ns()}-{os.getpid()}-{check}.event")
        files.replace(path, _line((project, check, session, str(int(time.time())), outcome, target)))


def reported(store: str) -> dict[str, list[str]]:
    """Return each event by its file: project, check, session, time, outcome and target."""
    found = (
        files.path_of(store, _EVENTS, name) for name in _names(store, _EVENTS) if name.endswith(".event")
    )
    return {path: _fields(files.read(path) or b"") for path in found}


def prune(store: str, now: float) -> None:
    """Remove the logs of sessions that have long been idle."""
    for name in _names(store, _SESSIONS):
        try:
            if now - os.stat(path := files.path_of(store, _SESSIONS, name)).st_mtime > KEPT_DAYS * 86400:
                files.remove(path)
        except FileNotFoundError:
            continue


def forget(store: str, session: str | None) -> None:
    """Remove what the hooks have noted of one session, or of all."""
    for name in _names(store, _SESSIONS):
        if session is None or files.path_of(store, _SESSIONS, name) == _log_path(store, session):
            files.remove(files.path_of(store, _SESSIONS, name))
    for path, fields in reported(store).items():
        if session is None or fields[2:3] == [session]:
            files.remove(path)


def _log_path(store: str, session: str) -> str:
    name = "".join(each if each.isascii() and each.isalnum() else "-" for each in session[-120:])
    return files.path_of(store, _SESSIONS, name + ".log")


def _names(store: str, folder: str) -> list[str]:
    try:
        return sorted(os.listdir(files.path_of(store, folder)))
    except FileNotFoundError:
        return []


def _line(fields: Sequence[str]) -> bytes:
    return "\0".join(each.replace("\0", " ").replace("\n", " ") for each in fields).encode("utf-8", "replace")


def _fields(line: bytes) -> list[str]:
    return line.decode(errors="replace").split("\0")
