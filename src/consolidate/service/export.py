"""Exports: all that the store holds as rows of JSON, and the issues as `bd import` reads them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeGuard

from consolidate.core.context import Context
from consolidate.core.issues import list_issues
from consolidate.core.results import Reply
from consolidate.core.workspace import current_project
from consolidate.memory import decay, import_rows
from consolidate.memory.notes import memory_reply
from consolidate.records.issues import PERSON, Issue, Status
from consolidate.records.memories import Memory, MemoryKind
from consolidate.store import export, memories
from consolidate.store.database import Store
from consolidate.text.terminal import counted
from consolidate.text.vocabulary import word_set

_MORE_THAN_NOTES = word_set("turn moment action lesson candidate tombstone")
_FIRST_RELEASE_SCRIPTS = 8
PREFIX = "consolidate"
MAX_TITLE_BYTES = 500


def export_rows(context: Context, *, everywhere: bool = False) -> Iterator[Reply]:
    """Yield one consistent state, memories first. Each row's `type` says what it is."""
    with context.store.transaction(write=False):
        project = None if everywhere else current_project(context)
        for memory in memories.each(context.store, project):
            yield _memory_row(context, memory)
        for table, row in export.rows(context.store, project):
            own = {f"{table}_type" if name == "type" else name: value for name, value in row.items()}
            yield {"type": _singular(table)} | own


def _memory_row(context: Context, memory: Memory) -> Reply:
    row = memory_reply(context, memory) | {"context": memory.context}
    if memory.kind is MemoryKind.NOTE:
        return (
            {"type": "memory"} | row | {"extra": memory.extra, "merged": memory.merged, "apart": memory.apart}
        )
    described = memory.to_dict(only={"source_type", "module", "title"})
    return {"type": "chunk"} | row | {"source_path": memory.source, "layer": memory.layer} | described


def is_whole(path: Path) -> bool:
    """Tell an export with more than one project's notes from any other file."""
    named = set()
    with suppress(OSError):
        for _, row in import_rows.read(path) if path.is_file() else ():
            if isinstance(row, dict) and isinstance(kind := row.get("type"), str):
                named |= {str(row.get("name"))} if kind == "project" else set()
                is_correction = (kind, row.get("kind")) == ("chunk", MemoryKind.CORRECTION)
                if len(named) > 1 or is_correction or (kind in _MORE_THAN_NOTES and "content" not in row):
                    return True
            elif isinstance(row, dict):
                break
    return False


@contextmanager
def load(path: Path, decay_model: str, problems: list[str]) -> Iterator[Store]:
    """Give a temporary store that holds an export's rows. What is wrong with the others is added to `problems`."""
    project = next((row for _, row in import_rows.read(path) if _is_of(row, "project")), {})
    # The first release's rows go into its tables, so that the migrations treat them as they would its store.
    with Store.open_blank(
        path.parent, None if "id" in project or not project else _FIRST_RELEASE_SCRIPTS
    ) as store:
        loader = export.Loader(store)
        tables = {_singular(table): table for table in loader.types}
        with store.transaction():
            for number, row in import_rows.read(path):
                try:
                    _load_row(store, loader, tables, row, decay_model)
                except ValueError as error:
                    problems.append(f"{path}, line {number}, was left out: {import_rows.fault_of(error)}.")
        if orphans := loader.finish():
            problems.append(
                f"{path} is not whole: {counted(orphans, 'row')} had to be left out. Export it again."
            )
        yield store


def _is_of(row: object, kind: str) -> TypeGuard[Reply]:
    return isinstance(row, dict) and row.get("type") == kind


def _load_row(
    store: Store, loader: export.Loader, tables: dict[str, str], row: object, decay_model: str
) -> None:
    if not isinstance(row, dict):
        raise ValueError(import_rows.parse(row))
    fields = dict(row)
    if (kind := str(fields.pop("type", None))) in ("memory", "chunk"):
        times = import_rows.MemoryRow.model_validate(fields).model_dump(include={"created_at", "last_used"})
        memory = Memory.from_dict(
            {name: fields[name] for name in Memory.__struct_fields__ if name in fields}
            | times
            | {"urgent_at": None}
        )
        if not memories.get(store, memory.project, memory.id):
            store.apply(memories.AddMemories([decay.timed(memory, decay_model)]))
    elif kind in tables:
        loader.add(
            tables[kind],
            {"type" if name == f"{tables[kind]}_type" else name: fields[name] for name in fields},
        )
    else:
        raise ValueError(f"its type {kind[:40]} is unknown. Upgrade consolidate")


def _singular(table: str) -> str:
    return re.sub("(?<=alias)es$|s$", "", re.sub("ies$", "y", table))


def export_issues(
    context: Context, *, prefix: str = PREFIX, unfinished: bool = False
) -> Iterator[dict[str, Any]]:
    """Yield the issues by number. Ids are stable, so importing again updates them."""
    found = list_issues(context, unfinished=unfinished)
    exported = {issue.id for issue in found}
    for issue in sorted(found, key=lambda issue: issue.id):
        yield _bead(issue, prefix, [needed for needed in issue.needs if needed in exported])


def _bead(issue: Issue, prefix: str, needs: list[int]) -> dict[str, Any]:
    key, last = f"{prefix}-{issue.id}", issue.history[-1]
    bead: dict[str, Any] = {
        "id": key,
        "title": f"{issue.agent}: {issue.item}".encode()[:MAX_TITLE_BYTES].decode(errors="ignore"),
        "description": f"`consolidate issues show {issue.id}` gives its history.",
        "status": issue.status.value,
        "priority": int(issue.priority),
        "issue_type": "decision" if issue.agent == PERSON else "task",
        "assignee": issue.agent,
        "labels": list(dict.fromkeys([PREFIX, *issue.labels])),
        "created_at": issue.created_at,
        "updated_at": last.at,
        "source_system": PREFIX,
        "metadata": issue.to_dict(only={"item", "payload", "attempts", "result"}),
    }
    if issue.error:
        bead["notes"] = issue.error
    if issue.status is Status.CLOSED:
        bead |= {"closed_at": last.at, "close_reason": last.detail or last.event}
    if needs:
        bead["dependencies"] = [
            {"issue_id": key, "depends_on_id": f"{prefix}-{needed}", "type": "blocks"} for needed in needs
        ]
    return bead
