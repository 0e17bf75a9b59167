"""The store's format: SQL scripts that are applied once each, in the order of their names.

A released script never changes. A store that records a script unknown here is newer, and is refused.
"""

from functools import cache
from pathlib import Path

APPLICATION_ID = int.from_bytes(b"cnsl")
FORMAT_VERSION = 2
"""Rises with each release that adds a script."""


@cache
def migrations() -> dict[str, Path]:
    # Not importlib.resources, which would add zipfile and tempfile to every command's start.
    return {script.stem: script for script in sorted(Path(__file__).with_name("migrations").glob("*.sql"))}
