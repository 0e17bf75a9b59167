"""`watch`: have the agents run by themselves."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from consolidate.agents.base import never
from consolidate.cli.invocation import Commands, Invocation, Panel
from consolidate.cli.printing.output import echo, echo_err
from consolidate.cli.printing.reports import print_reports
from consolidate.core.results import Report, report_reply
from consolidate.errors import ConsolidateError
from consolidate.hook_files import locks, spool
from consolidate.scheduler.shutdown import stoppable
from consolidate.service import runs
from consolidate.text.timestamps import timestamp

commands = Commands(Panel.BACKGROUND)


@commands.command("watch")
def watch(
    invocation: Invocation,
    source: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Watch this file or folder instead of the tools' own. Repeatable."),
    ] = None,
    once: Annotated[
        bool, typer.Option("--once", help="Do what is due now and end, within a time limit.")
    ] = False,
    lock: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Keep reading transcripts as they grow, and run each agent on its timer."""
    folder = str(invocation.folder)
    if invocation.dry_run:
        with invocation.workspace(sources=source or ()) as context:
            failed = _print(invocation, runs.run_once(context, never))
        echo_err("Dry run: this is what it would do now. Nothing was changed.")
    elif once:
        failed = _once(invocation, folder, source or (), lock)
    else:
        failed = _watch_until_stopped(invocation, folder, source or ())
    if failed:
        raise typer.Exit(1)


def _watch_until_stopped(invocation: Invocation, folder: str, sources: Sequence[Path]) -> bool:
    failed = False
    # Checking the lock takes it for an instant, so wait a little before deciding that a scheduler has it.
    with runs.holding(folder, locks.SCHEDULER, wait=0.5) as held:
        if not held:
            raise ConsolidateError(
                f"A scheduler is already running for the store in {folder}. One is enough."
            )
        with runs.logging_faults(folder), stoppable() as stop:
            while not stop():
                stop_or_reload = runs.or_new_settings(stop, folder)
                with invocation.workspace(create=True, sources=sources) as context:
                    echo_err(f"Watching, with the store and settings in {folder}. Ctrl-C stops it.")
                    failed |= _print(invocation, runs.watch(context, stop_or_reload))
    return failed


def _once(invocation: Invocation, folder: str, sources: Sequence[Path], inherited: int | None) -> bool:
    failed = False
    with runs.logging_faults(folder), invocation.workspace(create=True, sources=sources) as context:
        limit = context.settings.schedule.run_seconds
        with stoppable(limit, whole_group=inherited is not None) as stop:
            while not stop():
                with runs.holding(folder, locks.WORKER, inherited=inherited) as held:
                    if not held:
                        echo_err("Another run is at work on this store, and does this one's work too.")
                        break
                    inherited, known = None, set(spool.waiting(folder))
                    failed |= _print(invocation, runs.run_once(context, stop))
                # A hook that reported while we held the lock has left the work to us.
                if set(spool.waiting(folder)) <= known:
                    break
        if stop.timed_out:
            raise ConsolidateError(
                f"The run timed out after {limit:g} seconds, and the next one goes on from there. "
                "`consolidate run --all` has no limit, and schedule.run_seconds sets this one."
            )
    return failed


def _print(invocation: Invocation, reports: Iterable[Report]) -> bool:
    """Print a line for each agent that did something, as it happens, and tell whether any failed."""
    failed = False
    for report in reports:
        failed |= bool(report.failures)
        if not (report.processed or report.failures):
            continue
        now, counts = datetime.now(UTC), report_reply(report)
        if invocation.json:
            typer.echo(json.dumps({"ts": timestamp(now.timestamp())} | counts))
        else:
            said = ", ".join(f"{count} {word}" for word, count in counts.items() if word != "name" and count)
            echo(f"{now.astimezone():%H:%M:%S}  {report.name}: {said}")
        print_reports(invocation, [report])
    return failed
