"""Noticing a database that is older than the files beside it, as when a copy from last week has been put back."""

from contextlib import suppress
from pathlib import Path

from consolidate.errors import TargetError
from consolidate.store import database
from consolidate.store.database import Store
from consolidate.system.files import replace_private

FILE_NAME = "consolidate.progress"
"""Holds a number that the database has reached, and that never falls in it."""


def note_progress(store: Store, *, even_if_lower: bool = False) -> None:
    if not store.scratch and ((now := database.progress(store)) > _noted(store.folder) or even_if_lower):
        with suppress(TargetError):
            replace_private(store.folder / FILE_NAME, f"{now}\n".encode())


def complaint(store: Store) -> tuple[str, str] | None:
    """Return what is wrong and its remedy, if anything is."""
    if (now := database.progress(store)) >= _noted(store.folder):
        return None
    state = "is older than" if now else "is empty or missing, unlike"
    return (
        f"The database in {store.folder} {state} the files beside it, so it lacks your latest work.",
        f"`consolidate import` a newer backup. If it is meant so, delete {store.folder / FILE_NAME}.",
    )


def _noted(folder: Path) -> int:
    try:
        return int((folder / FILE_NAME).read_bytes())
    except (OSError, ValueError):
        return 0
