"""Getting work done after a hook has returned: by the scheduler, or else by one detached, bounded run."""

from __future__ import annotations

import os
import sys
import time
from functools import partial

from consolidate.hook_files import files, locks, spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidate.hook_files.snapshot import ProjectSnapshot
    from consolidate.hooks.output import HookOutput
    from consolidate.tools.event import Event

CATCH_UP_SECONDS = 86400


def wake(store: str, transcript: str) -> None:
    # Reported first: a worker that is just ending looks at the spool again after it has let go of the lock.
    spool.report(store, transcript)
    if locks.is_held(store, locks.SCHEDULER) or (lock := locks.acquire(store, locks.WORKER)) is None:
        return
    try:
        os.utime(files.path_of(store, locks.WORKER))
        _start_worker(store, lock)
    finally:
        os.close(lock)


def catch_up(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    """Start a run if a day has passed without one. A terminal that is simply closed reports no session's end."""
    if not os.path.exists(path := files.path_of(event.store, locks.WORKER)):
        files.prepare(event.store)
        files.append_line(path, b"")
    if time.time() - os.path.getmtime(path) > CATCH_UP_SECONDS and not locks.is_held(
        event.store, locks.SCHEDULER
    ):
        wake(event.store, "")


def _start_worker(store: str, lock: int) -> None:
    from subprocess import DEVNULL, Popen

    # -P keeps the project's own modules, in the current folder, from being imported in place of ours.
    command = [sys.executable, "-P", "-m", "consolidate", "watch", "--once", "--store", store]
    # The tool waits until every copy of its pipes is closed.
    start = partial(Popen, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, cwd=store)
    if sys.platform == "win32":
        from subprocess import CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW

        # A lock cannot be handed on there. The worker takes it, and those that lose the race end at once.
        start(command, creationflags=CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP)
    else:
        # The worker inherits the lock, so that no second one starts while it is still importing.
        worker = start([*command, "--lock", str(lock)], pass_fds=[lock], start_new_session=True)
        os.setpriority(os.PRIO_PROCESS, worker.pid, os.nice(0) + 5)
