"""The hook's record of what it added to which prompt. It holds no prompt, so it can hold no secret."""

# ruff: noqa: PTH118, PTH123  (pathlib takes longer to import than the hook may spend on it)

from __future__ import annotations

import json
import os
import zlib

from consolidate.rewrite.snapshot import file_stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RECENT_BYTES = 32_768
"""How far back the hook looks for what a session has been given: about a hundred entries."""


def fingerprint(prompt: str) -> str:
    """Identify a prompt well enough to find it in a transcript, where its spacing may differ."""
    return f"{zlib.crc32(' '.join(prompt.split()).encode('utf-8', 'replace')):08x}"


def spool_path(store_folder: str, project: str) -> str:
    return os.path.join(store_folder, "rewrite", file_stem(project) + ".spool")


def append(path: str, entry: dict[str, Any]) -> None:
    """Add an entry in one write, so that hooks running at once do not interleave."""
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        # The line break comes first, so that an entry cut short by a crash cannot spoil the next.
        os.write(descriptor, b"\n" + json.dumps(entry, separators=(",", ":")).encode())
    finally:
        os.close(descriptor)


def entries(path: str, session: str, *, recent: bool = False) -> list[dict[str, Any]]:
    """Return a session's entries in order, without any that were cut short."""
    try:
        with open(path, "rb") as file:
            if recent:
                file.seek(max(0, os.fstat(file.fileno()).st_size - RECENT_BYTES))
            lines = file.read().splitlines()
    except FileNotFoundError:
        return []
    opening = b'{"session":' + json.dumps(session).encode() + b","
    found = []
    for line in lines:
        if line.startswith(opening):
            try:
                found.append(json.loads(line))
            except ValueError:
                continue
    return found
