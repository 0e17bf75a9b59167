"""Which steps the hook takes at each event."""

from __future__ import annotations

import os

from consolidate import tools
from consolidate.errors import StoreError, UsageError
from consolidate.hook_files.snapshot import Snapshot
from consolidate.hooks import guarding
from consolidate.hooks.output import HookOutput
from consolidate.text import repositories
from consolidate.text.markers import CONTEXT_MARKER
from consolidate.tools.event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from consolidate.hook_files.snapshot import ProjectSnapshot

    Step = Callable[[Event, ProjectSnapshot, HookOutput], None]

ASKING_TOOL = "ask_person"
"""The MCP tool after which the hook starts to put questions. Tools prefix its name in their own ways."""
_DATABASE = "consolidate.db"
_DATABASE_HEADER = b"SQLite format 3\0"
_SMALLEST_PAGE = 512


def respond(tool: str, store: str, content: bytes, *, plugin: bool = False) -> bytes:
    """Return the reply to an event, which is empty if there is nothing to say."""
    if tool not in tools.NAMES or not (known := tools.named(tool)).prompt_event:
        names = ", ".join(tools.with_hooks())
        raise UsageError(f"consolidate-hook needs one of {names}. `consolidate install` sets it up.")
    event, reply = Event(known, store, content), HookOutput()
    if event.name not in known.hook_events():
        return b""
    if plugin:
        from consolidate.hooks.plugin import is_installed_too

        if is_installed_too(event):
            return b""
    # With the plugin alone, the first run is what makes the store.
    is_new = plugin and not os.path.exists(os.path.join(store, _DATABASE))
    if event.name in (known.start_event, known.end_event):
        _note_session(event, plugin=plugin, run=is_new or event.name == known.end_event)
    if is_new:
        return b""
    _check_store(store)
    if event.name == known.end_event:
        return b""
    project = find_project(Snapshot(store), event.folder)
    for step in _steps(event, project):
        try:
            step(event, project, reply)
        except Exception as error:  # noqa: BLE001 - it is logged, and what the other steps have to say stands
            from consolidate.hook_files import faults

            faults.log(store, f"hook {tool}", error)
    return reply.encode(event)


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


def _note_session(event: Event, *, plugin: bool, run: bool) -> None:
    from consolidate.hook_files import fired
    from consolidate.hooks.waking import wake

    if run:
        wake(event.store, event.transcript)
    try:
        fired.note(event.store, event.tool.name, plugin=plugin)
    except OSError:  # A store that cannot be written still has lessons to hand over.
        pass


def _steps(event: Event, project: ProjectSnapshot) -> list[Step]:
    """Return what there is to do. A usual event imports none of the modules that it has no use for."""
    tool = event.tool
    if event.name == tool.start_event:
        from consolidate.hooks import answering, personal, question, waking

        return [personal.deliver, answering.show_receipts, question.ask, waking.catch_up]
    called = event.text("tool_name")
    if event.name == tool.after_event and called.endswith(ASKING_TOOL) and "consolidate" in called:
        from consolidate.hooks import question

        return [question.ask_next]
    steps = _prompt_steps(event, project) if event.name == tool.prompt_event else []
    return [*steps, guarding.enforce]


def _prompt_steps(event: Event, project: ProjectSnapshot) -> list[Step]:
    may_have_asked = event.tool.starts_at_prompt and project["questions"]
    if not (may_have_asked or project["receipts"] or "rule" in event.prompt[:20].lower()):
        return [_bring_rules]
    from consolidate.hooks import answering

    if answering.is_for_us(event):
        return [answering.acknowledge]
    first: list[Step] = [answering.note_first_prompt] if may_have_asked else []
    return [*first, answering.show_receipts, _bring_rules]


def _bring_rules(event: Event, project: ProjectSnapshot, reply: HookOutput) -> None:
    from consolidate.rewrite.hook import context_for

    # The tools that pass a stop's reason on as a prompt would otherwise get rules for our own words.
    if event.prompt.startswith(CONTEXT_MARKER):
        return
    model = event.text("model") or event.tool.model(event)
    if added := context_for(event.store, project["name"], event.prompt, event.session, model):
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
