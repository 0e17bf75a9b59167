"""The store's format: SQL scripts that are applied once each, in the order of their names.

A released script never changes. A store that records a script unknown here is newer, and is refused.
"""

from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

APPLICATION_ID = int.from_bytes(b"cnsl")
FORMAT_VERSION = 2
"""Rises with each release that adds a script."""


@cache
def migrations() -> dict[str, Traversable]:
    scripts = [
        entry for entry in (files(__package__) / "migrations").iterdir() if entry.name.endswith(".sql")
    ]
    return {script.name.removesuffix(".sql"): script for script in sorted(scripts, key=lambda s: s.name)}
