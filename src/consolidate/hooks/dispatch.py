"""What the hook does at a session's start, at a prompt and at a session's end."""

from __future__ import annotations

import json
import os

from consolidate import tools
from consolidate.errors import StoreError, UsageError
from consolidate.hook_files.snapshot import Snapshot
from consolidate.hooks.event import Event, HookOutput
from consolidate.text import repositories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from consolidate.hook_files.snapshot import ProjectSnapshot

_DATABASE = "consolidate.db"
_DATABASE_HEADER = b"SQLite format 3\0"
_SMALLEST_PAGE = 512


def respond(tool: str, store: str, content: bytes) -> bytes:
    """Return the reply to an event, which is empty if there is nothing to say."""
    if tool not in tools.NAMES or not (known := tools.named(tool)).prompt_event:
        names = ", ".join(tools.with_hooks())
        raise UsageError(f"consolidate-hook needs one of {names}. `consolidate install` sets it up.")
    event = Event(tool, store, content)
    if event.name == known.end_event:
        from consolidate.hooks.waking import wake

        wake(store, event.transcript)
    _check_store(store)
    if event.name not in (known.start_event, known.prompt_event):
        return b""
    reply = HookOutput()
    project = find_project(Snapshot(store), event.folder)
    for step in _steps(event, project):
        try:
            step(event, project, reply)
        except Exception as error:  # noqa: BLE001 - it is logged, and what the other steps have to say stands
            from consolidate.hook_files import faults

            faults.log(store, f"hook {tool}", error)
    return json.dumps(said).encode() + b"\n" if (said := reply.fields(event.name)) else b""


def find_project(snapshot: Snapshot, folder: str) -> ProjectSnapshot:
    """Return the project that holds a folder, as the commands would find it. An unknown one is empty."""
    if os.path.isabs(folder):
        main, git_folder = repositories.locate(folder)
        name, stamp = main, repositories.stamp(git_folder)
        found = snapshot.project(stamp) or snapshot.project(name)
        stamps = (
            [alias for alias in found["aliases"] if alias.startswith(repositories.STAMP)] if found else []
        )
        if stamp and stamps and stamp not in stamps:
            # Another repository has taken the folder. A run sorts that out.
            found, name = None, stamp
        found = found or snapshot.project(repositories.origin_alias(main, git_folder))
        if git_folder is None:
            home = repositories.resolve(os.path.expanduser("~"))
            above = (snapshot.project(parent) for parent in repositories.lineage(name) if parent != home)
            found = found or next(filter(None, above), None)
    else:
        name, alias = repositories.foreign(folder)
        found = snapshot.project(name) or snapshot.project(alias)
    return found or {
        "name": name,
        "aliases": [],
        "questions": [],
        "stamp": "",
        "personal": [],
        "receipts": [],
    }


def _steps(
    event: Event, project: ProjectSnapshot
) -> list[Callable[[Event, ProjectSnapshot, HookOutput], None]]:
    """Return what there is to do. A usual prompt imports none of the modules that it has no use for."""
    if event.name == tools.named(event.tool).start_event:
        from consolidate.hooks import personal, question, waking

        return [personal.deliver, question.show_receipts, question.ask, waking.catch_up]
    if project["receipts"] or "rule" in event.prompt[:20].lower():
        from consolidate.hook_files import answers
        from consolidate.hooks import question

        if event.attended and answers.parse(event.prompt):
            return [question.acknowledge]
        return [question.show_receipts, _bring_rules]
    return [_bring_rules]


def _bring_rules(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    from consolidate.rewrite.hook import context_for

    if added := context_for(event.store, project["name"], event.prompt, event.session, event.model):
        reply.context.append(added[0])
        reply.notices.append(added[1])


def _check_store(store: str) -> None:
    """Notice a store that has gone or is plainly broken, without opening it as a database.

    The snapshot would outlive it, and the person would be asked questions whose answers go nowhere.
    """
    path = os.path.join(store, _DATABASE)
    try:
        with open(path, "rb", buffering=0) as file:
            header, size = file.read(len(_DATABASE_HEADER)), os.fstat(file.fileno()).st_size
    except FileNotFoundError:
        raise StoreError(
            f"There is no store in {store}. `consolidate install` makes one, and points the hooks at it."
        ) from None
    if size and (header != _DATABASE_HEADER or size % _SMALLEST_PAGE):
        raise StoreError(f"The store {path} is damaged. `consolidate doctor` says what to do.")
