"""ltm-promoter: writes lessons, and notes that use has proved, to the Obsidian vault."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from consolidate.agents.base import OUTWARD_RATE_LIMIT, ConsolidationAgent
from consolidate.core import names
from consolidate.core.results import Result
from consolidate.errors import TargetError
from consolidate.memory import decay
from consolidate.memory import vault as obsidian
from consolidate.memory.upkeep import relating
from consolidate.records.files import FileChange
from consolidate.records.issues import Priority, Work
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.records.memories import RELATED, Memory, MemoryStatus
from consolidate.store import lessons, memories, relations, vault
from consolidate.store.memory_changes import LoggedChange
from consolidate.store.vault import VaultNote
from consolidate.system.files import read_file
from consolidate.text.digests import digest
from consolidate.text.timestamps import timestamp

_FOLDERS = {"memory": "memories", "lesson": "lessons"}
_LOOK_BACK_SECONDS = 90 * decay.DAY
"""A note that was last used before this could only qualify with about a thousand uses."""


class LtmPromoter(ConsolidationAgent):
    name = names.LTM_PROMOTER
    rate_limit = OUTWARD_RATE_LIMIT

    @property
    def vault(self) -> Path | None:
        return self.context.folders.vault

    def scan(self) -> Iterator[Work]:
        if self.vault is None:
            return
        now, model, folder = self.context.clock(), self.context.settings.memory.decay_model, str(self.vault)
        for project in self.context.projects():
            known = {f"lesson:{lesson.id}": lesson for lesson in lessons.find(self.store, project)}
            written = {n.subject: n for n in vault.notes(self.store, project, known) if n.vault == folder}
            for subject, lesson in known.items():
                note = written.get(subject)
                if note.version != _version(lesson) if note else lesson.status is LessonStatus.ACTIVE:
                    yield self._work(project, "lesson", lesson.id, version=_version(lesson))
            due = {
                note.id: criteria
                for note in vault.in_use(self.store, project, now - _LOOK_BACK_SECONDS)
                if (criteria := decay.promotion_criteria(note, now, model))
            }
            for heir in memories.latest(self.store, project, vault.outdated(self.store, project, folder)):
                due.setdefault(heir.id, ["earlier_note"])
            for key, criteria in due.items():
                yield self._work(project, "memory", key, criteria=criteria)

    def process_item(self, work: Work) -> Result:
        project, folder = work.payload["project"], self.vault
        if folder is None:
            return Result(summary={"written": False})
        if not folder.parent.is_dir():
            raise TargetError(
                f"The vault {folder} is out of reach. Mount it, or mend the setting memory.vault."
            )
        if "lesson" in work.payload:
            if lesson := lessons.get(self.store, project, work.payload["lesson"]):
                return self._promote_lesson(folder, lesson)
        elif (note := memories.get(self.store, project, work.payload["memory"])) and note.live:
            return self._promote_memory(folder, note, work.payload["criteria"])
        return Result(summary={"written": False})

    def _promote_lesson(self, folder: Path, lesson: Lesson) -> Result:
        title, subject = obsidian.title_of(lesson.text), f"lesson:{lesson.id}"
        fields = {
            "title": title,
            "created": lesson.created_at,
            "lesson_id": lesson.id,
            "project": lesson.project,
            "version": lesson.version,
            "status": lesson.status.value,
            "tags": ["lesson"],
        }
        content = obsidian.render(fields, lesson.text, {"Entities": relating.names_in(lesson.text)})
        earlier = next(
            (n for n in vault.notes(self.store, lesson.project, [subject]) if n.vault == str(folder)), None
        )
        note = VaultNote(lesson.project, subject, str(folder), "", "", _version(lesson))
        return _place(note, title, content, earlier)

    def _promote_memory(self, folder: Path, memory: Memory, criteria: Sequence[str]) -> Result:
        project, model = memory.project, self.context.settings.memory.decay_model
        title = obsidian.title_of(memory.content, memory.entities)
        fields = {
            "title": title,
            "created": timestamp(memory.created_at),
            "modified": timestamp(memory.last_used),
            "memory_id": memory.id,
            "project": project,
            "tags": list(filter(None, map(obsidian.tag_of, memory.tags))),
            "entities": list(memory.entities),
            "promotion_reason": ", ".join(criteria),
            "decay_score": round(decay.score(memory, self.context.clock(), model), 2),
        }
        links = relations.touching(self.store, project, [memory.id])
        others = {each for link in links if link.relation_type == RELATED for each in link.pair} - {memory.id}
        related = sorted(Path(note.path).stem for note in self._notes(folder, project, others))
        sections = {"Entities": memory.entities or relating.names_in(memory.content), "Related": related}
        # A memory that replaces another takes over its note, or the vault would hold both.
        family = self._notes(folder, project, [memory.id, *memories.ancestors(self.store, memory)])
        kept = [note for note in family if note.version != vault.HANDED_ON]
        note = VaultNote(project, f"memory:{memory.id}", str(folder), "", "", "")
        result = _place(
            note, title, obsidian.render(fields, memory.content, sections), next(iter(kept), None)
        )
        promoted = decay.timed(memory.replace(status=MemoryStatus.PROMOTED), model)
        return replace(
            result,
            summary={"memory_id": memory.id, "criteria_met": list(criteria), **result.summary},
            changes=[
                *(old.replace(version=vault.HANDED_ON) for old in kept),
                *result.changes,
                LoggedChange(
                    project=project, action="promote", at=self.context.now(), changed=[(memory, promoted)]
                ),
            ],
        )

    def _notes(self, folder: Path, project: str, ids: Iterable[str]) -> list[VaultNote]:
        return [note for note in vault.notes_of(self.store, project, ids) if note.vault == str(folder)]

    def _work(self, project: str, kind: str, key: str, **more: object) -> Work:
        payload = {"project": project, kind: key, **more}
        return Work(agent=self.name, item=f"{kind}:{key}:{project}", payload=payload, priority=Priority.LOW)


def _version(lesson: Lesson) -> str:
    return f"{lesson.version} {lesson.status}"


def _place(note: VaultNote, title: str, content: bytes, earlier: VaultNote | None) -> Result:
    """Write the note, unless the person has edited, moved or deleted its file: then it is theirs."""
    if earlier:
        path, before = Path(earlier.path), read_file(Path(earlier.path))
        ours = before is not None and (before == content or vault.mark(before) == earlier.written)
    else:
        path, before = _free_path(note, title)
        # A file that is there already was written for this very memory, by a run that was cut off.
        ours = before in (None, content)
    if ours:
        saved = note.replace(path=str(path), written=vault.mark(content))
        change = FileChange(path=path, before=before, after=content)
        return Result(summary={"written": True}, changes=[saved], files=[change])
    notes = (
        [f"You have edited, moved or deleted {path}, so it was not brought up to date."] if earlier else []
    )
    saved = note.replace(path=str(path), written=earlier.written if earlier else "")
    return Result(summary={"written": False}, changes=[saved], notes=notes)


def _free_path(note: VaultNote, title: str) -> tuple[Path, bytes | None]:
    kind, _, key = note.subject.partition(":")
    folder, name = Path(note.vault, _FOLDERS[kind]), obsidian.safe_name(title) or kind.capitalize()
    # A vault is often synced to a system on which names that differ only in case are one name.
    taken = {path.name.casefold(): path for path in folder.glob("*.md")}
    for choice in (f"{name}.md", f"{name} {digest(note.project, key, length=8)}.md"):
        if (path := taken.get(choice.casefold())) is None:
            return folder / choice, None
        if (content := read_file(path)) and obsidian.is_about(content, f"{kind}_id", key):
            return path, content
    raise TargetError(f"{path} is in the way of a new note. Rename it.")
