"""The file in which a repository shares the checks of its team lessons, one on each line.

It is data from other people. It holds no mode, so whatever arrives is only watched until this person says yes.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from consolidate.core.context import Context
from consolidate.core.workspace import current_worktree
from consolidate.errors import TargetError, UsageError
from consolidate.records.checks import Check, CheckStatus, check_id, definition_from
from consolidate.records.files import FileChange
from consolidate.records.lessons import Lesson, LessonStatus
from consolidate.store import checkouts, checks, lessons
from consolidate.system.files import read_file, resolve
from consolidate.system.git import linked_worktrees
from consolidate.text.encoding import decode

PATH = Path(".consolidate", "checks.jsonl")
MAX_BYTES = 256 * 1024


@dataclass
class Plan:
    """What brings the store and the files into step."""

    checks: list[Check] = field(default_factory=list)
    """Those that change."""
    files: list[FileChange] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class _File:
    def __init__(self, folder: Path) -> None:
        self.path = folder / PATH
        self.faults: list[str] = []
        self.found: dict[str, tuple[str, dict[str, object]]] = {}
        """Each check's lesson and definition, by its id."""
        self._ids: dict[int, str] = {}
        if not resolve(self.path).is_relative_to(resolve(folder)):
            raise TargetError(f"{self.path} links to a place outside the repository, and was not used.")
        self._content = read_file(self.path)
        if len(self._content or b"") > MAX_BYTES:
            raise TargetError(f"{self.path} is over the limit of {MAX_BYTES // 1024} KiB, and was not read.")
        self._saved = decode(self._content or b"")
        self._lines = self._saved.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        for at, line in enumerate(self._lines):
            if line.strip() and not line.lstrip().startswith(("#", "//")):
                try:
                    self._read(at, line)
                except UsageError as error:
                    self.faults.append(f"{self.path}:{at + 1}: {error}. That line is left out.")

    def _read(self, at: int, line: str) -> None:
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>", "|||||||")):
            raise UsageError("a merge conflict is not resolved")
        row = parse_json(line)
        if not (isinstance(row, dict) and isinstance(row.get("lesson"), str) and "check" in row):
            raise UsageError('a line is {"lesson": ID, "check": {...}}')
        definition = definition_from(row["check"])
        self._ids[at] = check_id(row["lesson"], definition)
        self.found[self._ids[at]] = row["lesson"], definition

    def edited(self, add: list[tuple[Check, Lesson]], drop: set[str]) -> list[FileChange]:
        """Change only our own lines, and keep the others as they are."""
        rows = (
            {"lesson": lesson.id, "rule": lesson.text, "check": each.definition}
            for each, lesson in add
            if each.id not in self.found
        )
        kept = [line for at, line in enumerate(self._lines) if self._ids.get(at) not in drop]
        new = [json.dumps(row, ensure_ascii=False) for row in rows]
        if not new and len(kept) == len(self._lines):
            return []
        text = "\n".join(["\n".join(kept).rstrip("\n"), *new]).strip("\n")
        if not text:
            return [
                FileChange(
                    path=self.path,
                    before=self._content,
                    after=b"",
                    remove=True,
                    spare_folders=(self.path.parent,),
                )
            ]
        text = (text + "\n").replace("\n", "\r\n" if "\r\n" in self._saved.text else "\n")
        after = self._saved.encode(text) if self._saved.encoding.startswith("utf") else text.encode()
        return [FileChange(path=self.path, before=self._content, after=after)]


def parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise UsageError(f"it is not JSON ({error.msg.lower()}, at column {error.colno})") from None
    except (RecursionError, ValueError):
        raise UsageError("it is not JSON that can be read") from None


def plan(context: Context, project: str) -> Plan:
    """Take in teammates' checks from every worktree, and write this person's in the one where they are."""
    result, files = Plan(), []
    folders = _worktrees(context, project)
    for folder in folders:
        try:
            files.append(_File(folder))
        except TargetError as error:
            result.faults.append(str(error))
    result.faults += [fault for file in files for fault in file.faults]
    team = {
        each.id: each
        for each in lessons.find(context.store, project)
        if each.status is LessonStatus.ACTIVE and each.audience == "team"
    }
    stored = {each.id: each for each in checks.find(context.store, project)}
    listed = {key: row for file in files for key, row in file.found.items()}
    now = context.now()
    arrived = [
        Check(
            project=project,
            id=key,
            lesson=lesson,
            definition=definition,
            own=False,
            shared=True,
            created_at=now,
            changed_at=now,
        )
        for key, (lesson, definition) in listed.items()
        if key not in stored and lesson in team
    ]
    known = [*stored.values(), *arrived]
    rewritten = {each.lesson for each in known if each.id in listed and not each.own}
    here = files[0] if files and files[0].path == folders[0] / PATH else None
    add, drop = [], set()
    for check in stored.values():
        update: dict[str, object] = {}
        if check.lesson not in team or check.status is CheckStatus.REMOVED:
            if check.shared and here:
                drop.add(check.id)
                update = {"shared": False}
        elif not check.own and _is_superseded(check, known, files):
            update = {"status": CheckStatus.WITHDRAWN}
        elif check.id in listed:
            update = {"status": CheckStatus.ACTIVE, "shared": True}
        elif not check.shared:
            if here and check.status is CheckStatus.ACTIVE:
                add.append((check, team[check.lesson]))
                update = {"shared": True}
        # This person's own check outlasts a branch that lacks its line. A teammate's outlasts a slip in editing it.
        elif check.lesson in rewritten or not (check.own or result.faults or not files):
            update = {"status": CheckStatus.WITHDRAWN}
        if (changed := check.replace(**update)) != check:
            result.checks.append(changed)
    result.checks += arrived
    result.files = here.edited(add, drop) if here else []
    return result


def _is_superseded(check: Check, known: list[Check], files: list[_File]) -> bool:
    """Tell whether some worktree has a later check of the lesson in its place, although another may lag behind."""
    later = {
        each.id for each in known[known.index(check) + 1 :] if each.lesson == check.lesson and not each.own
    }
    return any(check.id not in file.found and not later.isdisjoint(file.found) for file in files)


def _worktrees(context: Context, project: str) -> list[Path]:
    """The one to write in comes first."""
    root = context.project_root(project)
    clones = [Path(each.root) for each in checkouts.of_project(context.store, project)]
    folders = [current_worktree(context, project), root, *(linked_worktrees(root) if root else ()), *clones]
    return [each for each in dict.fromkeys(folders) if each and each != context.home and each.is_dir()]
