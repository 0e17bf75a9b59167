"""When each tool last called the hook at a session's start or end, which shows that it really does."""

import os

from consolidate.hook_files import files

_FOLDER = "fired"


def note(store: str, tool: str, *, plugin: bool) -> None:
    files.prepare(store, _FOLDER)
    files.replace(_path(store, tool, plugin), b"")


def last(store: str, tool: str, *, plugin: bool) -> float | None:
    try:
        return os.path.getmtime(_path(store, tool, plugin))
    except (FileNotFoundError, NotADirectoryError):
        return None


def _path(store: str, tool: str, plugin: bool) -> str:
    return files.path_of(store, _FOLDER, f"{tool}-plugin" if plugin else tool)
