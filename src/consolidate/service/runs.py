"""The ways to run the agents: on request, when due, once within a time limit, or under a scheduler that stays."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from consolidate.agents.base import never
from consolidate.agents.rule_drafter import BackgroundDrafter, TerminalDrafter
from consolidate.core import names, views
from consolidate.core.context import Context
from consolidate.core.issues import run_agents
from consolidate.core.results import Failure, Progress, Reply, Report, report_reply
from consolidate.core.transcripts import locations
from consolidate.errors import ConsolidateError, SourceError, StoreError
from consolidate.hook_files import faults, locks
from consolidate.lessons.hook_answers import ANSWERS, read_answers
from consolidate.projects.following import follow
from consolidate.scheduler.changes import TranscriptChanges
from consolidate.scheduler.scheduler import Alarm, Scheduler, scope_of
from consolidate.scheduler.timetable import Timetable
from consolidate.service.pipeline import AGENTS
from consolidate.settings import FILE_NAME as SETTINGS_FILE
from consolidate.sources.discovery import fingerprint
from consolidate.store import memories, schedule
from consolidate.store.travel import state

TICK_SECONDS = 0.5
SYNC_SECONDS = 60
"""How often `watch` looks at the sync folder."""
ALARMS: dict[str, Alarm] = {names.DECAY_ANALYZER: lambda context: memories.next_urgent(context.store)}

Stop = Callable[[], bool]


class Run(NamedTuple):
    reports: list[Report]
    answers: Report
    """What came of the answers to the hook's question that the run read."""
    synced: Report
    """The second sync, of what the run has found."""


def run(
    context: Context,
    agent: str | None = None,
    *,
    if_due: bool = False,
    progress: Progress | None = None,
    stop: Stop = never,
) -> Run:
    """Run one agent or all, reset their timers, and act on the answers that were read."""
    with views.held(context.store):
        if if_due:
            reports = run_due(context, agent)
        else:
            reports = run_agents(context, agent, progress=progress, stop=stop)
            context.store.apply(
                schedule.SaveRuns(scope_of(context), [each.name for each in reports], context.clock())
            )
        answers, sent = read_answers(context), Report(names.SYNCER)
        first = next((each for each in reports if each.name == names.SYNCER), sent)
        if agent is None and not first.deferred and state.load(context.store).folder:
            sent = context.agent(names.SYNCER).run(progress, stop)
            sent.notes = [note for note in sent.notes if note not in first.notes]
            sent.failures = [failure for failure in sent.failures if failure not in first.failures]
        return Run(reports, answers, sent)


def in_terminal(context: Context) -> Context:
    """Let the runs of this context draft as the person has allowed for a terminal."""
    return replace(context, agents={**context.agents, names.RULE_DRAFTER: TerminalDrafter})


def run_reply(context: Context, reports: list[Report]) -> Reply:
    return {"dry_run": context.dry_run, "agents": [report_reply(report) for report in reports]}


def run_due(context: Context, agent: str | None = None) -> list[Report]:
    """Run the agents whose timer is due or for which work waits, and return one report for each that ran."""
    scheduler, merged = _scheduler(context, never, early=True, only=agent), dict[str, Report]()
    while report := scheduler.step():
        if earlier := merged.get(report.name):
            report.processed += earlier.processed
            report.include(earlier)
        merged[report.name] = report
    return list(merged.values())


def run_once(context: Context, stop: Stop) -> Iterator[Report]:
    """Do what a scheduler would do now, and end."""
    scheduler = _scheduler(context, stop)
    scheduler.wake(names.MOMENT_EXTRACTOR)
    _wake_syncer(context, scheduler)
    yield from _steps(context, scheduler)
    _wake_syncer(context, scheduler)
    yield from _steps(context, scheduler)


def watch(context: Context, stop: Stop) -> Iterator[Report]:
    """Run agents on their timers and on events, until told to stop."""
    scheduler = _scheduler(context, stop)
    changes = TranscriptChanges(context.store.folder, context.settings.schedule.debounce_seconds)
    with closing(changes):
        changes.follow(locations(context))
        scheduler.wake(names.MOMENT_EXTRACTOR)
        next_sync = 0.0
        while not stop():
            if changes.settled():
                # As on opening the store: new turns must not go to a project that has left its folder.
                if notes := follow(context, everywhere=True):
                    yield Report(names.PROJECT_TRACKER, processed=len(notes), notes=notes)
                scheduler.wake(names.MOMENT_EXTRACTOR)
            for report in _steps(context, scheduler):
                if report.name == names.MOMENT_EXTRACTOR:
                    # A run can reveal new folders of transcripts. The extractor has just reported any error.
                    with suppress(SourceError):
                        changes.follow(locations(context))
                yield report
            if time.monotonic() >= next_sync:
                _wake_syncer(context, scheduler)
                next_sync = time.monotonic() + SYNC_SECONDS
            time.sleep(TICK_SECONDS)


def or_new_settings(stop: Stop, folder: str) -> Stop:
    """Stop also once config.toml differs from what it is now. Call this before loading it."""
    settings = Path(folder, SETTINGS_FILE)
    loaded = fingerprint(settings)
    return lambda: stop() or fingerprint(settings) != loaded


@contextmanager
def holding(folder: str, name: str, *, inherited: int | None = None, wait: float = 0) -> Iterator[bool]:
    """Hold one of the store's locks for a block, and tell it whether that worked."""
    try:
        lock = locks.acquire(folder, name, wait=wait) if inherited is None else inherited
        if lock is not None:
            os.set_inheritable(lock, False)
    except OSError as error:
        raise StoreError(
            f"Cannot take a lock in {folder}: {error.strerror}. Check its permissions."
        ) from error
    try:
        yield lock is not None
    finally:
        if lock is not None:
            os.close(lock)


@contextmanager
def logging_faults(folder: str) -> Iterator[None]:
    """Keep an error for `status`, since nobody may be there to see it printed."""
    try:
        yield
    except Exception as error:
        faults.log(folder, faults.BACKGROUND, error)
        raise


def _scheduler(context: Context, stop: Stop, *, early: bool = False, only: str | None = None) -> Scheduler:
    agents = {name: agent for name, agent in AGENTS.items() if only in (None, name)}
    if names.RULE_DRAFTER in agents:
        agents[names.RULE_DRAFTER] = BackgroundDrafter
    timetable = Timetable(context.settings.schedule, AGENTS)
    return Scheduler(context, agents, timetable, alarms=ALARMS, stop=stop, early=early)


def _steps(context: Context, scheduler: Scheduler) -> Iterator[Report]:
    while report := scheduler.step():
        yield _logged(context, report)
        # Answers are read right after the extractor, so that a slow model later in the run cannot delay a yes.
        if report.name == names.MOMENT_EXTRACTOR:
            if report.processed:
                scheduler.wake(names.PROJECT_TRACKER)
            try:
                answers = read_answers(context)
            except ConsolidateError as error:
                answers = Report(ANSWERS, failures=[Failure(None, "reading them", str(error))])
            if answers.processed:
                # A new lesson changes what the other agents compare moments with.
                scheduler.wake(names.CLUSTER_DETECTOR)
            yield _logged(context, answers)


def _wake_syncer(context: Context, scheduler: Scheduler) -> None:
    if state.load(context.store).folder:
        scheduler.wake(names.SYNCER)


def _logged(context: Context, report: Report) -> Report:
    if not context.store.scratch:
        for failure in report.failures:
            cause = f"{report.name} failed on {failure.item}: {failure.cause}"
            faults.log(str(context.store.folder), faults.BACKGROUND, cause)
    return report
