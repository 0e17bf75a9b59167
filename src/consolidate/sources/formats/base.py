"""The interface of a reader, and helpers for records whose shape nobody promised."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from consolidate.sources import files
from consolidate.sources.cleaning import clean
from consolidate.sources.cursors import Checkpoint
from consolidate.sources.dialogue import Dialogue
from consolidate.sources.files import BadRecordError, open_utf8, parse_json, skip_rest_of_line
from consolidate.text.repositories import remote_alias

Json = dict[str, Any]
Lines = Iterator[tuple[int, bytes]]
"""Lines with their numbers."""

RECORD_ENDS = (b"}\n", b"}\r\n")
"""A line that ends otherwise is broken or unfinished, and must not be skimmed."""


@dataclass(frozen=True)
class Head:
    """The start of a file, from which its format is told."""

    lines: list[str]
    """Its first lines of text, up to any code fence: a document may quote a transcript."""
    records: list[Json]
    """Its first JSON objects."""
    is_document: bool = False
    """Whether the records come from one JSON value that spans the file."""
    is_database: bool = False


class Reader(ABC):
    """Reads one file of one format, and reports what was said to a `Dialogue`."""

    tool: ClassVar[str]
    appends: ClassVar[bool] = True
    """Whether a change to the file's earlier bytes voids the checkpoint."""

    def __init__(self, path: Path, head: Head, dialogue: Dialogue, start: Checkpoint) -> None:
        self.path = path
        self.head = head
        self.dialogue = dialogue
        self.checkpoint = start
        """Where to start. A reader that can carry on later moves it forward."""
        self.notes = dict(start.notes)
        """What the reader must remember past a checkpoint. Never anything that was said."""

    @classmethod
    @abstractmethod
    def recognises(cls, head: Head) -> bool: ...

    @abstractmethod
    def read(self) -> None: ...


class RecordReader(Reader):
    """A reader of JSON Lines. It takes the same records as one JSON array, too."""

    resumes: ClassVar[bool] = False
    """Whether `notes` is all that a later reading needs in order to start just after a turn."""

    @classmethod
    def recognises(cls, head: Head) -> bool:
        return any(map(cls.owns, head.records))

    @classmethod
    @abstractmethod
    def owns(cls, record: Json) -> bool: ...

    @abstractmethod
    def take(self, record: Json) -> None:
        """Report one record. Raise BadRecordError to have it counted as skipped."""

    def skim(self, lines: Lines) -> Lines:
        """Yield the lines that need parsing, and deal with the others more cheaply."""
        return lines

    def note_remote(self, url: str) -> None:
        if alias := remote_alias(clean(url)):
            self.notes["remote"] = alias

    def enter_noted(self) -> None:
        """Move the dialogue to the session and the folder that are in the notes."""
        self.dialogue.session = self.notes.get("session", self.dialogue.session)
        if "cwd" in self.notes:
            self.dialogue.work_in(self.notes["cwd"], self.notes.get("remote"))

    def read(self) -> None:
        self.enter_noted()
        if not self.head.is_document:
            self._read_lines()
            return
        for number, record in enumerate(self.head.records, 1):
            try:
                self.take(record)
            except BadRecordError as error:
                self.dialogue.skipped.append((number, f"item {number}: {error}"))

    def _read_lines(self) -> None:
        dialogue, limit = self.dialogue, files.MAX_LINE_BYTES
        # The checkpoint stays one turn behind, because the last turn's reply may still grow.
        latest = self.checkpoint
        with open_utf8(self.path) as stream:
            resumes = self.resumes and stream.seekable()
            if latest.offset:
                stream.seek(latest.offset)
            for number, line in self.skim(
                enumerate(iter(partial(stream.readline, limit), b""), latest.line + 1)
            ):
                is_whole = line.endswith(b"\n")
                if len(line) == limit and not is_whole:
                    skip_rest_of_line(stream)
                    dialogue.skip(number, f"longer than {limit >> 20} MB")
                    continue
                self._take_line(number, line, is_whole=is_whole)
                if resumes and is_whole and len(dialogue.marks) > latest.turns:
                    self.checkpoint = latest
                    latest = Checkpoint(stream.tell(), number, len(dialogue.marks), dict(self.notes))

    def _take_line(self, number: int, line: bytes, *, is_whole: bool) -> None:
        if line.isspace():
            return
        record = None
        try:
            record = parse_json(line)
            if not isinstance(record, dict):
                raise BadRecordError("not a JSON object")
            self.take(record)
        except BadRecordError as error:
            # A last line that does not parse is still being written, and is read next time.
            if is_whole or record is not None:
                self.dialogue.skip(number, str(error))


def child(record: Json, *keys: str) -> Json:
    for key in keys:
        value = record.get(key)
        record = value if isinstance(value, dict) else {}
    return record


def children(record: Json, key: str) -> list[Json]:
    value = record.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(record: Json, key: str) -> str:
    value = record.get(key)
    return value if isinstance(value, str) else ""


def total(record: Json, *keys: str) -> int:
    return sum(value for key in keys if isinstance(value := record.get(key), int) and value > 0)


def labels(question: Json) -> list[str]:
    """List the options that the agent offered with a question."""
    return [string(option, "label") for option in children(question, "options")]


def texts(content: object) -> list[str]:
    """List the texts of a message's content, which is a string or a list of parts."""
    parts = content if isinstance(content, list) else [content]
    found = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return [text for text in found if isinstance(text, str)]
