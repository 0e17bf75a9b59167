"""Locks that end with the process that holds them, so that none is ever stale."""

import os
import sys
import time

from consolidate.hook_files.files import path_of, prepare

SCHEDULER = "scheduler.lock"
"""Held by `consolidate watch`."""
WORKER = "worker.lock"
"""Held by the one bounded run that stands in for a scheduler."""


def acquire(store: str, name: str, *, wait: float = 0) -> int | None:
    """Return a descriptor that holds the lock until it is closed, or None if another process has it."""
    prepare(store)
    descriptor = os.open(path_of(store, name), os.O_RDWR | os.O_CREAT, 0o600)
    deadline = time.monotonic() + wait
    while not _take(descriptor, shared=False):
        if time.monotonic() >= deadline:
            os.close(descriptor)
            return None
        time.sleep(0.005)
    return descriptor


def is_held(store: str, name: str) -> bool:
    try:
        descriptor = os.open(path_of(store, name), os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        return False
    try:
        # Shared, so that two who look at the same time do not take each other for the holder.
        return not _take(descriptor, shared=True)
    finally:
        os.close(descriptor)


def _take(descriptor: int, *, shared: bool) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
