"""Ingesting documents, finding those that have changed, and rebuilding what is derived from memories."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.issues import file_and_process
from consolidate.core.results import Progress
from consolidate.core.workspace import current_project, project_to_write
from consolidate.errors import SourceError, UsageError
from consolidate.memory.documents import reading
from consolidate.memory.documents.walking import fingerprint, walk
from consolidate.queue import queries
from consolidate.records.issues import Status, Work
from consolidate.records.memories import MemoryKind
from consolidate.store import checkouts, documents, memory_index, projects, vectors
from consolidate.text.terms import storable


@dataclass(frozen=True)
class IngestResult:
    read: int
    unchanged: int
    removed: int
    chunks: int
    """All that the project now has."""
    problems: list[str]


def ingest(context: Context, paths: Sequence[Path], progress: Progress | None = None) -> IngestResult:
    """Follow these files and folders from now on, and bring the project's index up to date."""
    store, problems = context.store, []
    project = project_to_write(context)
    for given in paths:
        path = _absolute(given)
        if not os.path.lexists(path) and str(path) not in documents.manifest(store, project):
            problems.append(f"{given} does not exist. Check the path.")
        elif storable(str(path)) != str(path):
            problems.append(f"The name of {storable(str(given))} is not valid UTF-8. Rename it.")
        elif not path.is_relative_to(context.folders.corrections_of(project)):
            documents.follow(store, project, str(path))
            if not any(walk(path)) and not _within(documents.manifest(store, project), path):
                problems.append(
                    f"{given} holds no Markdown, HTML, JSON or text files, or only hidden and git-ignored ones. "
                    "Check the path, or name the files."
                )
    return _index(context, project, problems, progress, named=[_absolute(path) for path in paths])


def remove(context: Context, paths: Sequence[Path]) -> IngestResult:
    """Stop following these paths and all that lies within them. Their chunks go, and the files stay."""
    project = project_to_write(context)
    with context.store.transaction():
        followed = documents.roots(context.store, project)
        for given in paths:
            if not (found := _within(followed, _absolute(given))):
                raise UsageError(
                    f"{given} was not given to `ingest`. It follows: {', '.join(followed) or 'nothing'}."
                )
            for root in found:
                documents.unfollow(context.store, project, root)
    return _index(context, project, [], None)


def reindex(context: Context, progress: Progress | None = None) -> IngestResult:
    """Rebuild the chunks, the vectors and both indexes. What the person said, decided or undid stays."""
    from consolidate.inference.vectors import embed_cached

    store, scope = context.store, current_project(context)
    parts = []
    for project in [scope] if scope else projects.names(store):
        with store.transaction():
            documents.reset(store, project)
        parts.append(_index(context, project, [], progress))
        if context.dry_run:
            continue
        for page in memory_index.texts(store, project):
            texts = [text for _, text in page]
            vectors.drop(store, context.embedding_model.name, texts)
            store.apply(embed_cached(store, context.embedding_model, texts)[1])
    return IngestResult(
        sum(part.read for part in parts),
        sum(part.unchanged for part in parts),
        sum(part.removed for part in parts),
        sum(part.chunks for part in parts),
        [problem for part in parts for problem in part.problems],
    )


def index_file(context: Context, project: str, path: Path) -> None:
    for work in list(changed_files(context, project)):
        if work.payload["path"] == str(path):
            failures = file_and_process(context, work).failures
            if failures:
                raise SourceError(failures[0].cause)


def _files(context: Context, project: str) -> dict[Path, MemoryKind]:
    folders = context.folders
    corrections = folders.corrections_of(project)
    own = {context.store.folder, folders.corrections, folders.feedback_log.parent}
    roots = documents.roots(context.store, project)
    found = {path: MemoryKind.DOCUMENT for root in roots for path in walk(Path(root), own)}
    return found | {
        path: MemoryKind.CORRECTION
        for path in walk(corrections, gitignore=False)
        if reading.type_of(path) == "markdown"
    }


def changed_files(context: Context, project: str) -> Iterator[Work]:
    """Name the files that differ from the manifest."""
    read = documents.manifest(context.store, project)
    present = set()
    for path, kind in _files(context, project).items():
        if (current := fingerprint(path)) is not None:
            present.add(name := storable(str(path)))
            if read.get(name) != f"{kind}:{current}":
                yield _work(project, name, kind, f"{kind}:{current}")
    # A file that could not be read is in no manifest, but its issue ends when it goes.
    blocked = queries.find(context.store, context.clock(), agent=names.INDEXER, status=Status.BLOCKED)
    failed = {issue.payload["path"] for issue in blocked if issue.payload.get("project") == project}
    for name in sorted((read.keys() | failed) - present):
        if not _is_out_of_reach(context, project, Path(name)):
            yield _work(project, name, MemoryKind.DOCUMENT, None)


def _is_out_of_reach(context: Context, project: str, path: Path) -> bool:
    """Whether the whole project's folder is missing. It may have moved or be unmounted, so its documents are kept."""
    folders = [project, *(clone.root for clone in checkouts.of_project(context.store, project))]
    is_gone = any(path.is_relative_to(each) and not os.path.isdir(each) for each in folders)  # noqa: PTH112
    return is_gone and any(map(path.is_relative_to, documents.roots(context.store, project)))


def _work(project: str, path: str, kind: MemoryKind, seen: str | None) -> Work:
    payload = {"project": project, "path": path, "kind": kind.value, "fingerprint": seen}
    return Work(agent=names.INDEXER, item=f"{path} in {project}", payload=payload)


def _index(
    context: Context, project: str, problems: list[str], progress: Progress | None, named: Sequence[Path] = ()
) -> IngestResult:
    before = documents.manifest(context.store, project)
    changes = list(changed_files(context, project))
    read = removed = 0
    for done, work in enumerate(changes):
        if progress:
            progress(names.INDEXER, done, len(changes))
        if named and _failed_before(context, work) and not _is_named(work, named):
            continue
        report = file_and_process(context, work)
        problems += [failure.cause for failure in report.failures] + report.notes
        if work.payload["fingerprint"] is not None:
            read += not report.failures
        else:
            removed += work.payload["path"] in before
    unchanged = before.keys() - {work.payload["path"] for work in changes}
    return IngestResult(
        read, len(unchanged), removed, documents.count_chunks(context.store, project), problems
    )


def _is_named(work: Work, named: Sequence[Path]) -> bool:
    return any(map(Path(work.payload["path"]).is_relative_to, named))


def _failed_before(context: Context, work: Work) -> bool:
    """A bad file that was named once should not fail the ingesting of other paths."""
    if (issue_id := context.queue.unfinished(work.agent, work.item)) is None:
        return False
    issue = context.queue.get(issue_id)
    return issue.attempts > 0 and issue.payload == work.payload


def _absolute(path: Path) -> Path:
    return Path(os.path.realpath(path.expanduser()))


def _within(paths: Iterable[str], folder: Path) -> list[str]:
    return [path for path in paths if Path(path).is_relative_to(folder)]
