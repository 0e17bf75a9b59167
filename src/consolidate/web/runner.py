"""Running the agents beside the server, so that the page can show progress and stop them."""

import logging
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field

from consolidate.core.context import Context
from consolidate.core.results import Reply
from consolidate.core.totals import totals
from consolidate.errors import ConsolidateError
from consolidate.service import runs
from consolidate.service.issue_words import describe_agent

log = logging.getLogger(__name__)

Opener = Callable[[], AbstractContextManager[Context]]


@dataclass
class _State:
    running: bool = False
    stopped: bool = False
    step: str = ""
    done: int = 0
    total: int = 0
    turns: int = 0
    sessions: int = 0
    """What the store holds once the run has ended."""
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


class Runner:
    """One run at a time, over all that the server covers."""

    def __init__(self, opener: Opener) -> None:
        self.opener = opener
        self._state = _State()
        self._lock = threading.Lock()

    def reply(self) -> Reply:
        return asdict(self._state)

    def start(self, *, draft: bool) -> None:
        with self._lock:
            if self._state.running:
                raise ConsolidateError("A run is under way. Wait for it to end, or stop it.")
            self._state = _State(running=True, step="Starting")
        # Ctrl-C need not wait for a model: the issue that a dead worker held returns to the queue.
        threading.Thread(target=self._run, args=(self._state, draft), daemon=True).start()

    def stop(self) -> None:
        self._state.stopped |= self._state.running

    def _run(self, state: _State, draft: bool) -> None:
        def progress(agent: str, done: int, total: int) -> None:
            state.step, state.done, state.total = describe_agent(agent), done, total

        try:
            with self.opener() as opened:
                context = runs.in_terminal(opened) if draft else opened
                run = runs.run(context, progress=progress, stop=lambda: state.stopped)
                state.turns, state.sessions, *_ = totals(context)
            reports = [*run.reports, run.answers, run.synced]
            state.notes = [note for report in reports for note in report.notes]
            state.failures = [each.cause for report in reports for each in report.failures]
        except ConsolidateError as error:
            state.failures = [str(error)]
        except Exception as error:
            log.exception("the run failed")
            state.failures = [f"The run raised {type(error).__name__}. The server's terminal says more."]
        finally:
            state.running = False
