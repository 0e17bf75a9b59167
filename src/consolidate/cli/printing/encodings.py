"""Printing the notes about files that are not UTF-8: once for each saved version of a file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from consolidate.cli.printing.output import echo_err
from consolidate.text.digests import digest
from consolidate.text.encoding_notes import log

TOLD_FILE = "encodings-told"
"""In the store's folder. It holds digests, so that no path outlives `forget`."""


class _Once(logging.Handler):
    def __init__(self, store: Path, *, dry_run: bool) -> None:
        super().__init__()
        self._path, self._dry_run = store / TOLD_FILE, dry_run
        self._printed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        note, file = record.getMessage(), record.__dict__["file"]
        if note in self._printed:
            return
        self._printed.add(note)
        # Without a store that can be written to, the note comes again next time.
        with suppress(OSError):
            if isinstance(file, Path) and not self._is_new(digest(note, str(file.stat().st_mtime_ns))):
                return
        echo_err(note, color="yellow")

    def _is_new(self, key: str) -> bool:
        if self._path.exists() and key.encode() in self._path.read_bytes():
            return False
        if not self._dry_run:
            self._path.touch(0o600)
            with self._path.open("a", encoding="ascii") as told:
                told.write(key + "\n")
        return True


@contextmanager
def printing_encoding_notes(store: Path, *, dry_run: bool) -> Iterator[None]:
    log.addHandler(handler := _Once(store, dry_run=dry_run))
    # --verbose would print each note a second time.
    log.propagate = False
    try:
        yield
    finally:
        log.propagate = True
        log.removeHandler(handler)
