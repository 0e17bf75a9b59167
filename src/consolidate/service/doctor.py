"""Checking the whole set-up, and saying how to mend each part. It changes nothing itself."""

import os
import shlex
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from consolidate import tools
from consolidate.core import views
from consolidate.core.context import Context
from consolidate.core.issues import count_issues
from consolidate.core.snapshot import SNAPSHOT
from consolidate.core.transcripts import locations
from consolidate.errors import ConsolidateError, SettingsError, TargetError
from consolidate.hook_files import files, fired, locks
from consolidate.records.issues import Status
from consolidate.scheduler.timetable import Timetable
from consolidate.service import health, install, staleness
from consolidate.service.pipeline import AGENTS
from consolidate.store import checkouts, database, documents, lessons, memory_index, projects, schedule, turns
from consolidate.system import tool_settings
from consolidate.text import repositories
from consolidate.text.terminal import counted
from consolidate.text.timestamps import timestamp

_PROBE = "Is this embedder working?"
_PLUGIN_SECONDS = 30 * 86400
"""A plugin whose hook has not fired for so long is taken to be gone."""
_RUN = "Run `consolidate run --all`."


class State(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


class Finding(NamedTuple):
    state: State
    detail: str
    remedy: str = ""


def examine(folder: Path, opener: Callable[[], AbstractContextManager[Context]]) -> list[tuple[str, Finding]]:
    """Return the findings by part. A part that cannot be checked fails alone."""
    found: list[tuple[str, Finding]] = []

    def check(part: str, findings: Iterator[Finding]) -> None:
        try:
            found.extend((part, finding) for finding in findings)
        except (ConsolidateError, OSError) as error:
            found.append((part, _failed(error)))

    with ExitStack() as stack:
        try:
            context = stack.enter_context(opener())
        except ConsolidateError as error:
            found.append(("settings" if isinstance(error, SettingsError) else "store", _failed(error)))
        else:
            check("store", _store(context))
            check("projects", _projects(context))
            check("sources", _sources(context))
            check("models", _embedder(context))
            check("models", _drafter(context))
            check("scheduler", _scheduler(context))
            check("hooks", _snapshot(context))
    chosen = install.choose(None, Path.home(), os.environ)
    for setup in chosen:
        check("hooks", _hooks(setup, folder))
    if not chosen:
        remedy = "Use `consolidate watch`, or `consolidate run --all --if-due` from cron."
        *others, last = (tool.title for tool in tools.with_hooks().values())
        found.append(("hooks", Finding(State.WARNING, f"Found no {', '.join(others)} or {last}.", remedy)))
    check("faults", _faults(folder))
    return found


def _failed(error: Exception) -> Finding:
    # Our own messages name their remedy.
    return Finding(State.FAILED, str(error), "Check its permissions." if isinstance(error, OSError) else "")


def _store(context: Context) -> Iterator[Finding]:
    store = context.store
    if stale := staleness.complaint(store):
        yield Finding(State.WARNING, *stale)
    if not database.exists(store.folder):
        yield Finding(State.WARNING, f"There is no store in {store.folder} yet.", _RUN)
        return
    if problems := database.problems(store):
        remedy = "Move it aside, and then `consolidate import` a backup or start afresh."
        yield Finding(State.FAILED, f"The store in {store.folder} is damaged: {problems[0]}", remedy)
        return
    held = f"{counted(turns.count(store)[0], 'turn')} of {counted(len(projects.names(store)), 'project')}"
    yield Finding(State.OK, f"{store.folder} is sound, and holds {held}.")
    shared_mode = (store.folder / database.FILE_NAME).stat().st_mode & store.folder.stat().st_mode
    if os.name == "posix" and shared_mode & (stat.S_IRWXG | stat.S_IRWXO):
        remedy = f"Run `chmod -R go-rwx {shlex.quote(str(store.folder))}`."
        yield Finding(State.WARNING, "Other accounts can read the store.", remedy)
    if blocked := sum(counts[Status.BLOCKED] for counts in count_issues(context).values()):
        remedy = "`consolidate issues list --status blocked` says why, and `issues retry ID` tries again."
        yield Finding(State.WARNING, f"The queue has {counted(blocked, 'blocked issue')}.", remedy)


def _projects(context: Context) -> Iterator[Finding]:
    """Warn of projects whose folder is gone, unless it was never seen and the project has only turns."""
    store, roots = context.store, projects.roots(context.store)
    for name in context.projects():
        if name not in roots or context.project_root(name):
            continue
        has_lessons = any(not lesson.user_line for lesson in lessons.active(store, name))
        has_memory = memory_index.size(store, name) or documents.roots(store, name)
        if has_lessons or has_memory or checkouts.of_project(store, name):
            remedy = f"If it has moved, run `consolidate projects merge {shlex.quote(name)} NEW_FOLDER`."
            yield Finding(
                State.WARNING, f"The folder of {name} is gone. All that belongs to it is kept.", remedy
            )


def _sources(context: Context) -> Iterator[Finding]:
    places = [location for location in locations(context) if location.files]
    for place in places:
        if closed := [file for file in place.files if not os.access(file, os.R_OK)]:
            detail = f"{place.tool}: cannot read {counted(len(closed), 'file')}, such as {closed[0]}."
            yield Finding(State.FAILED, detail, "Check the permissions.")
        else:
            yield Finding(State.OK, f"{place.tool}: {counted(len(place.files), 'file')} in {place.folder}.")
    if not places:
        remedy = "`consolidate sources` shows where it looks, and the setting sources.also adds a place."
        yield Finding(State.WARNING, "Found no transcripts.", remedy)


def _embedder(context: Context) -> Iterator[Finding]:
    model, named = context.embedding_model, context.settings.embedder.model
    if context.dry_run:
        yield Finding(State.OK, f"The embedder is {named}. A dry run does not try it.")
        return
    model.embedder.embed([_PROBE])
    yield Finding(State.OK, f"The embedder {named} answers.")


def _drafter(context: Context) -> Iterator[Finding]:
    settings = context.settings.drafting
    if not settings.model:
        yield Finding(State.OK, "No chat model is set, and none is needed.")
        return
    from consolidate.inference.chat_choice import choose_chat
    from consolidate.inference.commands import ToolChat, find_program

    model = choose_chat(settings.model, settings, context.env)
    if isinstance(model, ToolChat) and not find_program(model.program, context.env):
        remedy = "Install it, or change drafting.model."
        yield Finding(State.FAILED, f"There is no {model.program} on PATH.", remedy)
    else:
        yield Finding(State.OK, f"Drafting uses {model.name}. It was not called, since that costs tokens.")


def _scheduler(context: Context) -> Iterator[Finding]:
    Timetable(context.settings.schedule, AGENTS)
    runs = schedule.last_runs(context.store).values()
    last = f"The last run was at {timestamp(max(runs))}." if runs else "No full run has been made yet."
    if locks.is_held(str(context.store.folder), locks.SCHEDULER):
        yield Finding(State.OK, f"`consolidate watch` is running. {last}")
    elif any(
        has_hooks(each, context.store.folder) for each in install.choose(None, context.home, context.env)
    ):
        yield Finding(State.OK, f"A run starts whenever a session ends. {last}")
    else:
        remedy = "Run `consolidate install` or `consolidate watch`, unless cron runs it."
        yield Finding(State.WARNING, f"No scheduler or hook starts a run. {last}", remedy)


def has_hooks(setup: install.Setup, store: Path) -> bool:
    try:
        return bool(tool_settings.hook_commands(setup.hooks) or _plugin_fired(setup, store))
    except TargetError:  # The check of that tool reports it.
        return False


def _snapshot(context: Context) -> Iterator[Finding]:
    store = context.store
    with store.transaction(write=False):
        written = files.read(str(store.folder / SNAPSHOT))
        if projects.names(store) and written != views.overview(store)[SNAPSHOT]:
            yield Finding(State.WARNING, "What the hook knows is out of date.", _RUN)


def _hooks(setup: install.Setup, store: Path) -> Iterator[Finding]:
    tool, commands = setup.tool.name, tool_settings.hook_commands(setup.hooks)
    remedy = f"Run `consolidate install {tool}`."
    events = {place[1] for place in tool_settings.our_handlers(tool_settings.read_settings(setup.hooks))}
    if not commands and (at := _plugin_fired(setup, store)):
        yield Finding(State.OK, f"{tool}: the plugin's hook last fired at {timestamp(at)}.")
    elif not commands:
        yield Finding(State.WARNING, f"{tool}: not installed.", remedy)
    elif gone := next((program for program in map(_program_of, commands) if not shutil.which(program)), None):
        yield Finding(State.FAILED, f"{tool}: its hook calls {gone}, which is not there.", remedy)
    elif lacking := [event for event in setup.tool.hook_events() if event not in events]:
        detail = (
            f"{tool}: this older install has no hook for {', '.join(lacking)}, so checks are not enforced."
        )
        yield Finding(State.WARNING, detail, remedy)
    elif changes := install.plan(setup, store):
        detail = f"{tool}: {changes[0].path} lacks an entry, or names another store or installation."
        yield Finding(State.WARNING, detail, remedy)
    elif obstacle := _obstacle(setup):
        yield Finding(State.WARNING, f"{tool}: {obstacle[0]}", obstacle[1])
    else:
        at = fired.last(str(store), tool, plugin=False)
        seen = (
            f"last fired at {timestamp(at)}" if at else "has not fired yet: start a session, and look again"
        )
        yield Finding(State.OK, f"{tool}: hooks and MCP server are installed. The hook {seen}.")


def _plugin_fired(setup: install.Setup, store: Path) -> float | None:
    at = fired.last(str(store), setup.tool.name, plugin=True)
    return at if at and time.time() - at < _PLUGIN_SECONDS else None


def _obstacle(setup: install.Setup) -> tuple[str, str] | None:
    read, tool = tool_settings.read_settings, setup.tool
    ours, config = tool_settings.our_handlers(read(setup.hooks)), read(setup.servers)
    top = Path(repositories.top_of(str(Path.cwd())) or Path.cwd())
    paths = [setup.hooks, *(top / name for name in tool.project_settings)]
    obstacles = (tool.obstacle(path, read(path), ours, config) for path in paths if path.is_file())
    return next(filter(None, obstacles), None)


def _program_of(command: str) -> str:
    if shutil.which(command):  # It is run without a shell.
        return command
    try:
        words = shlex.split(command.replace("\\", "/"))
    except ValueError:
        return command
    named = next((word for word in words if tool_settings.HOOK_PROGRAM in word), command)
    return os.path.expandvars(os.path.expanduser(named))  # noqa: PTH111 - it is a command, as a shell reads it


def _faults(folder: Path) -> Iterator[Finding]:
    faults = health.fault_replies(str(folder), time.time())
    for fault in faults:
        remedy = "Once mended, `consolidate doctor --clear` forgets them." if fault is faults[-1] else ""
        yield Finding(State.WARNING, health.format_fault(fault), remedy)
    if not faults:
        yield Finding(State.OK, "No hook or background run has failed in the last week.")
