"""indexer: keeps the chunks of documents and corrections in step with their files."""

import os
from collections.abc import Iterator
from pathlib import Path

from consolidate.agents.base import ConsolidationAgent, GiveUpError
from consolidate.core import names
from consolidate.core.results import Result
from consolidate.errors import SourceError, TargetError
from consolidate.memory.documents import chunking, reading
from consolidate.memory.documents.walking import fingerprint, walk
from consolidate.queue import queries
from consolidate.records.issues import Status, Work
from consolidate.records.memories import MemoryKind
from consolidate.sources.admission import Forgotten
from consolidate.sources.projects import project_of
from consolidate.store import checkouts, projects, tombstones
from consolidate.store.documents import SaveDocument, manifest, roots
from consolidate.system.files import read_file
from consolidate.text.terms import storable


class Indexer(ConsolidationAgent):
    name = names.INDEXER

    def scan(self) -> Iterator[Work]:
        wanted = self.context.projects()
        if self.context.folders.corrections.is_dir():
            here = self.context.named_project or project_of(self.context.cwd)
            if not (
                projects.find(self.store, here)
                or Forgotten(tombstones.find(self.store)).has("project", here.name)
            ):
                wanted.append(here.name)
        for project in wanted:
            yield from self.changes(project)

    def files(self, project: str) -> dict[Path, MemoryKind]:
        folders = self.context.folders
        corrections = folders.corrections_of(project)
        own = {self.store.folder, folders.corrections, folders.feedback_log.parent}
        found = {
            path: MemoryKind.DOCUMENT for root in roots(self.store, project) for path in walk(Path(root), own)
        }
        return found | {
            path: MemoryKind.CORRECTION
            for path in walk(corrections, gitignore=False)
            if reading.type_of(path) == "markdown"
        }

    def changes(self, project: str) -> Iterator[Work]:
        """Name the files that differ from the manifest."""
        read = manifest(self.store, project)
        present = set()
        for path, kind in self.files(project).items():
            if (current := fingerprint(path)) is not None:
                present.add(name := storable(str(path)))
                if read.get(name) != f"{kind}:{current}":
                    yield self._work(project, name, kind, f"{kind}:{current}")
        # A file that could not be read is in no manifest, but its issue ends when it goes.
        blocked = queries.find(self.store, self.context.clock(), agent=self.name, status=Status.BLOCKED)
        failed = {issue.payload["path"] for issue in blocked if issue.payload["project"] == project}
        for name in sorted((read.keys() | failed) - present):
            if not self._is_out_of_reach(project, Path(name)):
                yield self._work(project, name, MemoryKind.DOCUMENT, None)

    def process_item(self, work: Work) -> Result:
        from consolidate.system.redaction import redact

        project, name, seen = (work.payload[key] for key in ("project", "path", "fingerprint"))
        path = Path(name)
        try:
            content = None if seen is None else read_file(path)
            if content is None and seen is not None and "\ufffd" in name:
                raise SourceError(f"The name of {name} is not valid UTF-8. Rename it.")
            if content is None:
                return Result(
                    summary={"chunks": 0, "gone": True}, changes=[SaveDocument(project, name, None)]
                )
            document = reading.read(path, content)
            kind = MemoryKind(work.payload["kind"])
            chunks = chunking.chunks(document, path, project, kind, self.context.clock(), redact)
        except (SourceError, TargetError) as error:
            raise GiveUpError(str(error)) from error
        forgotten = Forgotten(tombstones.find(self.store))
        chunks = [chunk for chunk in chunks if not forgotten.is_in(chunk.text)]
        return Result(
            summary={"chunks": len(chunks), "bad_lines": len(document.problems)},
            changes=[SaveDocument(project, name, seen, chunks)],
            notes=document.problems,
        )

    def _is_out_of_reach(self, project: str, path: Path) -> bool:
        """A document is not gone because its whole project is: that may have moved, or be on another drive."""
        folders = [project, *(clone.root for clone in checkouts.of_project(self.store, project))]
        return any(path.is_relative_to(folder) and not os.path.isdir(folder) for folder in folders) and any(  # noqa: PTH112
            map(path.is_relative_to, roots(self.store, project))
        )

    def _work(self, project: str, path: str, kind: MemoryKind, seen: str | None) -> Work:
        payload = {"project": project, "path": path, "kind": kind.value, "fingerprint": seen}
        return Work(agent=self.name, item=f"{path} in {project}", payload=payload)
