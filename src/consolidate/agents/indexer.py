"""indexer: keeps the chunks of documents and corrections in step with their files, and indexes turns."""

from collections.abc import Iterator
from pathlib import Path

from consolidate.agents.base import ConsolidationAgent
from consolidate.core import names
from consolidate.core.results import Result
from consolidate.errors import GiveUpError, SourceError, TargetError
from consolidate.memory.documents import chunking, reading
from consolidate.memory.documents.ingesting import changed_files
from consolidate.records.issues import Work
from consolidate.records.memories import MemoryKind
from consolidate.sources.admission import Tombstones
from consolidate.sources.projects import project_of
from consolidate.store import projects, tombstones, turn_index
from consolidate.store.documents import SaveDocument
from consolidate.system.files import read_file
from consolidate.system.redaction import redact

_TURNS = "turns"


class Indexer(ConsolidationAgent):
    name = names.INDEXER

    def scan(self) -> Iterator[Work]:
        wanted = self.context.projects()
        if self.context.folders.corrections.is_dir():
            here = self.context.named_project or project_of(self.context.cwd)
            if not (
                projects.find(self.store, here)
                or Tombstones(tombstones.find(self.store)).has("project", here.name)
            ):
                wanted.append(here.name)
        for project in wanted:
            yield from changed_files(self.context, project)
        for project in turn_index.behind(self.store, wanted):
            yield Work(agent=self.name, item=f"turns:{project}", project=project, payload={_TURNS: project})

    def process_item(self, work: Work) -> Result:
        if _TURNS in work.payload:
            batch = turn_index.next_batch(self.store, work.payload[_TURNS])
            return Result(
                summary={"turns": len(batch.words)},
                changes=[batch],
                follow_ups=[] if batch.is_last else [work],
            )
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
        forgotten = Tombstones(tombstones.find(self.store))
        chunks = [chunk for chunk in chunks if not forgotten.is_in(chunk.text)]
        return Result(
            summary={"chunks": len(chunks), "bad_lines": len(document.problems)},
            changes=[SaveDocument(project, name, seen, chunks)],
            notes=document.problems,
        )
