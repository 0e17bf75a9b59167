"""Which documents and corrections differ from what was indexed."""

import os
from collections.abc import Iterator
from pathlib import Path

from consolidate.core import names
from consolidate.core.context import Context
from consolidate.memory.documents import reading
from consolidate.memory.documents.walking import fingerprint, walk
from consolidate.queue import queries
from consolidate.records.issues import Status, Work
from consolidate.records.memories import MemoryKind
from consolidate.store import checkouts
from consolidate.store.documents import manifest, roots
from consolidate.text.terms import storable


def _files(context: Context, project: str) -> dict[Path, MemoryKind]:
    folders = context.folders
    corrections = folders.corrections_of(project)
    own = {context.store.folder, folders.corrections, folders.feedback_log.parent}
    found = {
        path: MemoryKind.DOCUMENT for root in roots(context.store, project) for path in walk(Path(root), own)
    }
    return found | {
        path: MemoryKind.CORRECTION
        for path in walk(corrections, gitignore=False)
        if reading.type_of(path) == "markdown"
    }


def changed_files(context: Context, project: str) -> Iterator[Work]:
    """Name the files that differ from the manifest."""
    read = manifest(context.store, project)
    present = set()
    for path, kind in _files(context, project).items():
        if (current := fingerprint(path)) is not None:
            present.add(name := storable(str(path)))
            if read.get(name) != f"{kind}:{current}":
                yield _work(project, name, kind, f"{kind}:{current}")
    # A file that could not be read is in no manifest, but its issue ends when it goes.
    blocked = queries.find(context.store, context.clock(), agent=names.INDEXER, status=Status.BLOCKED)
    failed = {issue.payload["path"] for issue in blocked if issue.payload["project"] == project}
    for name in sorted((read.keys() | failed) - present):
        if not _is_out_of_reach(context, project, Path(name)):
            yield _work(project, name, MemoryKind.DOCUMENT, None)


def _is_out_of_reach(context: Context, project: str, path: Path) -> bool:
    """A document is not gone because its whole project is: that may have moved, or be on another drive."""
    folders = [project, *(clone.root for clone in checkouts.of_project(context.store, project))]
    return any(path.is_relative_to(folder) and not os.path.isdir(folder) for folder in folders) and any(  # noqa: PTH112
        map(path.is_relative_to, roots(context.store, project))
    )


def _work(project: str, path: str, kind: MemoryKind, seen: str | None) -> Work:
    payload = {"project": project, "path": path, "kind": kind.value, "fingerprint": seen}
    return Work(agent=names.INDEXER, item=f"{path} in {project}", payload=payload)
