"""What hooks report to the scheduler. Each report is a file, removed once it has been acted on."""

import json
import os
import time

from consolidate.hook_files import files

_FOLDER = "spool"
MAX_REPORTS = 1000
"""Reached only while no run succeeds. The next one that does finds the transcripts by itself."""


def report(store: str, transcript: str) -> None:
    """Say that a session has news. `transcript` is empty if the tool named none."""
    files.prepare(store, _FOLDER)
    if len(waiting(store)) < MAX_REPORTS:
        path = files.path_of(store, _FOLDER, f"{time.time_ns()}-{os.getpid()}.jsonl")
        files.replace(path, json.dumps({"transcript": transcript}).encode())


def waiting(store: str) -> list[str]:
    """Return the names of the reports, oldest first."""
    try:
        return sorted(name for name in os.listdir(files.path_of(store, _FOLDER)) if name.endswith(".jsonl"))
    except FileNotFoundError:
        return []


def transcript_of(store: str, name: str) -> str:
    try:
        return str(json.loads(files.read(files.path_of(store, _FOLDER, name)) or b"")["transcript"])
    except (ValueError, LookupError, TypeError):  # Cut short by a power failure. It still wakes a run.
        return ""


def remove(store: str, name: str) -> None:
    files.remove(files.path_of(store, _FOLDER, name))
