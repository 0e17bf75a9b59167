"""Tells a file's format from its content."""

from pathlib import Path

from consolidate.sources import files
from consolidate.sources.files import BadRecordError, decode_line, open_utf8, parse_json, read_whole
from consolidate.sources.formats.aider import Aider
from consolidate.sources.formats.base import Head, Json, Reader
from consolidate.sources.formats.claude_code import ClaudeCode
from consolidate.sources.formats.codex import Codex
from consolidate.sources.formats.copilot import Copilot
from consolidate.sources.formats.cursor_agent import CursorLog, CursorText
from consolidate.sources.formats.gemini import Gemini
from consolidate.sources.formats.histories import ClaudeHistory, CodexHistory
from consolidate.sources.formats.logs import MomentLog, TurnLog
from consolidate.sources.formats.opencode import Opencode
from consolidate.sources.formats.opencode_database import OpencodeDatabase
from consolidate.sources.formats.specstory import SpecStory
from consolidate.sources.reading import UnknownFormatError

# The first to recognise a file reads it.
READERS: tuple[type[Reader], ...] = (
    SpecStory,
    Aider,
    CursorText,
    Codex,
    Copilot,
    ClaudeHistory,
    CodexHistory,
    Gemini,
    ClaudeCode,
    CursorLog,
    Opencode,
    OpencodeDatabase,
    MomentLog,
    TurnLog,
)

_SQLITE_MAGIC = b"SQLite format 3\0"
_HEAD_LINES = 100
_MAX_STRAY_LINES = 5


def recognise(path: Path) -> tuple[type[Reader], Head] | None:
    """Return the file's reader, or None while there is too little in the file to tell."""
    with path.open("rb") as file:
        if file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC:
            return _match(Head([], [], is_database=True))
    lines: list[str] = []
    records: list[Json] = []
    fault, is_json = "", None
    with open_utf8(path) as stream:
        for _ in range(_HEAD_LINES):
            line = stream.readline(files.MAX_LINE_BYTES)
            while line.isspace():
                line = stream.readline(files.MAX_LINE_BYTES)
            start = line.lstrip()[:3]
            if start in (b"```", b"~~~") and is_json is None:
                raise UnknownFormatError(path, "it starts with a Markdown code fence")
            if not line or start in (b"```", b"~~~"):
                break
            is_first = is_json is None
            is_json = start.startswith((b"{", b"[")) if is_first else is_json
            if len(line) == files.MAX_LINE_BYTES:
                files.skip_rest_of_line(stream)
                fault = f"a line is longer than {files.MAX_LINE_BYTES >> 20} MB"
            elif is_first and _opens_document(line):
                return _recognise_document(path)
            elif start.startswith(b"{") and (is_json or len(lines) <= _MAX_STRAY_LINES):
                try:
                    records.append(parse_json(line))
                except BadRecordError as error:
                    fault = f"a line is {error}"
                    if is_first and not line.endswith(b"\n") and "nested" not in fault:
                        return None
            elif not is_json:
                lines.append(decode_line(line[:1000].rstrip(b"\n")))
            if found := _match(Head(lines, records[-1:])):
                return found[0], Head(lines, records)
    if is_json is None and not line:
        return None
    raise UnknownFormatError(path, "" if records or not is_json else fault)


def _opens_document(line: bytes) -> bool:
    return line.strip() == b"{" or (
        line.lstrip().startswith(b"[") and line.strip()[1:].lstrip()[:1] in (b"", b"{")
    )


def _recognise_document(path: Path) -> tuple[type[Reader], Head]:
    try:
        value = parse_json(read_whole(path))
    except BadRecordError as error:
        raise UnknownFormatError(path, f"it is {error}") from None
    records = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
    if found := _match(Head([], records, is_document=True)):
        return found
    raise UnknownFormatError(path, "")


def _match(head: Head) -> tuple[type[Reader], Head] | None:
    return next(((reader, head) for reader in READERS if reader.recognises(head)), None)
