"""Appending to the store's JSON Lines logs."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from consolidate.errors import TargetError


def append_row(path: Path, row: Mapping[str, Any]) -> None:
    """Add one line, which only the owner may read. Callers hold the store's write lock, so lines never mix."""
    line = json.dumps(row, ensure_ascii=False).encode() + b"\n"
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            if file.tell():
                # A line that a crash cut short must not swallow the next.
                file.seek(-1, os.SEEK_END)
                line = line if file.read(1) == b"\n" else b"\n" + line
            file.write(line)
    except OSError as error:
        raise TargetError(
            f"Cannot write {path}: {error.strerror}. Check the folder's mode, or set memory.logs to another."
        ) from error
