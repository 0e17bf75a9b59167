"""Ingesting documents, and rebuilding what is derived from memories."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from consolidate.core import names
from consolidate.core.context import Context
from consolidate.core.issues import file_and_process
from consolidate.core.results import Progress
from consolidate.core.workspace import current_project, project_to_write
from consolidate.errors import SourceError, UsageError
from consolidate.memory.documents.changes import changed_files
from consolidate.memory.documents.walking import walk
from consolidate.records.issues import Work
from consolidate.store import documents, memory_index, projects, vectors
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
        for page in () if context.dry_run else memory_index.texts(store, project):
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
            for failure in file_and_process(context, work).failures:
                raise SourceError(failure.cause)


def _index(
    context: Context, project: str, problems: list[str], progress: Progress | None, named: Sequence[Path] = ()
) -> IngestResult:
    before = documents.manifest(context.store, project)
    changes = list(changed_files(context, project))
    read = removed = 0
    for done, work in enumerate(changes):
        if progress:
            progress(names.INDEXER, done, len(changes))
        if (
            named
            and _failed_before(context, work)
            and not any(_within([work.payload["path"]], p) for p in named)
        ):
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


def _failed_before(context: Context, work: Work) -> bool:
    """A bad file that was named once should not fail the ingesting of other paths."""
    issue = context.queue.unfinished(work.agent, work.item)
    return (
        issue is not None
        and (known := context.queue.get(issue)).attempts > 0
        and known.payload == work.payload
    )


def _absolute(path: Path) -> Path:
    return Path(os.path.realpath(path.expanduser()))


def _within(paths: Iterable[str], folder: Path) -> list[str]:
    return [path for path in paths if Path(path).is_relative_to(folder)]
