"""The file from which the hook reads a project's rules, without the database and without parsing them."""

# ruff: noqa: PTH118, PTH123  (pathlib takes longer to import than the hook may spend on it)

from __future__ import annotations

import marshal
import os
import zlib

from consolidate.errors import StoreError
from consolidate.rewrite.ruleset import RuleSet

_MAGIC = b"consolidate rules 1\n"
"""The number rises whenever the layout or the stemming changes."""


class Snapshot:
    """`only` names the rules that are applied: all of them if None, and none if empty."""

    def __init__(self, project: str, version: int, only: list[str] | None, packed: bytes) -> None:
        self.project = project
        self.version = version
        self.only = only
        self.packed = packed

    def rules(self) -> RuleSet:
        return RuleSet.unpack(self.packed)

    def encode(self) -> bytes:
        body = marshal.dumps((self.project, self.version, self.only, self.packed), 2)
        return _MAGIC + zlib.crc32(body).to_bytes(4) + body


def file_stem(project: str) -> str:
    """Name a project's files: the end of its name for people, and a checksum to tell projects apart."""
    last = project.replace("\\", "/").rstrip("/").rpartition("/")[2][:40]
    label = "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in last.lower())
    spelled = project.encode("utf-8", "surrogatepass")
    return f"{label.strip('-') or 'project'}-{zlib.crc32(spelled):08x}"


def snapshot_path(store_folder: str, project: str) -> str:
    return os.path.join(store_folder, "rewrite", file_stem(project) + ".snapshot")


def read_snapshot(store_folder: str, project: str) -> Snapshot | None:
    """Return None if the project has none. Raises `StoreError` if it is damaged or from another release."""
    path = snapshot_path(store_folder, project)
    try:
        with open(path, "rb") as file:
            data = memoryview(file.read())
    except FileNotFoundError:
        return None
    start = len(_MAGIC) + 4
    if data[:start] != _MAGIC + zlib.crc32(data[start:]).to_bytes(4):
        raise StoreError(f"{path} is damaged or out of date. `consolidate rules check` writes it again.")
    snapshot = Snapshot(*marshal.loads(data[start:]))
    return snapshot if snapshot.project == project else None
