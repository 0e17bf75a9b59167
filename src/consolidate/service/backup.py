"""Writing a backup."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from consolidate.core.context import Context
from consolidate.errors import StoreError, TargetError, UsageError
from consolidate.settings import FILE_NAME as SETTINGS_FILE
from consolidate.store import backups, database, projects, schema
from consolidate.store.backups import StoredFile
from consolidate.store.database import Store
from consolidate.store.travel import records
from consolidate.store.travel.catalog import KINDS
from consolidate.system.files import read_file
from consolidate.text.digests import digest
from consolidate.text.file_names import file_stem

KIND_NAMES = tuple(KINDS)


def back_up(context: Context, given: Path) -> Counter[str]:
    """Write one consistent file, and return how many records of each kind it holds."""
    store, file = context.store, Path(os.path.realpath(given.expanduser()))
    _check_target(store, file)
    # So that what changes after now wins over this backup, if it is ever merged.
    records.note_changes(store, *KINDS.values())
    files = list(_own_files(context))
    if store.scratch:
        return counts(store) + Counter(files=len(files))
    prefix = f".consolidate-backup-{digest(file.name)}-"
    temporary = file.with_name(f"{prefix}{os.getpid()}.tmp")
    try:
        for left_by_a_kill in file.parent.glob(f"{prefix}*.tmp*"):
            left_by_a_kill.unlink()
        backups.write(store, temporary, files)
        with Store.open_copy(temporary) as written:
            held = counts(written)
        with temporary.open("r+b") as saved:
            os.fsync(saved.fileno())
        temporary.replace(file)
    except (OSError, StoreError, *database.OUT_OF_REACH) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error).partition(". ")[0]
        raise TargetError(
            f"Cannot write {file}: {cause}. Check its folder and the free space there."
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
    return held + Counter(files=len(files))


def counts(store: Store) -> Counter[str]:
    return Counter({name: records.count(store, kind) for name, kind in KINDS.items()})


def area_folder(context: Context, area: str) -> Path:
    store = context.store.folder
    return {"settings": store, "rules": store / "rules", "corrections": context.folders.corrections}[area]


def _check_target(store: Store, file: Path) -> None:
    if not database.exists(store.folder):
        raise StoreError(f"There is no store in {store.folder} to back up. Name another with --store.")
    if file.parent == store.folder and file.name.startswith(database.FILE_NAME):
        raise UsageError(f"{file} is the store's own database. Name a file elsewhere.")
    if os.path.isdir(file):  # noqa: PTH112 (Path.is_dir raises without permission)
        raise UsageError(f"{file} is a folder. Name a file, such as {file / 'consolidate.backup'}.")
    with suppress(OSError):
        if not file.is_file() and file.exists():
            raise UsageError(f"{file} is not a regular file. Name another.")
        with file.open("rb") as existing:
            start = existing.read(72)
        if (start and start[68:] != schema.APPLICATION_ID.to_bytes(4)) or file.name == database.FILE_NAME:
            raise UsageError(
                f"{file} exists and is not a backup, so it was left as it is. Name another file."
            )


def _own_files(context: Context) -> Iterator[StoredFile]:
    if (settings := read_file(context.store.folder / SETTINGS_FILE)) is not None:
        yield StoredFile("settings", None, SETTINGS_FILE, settings)
    owners = {file_stem(name): name for name in projects.names(context.store)}
    for area in ("rules", "corrections"):
        root = area_folder(context, area)
        # Only the projects' folders, because the setting may put corrections among other things.
        for stem, project in owners.items():
            for path in sorted((root / stem).rglob("*")):
                if path.is_file() and (content := read_file(path)) is not None:
                    yield StoredFile(area, project, path.relative_to(root / stem).as_posix(), content)
