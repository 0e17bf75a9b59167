"""Noticing that transcripts have changed."""

import logging
import os
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from consolidate import tools
from consolidate.sources.discovery import Location, fingerprint

LONGEST_WAIT_SECONDS = 60
"""A session that never pauses is read this often all the same."""
POLL_SECONDS = 2
_SUFFIXES = (".jsonl", ".ndjson", ".json", ".zst", ".md", ".txt", ".db", ".db-wal")
# Its location is a whole project, of which one file matters.
_ONE_FILE = {tool.name: tool.transcripts[0] for tool in tools.every() if tool.project_folder == ""}

log = logging.getLogger(__name__)


class Debounce:
    """Turns a burst of changes into one."""

    def __init__(self, quiet: float) -> None:
        self._quiet = quiet
        self._burst: tuple[float, float] | None = None
        self._lock = threading.Lock()

    def note(self, now: float) -> None:
        with self._lock:
            self._burst = (self._burst[0] if self._burst else now, now)

    def settled(self, now: float) -> bool:
        """Tell, once, that a burst has ended or gone on long enough."""
        with self._lock:
            if self._burst is None:
                return False
            first, last = self._burst
            if now - last < self._quiet and now - first < max(LONGEST_WAIT_SECONDS, self._quiet):
                return False
            self._burst = None
            return True


class TranscriptChanges:
    """Watches folders through the system's notifications, and polls single files and folders yet to appear."""

    def __init__(self, store: Path, quiet: float) -> None:
        self._store = os.path.join(store, "")  # noqa: PTH118 - pathlib drops the closing slash
        self._debounce = Debounce(quiet)
        self._folders: set[Path] = set()
        self._stale = False
        self._polled: dict[Path, str] = {}
        self._polled_at = 0.0
        self._thread: threading.Thread | None = None
        self._ending = threading.Event()

    def follow(self, locations: Iterable[Location]) -> None:
        """Watch these places from now on."""
        folders, single = set[Path](), set[Path]()
        for location in locations:
            if location.tool in _ONE_FILE:
                single.update(location.files or [location.folder / _ONE_FILE[location.tool]])
            else:
                (folders if os.path.isdir(location.folder) else single).add(location.folder)  # noqa: PTH112
        self._polled = {path: self._polled.get(path, fingerprint(path)) for path in single}
        if folders != self._folders or self._stale:
            self.close()
            self._folders, self._stale, self._ending = folders, False, threading.Event()
            if folders:
                self._thread = threading.Thread(target=self._watch, args=(folders, self._ending), daemon=True)
                self._thread.start()

    def settled(self) -> bool:
        now = time.monotonic()
        if now - self._polled_at >= POLL_SECONDS:
            seen = {path: fingerprint(path) for path in self._polled}
            if seen != self._polled:
                self._debounce.note(now)
            self._polled, self._polled_at = seen, now
        return self._debounce.settled(now)

    def close(self) -> None:
        self._ending.set()
        if self._thread:
            self._thread.join()
            self._thread = None

    def _watch(self, folders: set[Path], ending: threading.Event) -> None:
        try:
            self._listen(folders, ending, polling=None)
        except (OSError, RuntimeError) as error:
            log.warning("Cannot be notified of changes (%s), so the folders are polled.", error)
            try:
                self._listen(set(filter(os.path.isdir, folders)), ending, polling=True)
            except (OSError, RuntimeError) as error:
                log.warning("Cannot watch the transcripts (%s), so only the timer reads them.", error)

    def _listen(self, folders: set[Path], ending: threading.Event, polling: bool | None) -> None:
        from watchfiles import watch

        batches = watch(
            *folders,
            watch_filter=self._matters,
            stop_event=ending,
            step=250,
            debounce=500,
            rust_timeout=500,
            yield_on_timeout=True,
            raise_interrupt=False,
            force_polling=polling,
            poll_delay_ms=10_000,
            ignore_permission_denied=True,
        )
        for number, batch in enumerate(batches):
            # Whatever changed before the watch was in place would go unnoticed.
            if batch or number == 0:
                self._debounce.note(time.monotonic())

    def _matters(self, _: object, path: str) -> bool:
        # A watched folder that is deleted takes its watch with it, even if it is made again.
        if Path(path) in self._folders:
            self._stale = True
            return True
        # When a folder is moved in, there is an event for the folder and none for its files.
        return not path.startswith(self._store) and (path.lower().endswith(_SUFFIXES) or os.path.isdir(path))  # noqa: PTH112
