"""The hook's record of what it added to which prompt. It holds no prompt, so it can hold no secret."""

# ruff: noqa: PTH105, PTH118, PTH123  (pathlib takes longer to import than the hook may spend on it)

from __future__ import annotations

import json
import os
import zlib

from consolidate.hook_files.files import append_line
from consolidate.text.file_names import file_stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RECENT_BYTES = 65_536
"""How far back the hook looks for what a session has been given: about a hundred entries."""
MAX_BYTES = 4 * 2**20
"""At this size the file is set aside, in place of the one set aside before."""


def prompt_checksum(prompt: str) -> str:
    """Identify a prompt well enough to find it in a transcript, where its spacing may differ."""
    return f"{zlib.crc32(' '.join(prompt.split()).encode('utf-8', 'replace')):08x}"


def spool_path(store_folder: str, project: str) -> str:
    return os.path.join(store_folder, "rewrite", file_stem(project) + ".spool")


def append(path: str, entry: dict[str, Any]) -> None:
    if append_line(path, json.dumps(entry, separators=(",", ":")).encode()) > MAX_BYTES:
        os.replace(path, path + ".old")


def recent(path: str, session: str) -> list[dict[str, Any]]:
    """Return a session's entries from the end of the file."""
    return _read(path, RECENT_BYTES, b'{"session":' + json.dumps(session).encode() + b",")


def entries(path: str) -> list[dict[str, Any]]:
    return [entry for name in (path + ".old", path) for entry in _read(name, 2 * MAX_BYTES, b"{")]


def _read(path: str, last_bytes: int, opening: bytes) -> list[dict[str, Any]]:
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - last_bytes))
            lines = file.read().splitlines()
    except FileNotFoundError:
        return []
    found = []
    for line in lines:
        if line.startswith(opening):
            try:
                found.append(json.loads(line))
            except ValueError:  # cut short by a crash or a full disk
                continue
    return found
