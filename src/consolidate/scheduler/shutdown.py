"""Ending background work in three steps: between items, then by releasing the item, and last by force."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

GRACE_SECONDS = 5.0
"""How long the current item may take to finish, and then again to be released."""


class _Interrupted(BaseException):
    """Not an `Exception`, so that the agent releases its item and does not count a failure."""


class Shutdown:
    def __init__(self) -> None:
        self.requested = False
        self.timed_out = False

    def __call__(self) -> bool:
        return self.requested


@contextmanager
def stoppable(limit: float | None = None, *, whole_group: bool = False) -> Iterator[Shutdown]:
    """Run a block that SIGTERM, Ctrl-C or a time limit ends. The block should poll the yielded `Shutdown`.

    `whole_group` is for a process that leads its own group: force then takes its children too.
    """
    shutdown, finished = Shutdown(), threading.Event()
    # The one way to wake a thread that is safe inside a signal handler.
    requests: SimpleQueue[None] = SimpleQueue()

    def on_signal(*_: object) -> None:
        if shutdown.requested and not finished.is_set():
            raise _Interrupted
        shutdown.requested = True
        requests.put(None)

    def guard() -> None:
        try:
            requests.get(timeout=limit)
        except Empty:
            shutdown.requested = shutdown.timed_out = True
        if not finished.wait(min(GRACE_SECONDS, limit or GRACE_SECONDS)):
            _interrupt()
            if not finished.wait(GRACE_SECONDS):
                _force(whole_group)

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGTERM, signal.SIGINT)}
    guardian = threading.Thread(target=guard, daemon=True)
    guardian.start()
    try:
        with suppress(_Interrupted):
            yield shutdown
    finally:
        finished.set()
        requests.put(None)
        guardian.join()
        for number, handler in before.items():
            signal.signal(number, handler)


def _interrupt() -> None:
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        # Sent to the main thread, so that it also breaks off a wait for a model's reply.
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _force(whole_group: bool) -> None:
    """The store is safe against this: the item's lease lapses with the process."""
    if whole_group and sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
