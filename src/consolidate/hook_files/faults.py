"""What went wrong where nobody was looking: in a hook, or in a background run."""

import json
import time

from consolidate.errors import ConsolidateError
from consolidate.hook_files import files

FILE_NAME = "faults.jsonl"
BACKGROUND = "background run"
"""The place of every fault that is not a hook's."""
SHOWN_DAYS = 7
MAX_BYTES = 64 * 1024
"""Past this, the older half is dropped."""


def log(store: str, where: str, error: BaseException | str) -> None:
    """Record a fault if that is possible. It never raises, since there is nowhere left to report that."""
    from consolidate.text.secrets.masking import mask

    ours = isinstance(error, str | ConsolidateError)
    cause = mask((str(error) if ours else f"{type(error).__name__}: {error}")[:4000])[:600]
    line = json.dumps({"time": int(time.time()), "where": where, "cause": cause}).encode()
    path = files.path_of(store, FILE_NAME)
    try:
        files.prepare(store)
        if files.append_line(path, line) > MAX_BYTES:
            files.replace(path, (files.read(path) or b"")[-MAX_BYTES // 2 :])
    except (OSError, ValueError):
        pass


def recent(store: str, now: float) -> dict[tuple[str, str], list[float]]:
    """Return the times of the last week's faults, by place and cause."""
    found: dict[tuple[str, str], list[float]] = {}
    for line in (files.read(files.path_of(store, FILE_NAME)) or b"").splitlines():
        try:
            entry = json.loads(line)
            at, key = float(entry["time"]), (str(entry["where"]), str(entry["cause"]))
        except (ValueError, LookupError, TypeError):
            continue
        if now - at < SHOWN_DAYS * 86400:
            found.setdefault(key, []).append(at)
    return found


def clear(store: str) -> None:
    files.remove(files.path_of(store, FILE_NAME))
