"""Deciding which agent runs next. It takes one step at a time and never sleeps, so any clock can drive it."""

import logging
import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from consolidate.agents.base import ConsolidationAgent, never
from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.results import Failure, Report
from consolidate.errors import ConsolidateError
from consolidate.hook_files import spool
from consolidate.queue.waiting import Waiting, waiting
from consolidate.scheduler.timetable import Timetable
from consolidate.store import schedule
from consolidate.text.digests import digest

Alarm = Callable[[Context], float | None]
"""Returns the time at which an agent will have something urgent to do, if it knows of one."""

METERED = frozenset({names.RULE_DRAFTER})
"""Agents that spend the person's tokens. Their caps are per run, so only the timer starts one, and they go last."""
RETRY_SECONDS = 60
LONGEST_RETRY_SECONDS = 3600

log = logging.getLogger(__name__)


def scope_of(context: Context) -> str:
    """Name what a run covers, so that one narrowed to a project does not pass for a run over all."""
    narrowing = [
        str(part) for part in (context.project_name, context.project_folder, *context.sources) if part
    ]
    return digest(*narrowing) if narrowing else ""


@dataclass
class _State:
    """Why one agent might run."""

    metered: bool
    last: float | None = None
    timer: float = math.inf
    alarm: float = math.inf
    last_alarm: float | None = None
    """The alarm that last woke it. If that is still set, the run could not clear it."""
    woken: bool = False
    issues: Waiting = field(default_factory=Waiting)
    left: set[int] = field(default_factory=set)
    """Issues that its last run could not do. They do not wake it again before `retry_at`."""
    retry_at: float = math.inf
    pause: float = 0

    def is_urgent(self, now: float) -> bool:
        return not self.metered and (self.alarm <= now or not self.issues.urgent <= self.left)

    def is_due(self, now: float) -> bool:
        if self.metered:
            return self.timer <= now
        times = (self.timer, self.alarm, self.retry_at, self.issues.ready_at or math.inf)
        return self.woken or min(times) <= now or not self.issues.ready <= self.left


class Scheduler:
    """Runs each agent when its timer is due, an issue waits for it, or an event concerns it."""

    def __init__(
        self,
        context: Context,
        agents: Mapping[str, type[ConsolidationAgent]],
        timetable: Timetable,
        *,
        alarms: Mapping[str, Alarm] | None = None,
        stop: Callable[[], bool] = never,
        early: bool = False,
    ) -> None:
        """`agents` are in the order of a run. With `early`, a timer that is nearly due counts as due."""
        self._context = context
        self._agents = agents
        self._timetable = timetable
        self._alarms = alarms or {}
        self._stop = stop
        self._early = early
        self._scope = scope_of(context)
        self._states = {name: _State(metered=name in METERED) for name in agents}
        self._version: int | None = None
        self._reports: set[str] = set()
        """The hooks' reports that have woken the extractor already."""

    def wake(self, *agents: str) -> None:
        for name in self._states.keys() & agents:
            self._states[name].woken = True

    def step(self) -> Report | None:
        """Run the agent that has most reason to, or return None if none has any."""
        now = self._context.clock()
        self._refresh(now)
        due = [name for name, state in self._states.items() if state.is_due(now)]
        if not due or self._stop():
            return None
        states = self._states
        return self._run(
            min(due, key=lambda name: (not states[name].is_urgent(now), states[name].metered)), now
        )

    def _refresh(self, now: float) -> None:
        """Take in what other processes did. Idle, this lists one empty folder and reads one number."""
        store = self._context.store
        reports = set(spool.waiting(str(store.folder)))
        if reports - self._reports:
            self.wake(names.MOMENT_EXTRACTOR)
        self._reports = reports
        if (version := schedule.version(store)) == self._version:
            return
        self._version = version
        runs, issues = schedule.last_runs(store, self._scope), waiting(store, now, self._context.withheld())
        for name, state in self._states.items():
            state.issues = issues[name]
            # Failed runs are not stored, so our own record counts too. A time in the future is from a wrong clock.
            past = [at for at in (state.last, runs.get(name)) if at is not None and at <= now + 1]
            state.last = max(past, default=None)
            timer = self._timetable.next_run(name, state.last, now)
            leeway = self._timetable.leeway(name) if self._early else 0
            state.timer = math.inf if timer is None else timer - leeway
            alarm = self._alarms[name](self._context) if name in self._alarms else None
            state.alarm = math.inf if alarm is None or alarm == state.last_alarm else alarm

    def _run(self, name: str, now: float) -> Report:
        state, store = self._states[name], self._context.store
        was_urgent, cut_short = state.is_urgent(now), False

        def stop() -> bool:
            nonlocal cut_short
            cut_short = self._stop() or (not was_urgent and self._urgent_elsewhere(name))
            return cut_short

        state.woken, state.last = False, now
        if state.alarm <= now:
            state.last_alarm = state.alarm
        reports = sorted(self._reports) if name == names.MOMENT_EXTRACTOR else []
        report = Report(name)
        try:
            report = self._agents[name](self._with_transcripts(reports)).run(stop=stop)
            if not cut_short:
                store.apply(schedule.SaveRuns(self._scope, [name], now))
                if not store.scratch:
                    for done in reports:
                        spool.remove(str(store.folder), done)
        except Exception as error:
            log.debug("%s could not run", name, exc_info=True)
            cause = str(error) if isinstance(error, ConsolidateError) else type(error).__name__
            report.failures.append(Failure(None, "its run", cause))
        if report.processed:
            self.wake(*(other for other, agent in self._agents.items() if name in agent.after))
        if cut_short:
            state.woken = True
        else:
            self._back_off(name, report)
        # Our own commits do not change the number that `_refresh` compares.
        self._version = None
        return report

    def _back_off(self, name: str, report: Report) -> None:
        """Keep what a run could not do from starting the next one at once."""
        state, now = self._states[name], self._context.clock()
        state.left = (
            state.issues.ready & waiting(self._context.store, now, self._context.withheld())[name].ready
        )
        if state.left or any(failure.issue is None for failure in report.failures):
            longer = (
                0 if report.rate_limited or report.processed else min(2 * state.pause, LONGEST_RETRY_SECONDS)
            )
            state.pause = max(longer, RETRY_SECONDS)
            state.retry_at = now + state.pause
        else:
            state.pause, state.retry_at = 0, math.inf

    def _urgent_elsewhere(self, running: str) -> bool:
        now = self._context.clock()
        issues = waiting(self._context.store, now, self._context.withheld(), urgent_only=True)
        others = (
            replace(state, issues=issues[name]) for name, state in self._states.items() if name != running
        )
        return any(state.is_urgent(now) for state in others)

    def _with_transcripts(self, reports: Iterable[str]) -> Context:
        """Add the transcripts that hooks named, since a tool may keep them where nobody would look."""
        context, sources = self._context, self._context.settings.sources
        named = [spool.transcript_of(str(context.store.folder), report) for report in reports]
        if not (files := [path for path in dict.fromkeys(named) if _is_file(path)]):
            return context
        sources = sources.replace(also=(*sources.also, *files))
        return replace(context, settings=context.settings.replace(sources=sources))


def _is_file(path: str) -> bool:
    return os.path.isabs(path) and os.path.isfile(path)  # noqa: PTH113, PTH117 - false, not an error, for a bad name
