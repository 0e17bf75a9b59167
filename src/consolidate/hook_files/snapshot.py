"""All that the hook knows of the store. Line 1 is an index of the projects' lines, so only two are parsed."""

from __future__ import annotations

from consolidate.errors import StoreError
from consolidate.hook_files import files
from consolidate.text import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    class HookQuestion(TypedDict):
        candidate: str
        question: str
        wording: str
        """A digest of the headline, by which a yes finds the words that were shown."""
        evidence: int

    class PersonalLesson(TypedDict):
        text: str
        files: list[str]

    class Receipt(TypedDict):
        id: str
        time: float
        text: str

    class ProjectSnapshot(TypedDict):
        name: str
        aliases: list[str]
        questions: list[HookQuestion]
        stamp: str
        """A digest of the project's candidates when the questions were chosen."""
        personal: list[PersonalLesson]
        receipts: list[Receipt]


FILE_NAME = "projects.snapshot"
_FORMAT = 1


def encode(projects: list[ProjectSnapshot]) -> bytes:
    import json

    lines = {alias: line for line, project in enumerate(projects, 1) for alias in project["aliases"]}
    head = {"format": _FORMAT, "lines": lines}
    return "".join(json.dumps(row) + "\n" for row in (head, *projects)).encode()


class Snapshot:
    """Raises `StoreError` where the file is damaged or from another release. A missing one is empty."""

    def __init__(self, store: str) -> None:
        content = files.read(path := files.path_of(store, FILE_NAME))
        self._damaged = f"{path} is damaged or out of date. `consolidate run --all` writes it again."
        self._lines = (content or b"").split(b"\n")
        self._line_of: dict[str, int] = {}
        if content is not None:
            head = self._parse(0)
            if head.get("format") != _FORMAT or self._lines[-1]:
                raise StoreError(self._damaged)
            self._line_of = head["lines"]

    def project(self, alias: str | None) -> ProjectSnapshot | None:
        found: ProjectSnapshot | None = self._parse(self._line_of[alias]) if alias in self._line_of else None
        return found

    def _parse(self, line: int) -> Any:
        try:
            return {**quick_json.loads(self._lines[line])}
        except (ValueError, IndexError, TypeError) as error:
            raise StoreError(self._damaged) from error
