"""Erasing from the sync folders that this store has left. Nothing new is written there."""

from functools import cache
from pathlib import Path

from consolidate.core.context import Context
from consolidate.errors import SourceError
from consolidate.service.sync import files
from consolidate.service.sync.identity import Directory
from consolidate.service.sync.merging import Merger
from consolidate.store.travel import state
from consolidate.system.files import replace_private


def clean(context: Context) -> list[str]:
    """Take what was forgotten out of this machine's files in each. Return what the person should hear."""
    notes = []
    for folder, machine in () if context.store.scratch else state.former_folders(context.store):
        own = Path(folder, machine)
        try:
            if own.is_dir():
                notes += _clean(context, own)
            elif not any(Path(folder).glob("*")):  # In a folder that is mounted, ours was deleted on purpose.
                notes.append(f"{own} is not there. If it is only unmounted, mount it and run `forget` again.")
        except OSError as error:
            notes.append(f"Cannot clean {own}: {error.strerror}. Delete it, or run `forget` again.")
    return notes


def _clean(context: Context, own: Path) -> list[str]:
    store, merger, find = context.store, Merger(context, from_folder=True), cache(Directory(context).find)

    def is_kept(entry: files.Entry) -> bool:
        """Only what the store holds word for word is sure to hold nothing forgotten."""
        kind, identity, (_, row, _), _ = entry
        if row is None or kind.series == "forgotten":
            return True
        if (project := find(identity) if identity else "") is None:
            return False
        row = kind.localised(store, project, row)
        return (
            kind.read(store, project, kind.key_of(row)) == row
            and merger.allowed(kind, entry.record) == entry.record
        )

    merger.read_tombstones()
    names = list(files.listing(own.parent))
    notes = [f"It is gone from this machine's files in {own.parent}, where it no longer syncs."]
    if not all(name.startswith(f"{own.name}/") for name in names):
        notes[0] += " The other machines' files there may still hold it."
    files.drop_leftovers(own)
    for path in (own.parent / name for name in names if name.startswith(f"{own.name}/")):
        try:
            content = files.read(path)
        except SourceError:
            notes.append(f"{path} cannot be read, and may still hold it. Delete it.")
            continue
        if len(kept := list(filter(is_kept, content.entries))) < len(content.entries):
            replace_private(path, files.encode(kept, content.erasures)[0])
    return notes
