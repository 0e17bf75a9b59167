"""Reading many transcripts at once, on several cores where that pays."""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

_T = TypeVar("_T")

_LEAST_BYTES = 32 << 20
"""Below this, starting the workers costs more than they save."""
_MOST_WORKERS = 3
_FILES_A_BATCH = 4


def each_file(read: Callable[[Path], _T], files: Sequence[Path]) -> Iterator[_T]:
    """Like `map`. `read` and its results must pickle."""
    workers = min(_MOST_WORKERS, os.cpu_count() or 1, len(files))
    # Elsewhere a worker cannot be forked safely, and would have to import everything again.
    if workers < 2 or sys.platform != "linux" or sum(map(_size, files)) < _LEAST_BYTES:
        yield from map(read, files)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # The collector would otherwise touch every object in each worker, and so copy the parent's memory.
    gc.freeze()
    with ProcessPoolExecutor(workers, get_context("fork")) as pool:
        yield from pool.map(read, files, chunksize=_FILES_A_BATCH)


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0
