"""The file from which the hook reads a project's rules, without the database and without parsing them."""

# ruff: noqa: PTH118, PTH123  (pathlib takes longer to import than the hook may spend on it)

from __future__ import annotations

import marshal
import os
import zlib

from consolidate.errors import StoreError
from consolidate.text.file_names import file_stem

FORMAT = "consolidate rules 2"
"""The number rises whenever the layout, the prelude or the stemming changes."""
_MAGIC = FORMAT.encode() + b"\n"
_MAX_HEAD = 1 << 20


class RulesSnapshot:
    """`only` names the rules that are applied: all of them if None, and none if empty."""

    def __init__(self, project: str, version: int, only: list[str] | None, packed: bytes) -> None:
        self.project = project
        self.version = version
        self.only = only
        self.packed = packed

    def encode(self) -> bytes:
        head = marshal.dumps((self.project, self.version, self.only), 2)
        return _MAGIC + len(head).to_bytes(4) + zlib.crc32(head).to_bytes(4) + head + self.packed


def snapshot_path(store_folder: str, project: str) -> str:
    return os.path.join(store_folder, "rewrite", file_stem(project) + ".snapshot")


def read_snapshot(store_folder: str, project: str, *, if_applied: bool = False) -> RulesSnapshot | None:
    """Return None if the project has none, or with `if_applied` if it applies no rule.

    Raises `StoreError` if the file is damaged or from another release.
    """
    path = snapshot_path(store_folder, project)
    try:
        with open(path, "rb", buffering=0) as file:
            magic, size, checksum = file.read(len(_MAGIC)), int.from_bytes(file.read(4)), file.read(4)
            head = file.read(min(size, _MAX_HEAD))
            if magic != _MAGIC or not head or zlib.crc32(head).to_bytes(4) != checksum:
                raise StoreError(
                    f"{path} is damaged or out of date. `consolidate rules check` writes it again."
                )
            owner, version, only = marshal.loads(head)
            if owner != project or (if_applied and only == []):
                return None
            return RulesSnapshot(project, version, only, file.read())
    except FileNotFoundError:
        return None
