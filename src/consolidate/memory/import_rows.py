"""Reading rows of cortexgraph's memories.jsonl and relations.jsonl, and those of `consolidate export`."""

import errno
import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import IO, Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from consolidate.records.memories import MemoryStatus, Reason
from consolidate.sources.files import decode_line, noting_encodings, open_utf8
from consolidate.text.encoding_notes import report_encoding
from consolidate.text.patterns import lazy

MAX_LINE_BYTES = 16 * 2**20
NOT_JSON_LINES = "it is not JSON Lines. Unpack or export it first"
INVALID = object()
_LAST_SECOND = 32503680000
_SEPARATORS = lazy(r"[\s,\[\]\ufeff\x00\x1a]*")


def _seconds(given: object) -> float:
    """Read epoch seconds, epoch milliseconds or ISO 8601."""
    value = _datetimes().validate_python(given)
    seconds = (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()
    if not 0 <= seconds <= _LAST_SECOND:
        raise ValueError("it is not between the years 1970 and 3000")
    return seconds


@cache
def _datetimes() -> TypeAdapter[datetime]:
    return TypeAdapter(datetime)


def _listed(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


_Time = Annotated[float, BeforeValidator(_seconds)]
_Id = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")]
_Labels = Annotated[list[str], BeforeValidator(_listed)]


class _Row(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _flattened(cls, row: dict[str, Any]) -> dict[str, Any]:
        meta = row["meta"] if isinstance(row.get("meta"), dict) else {}
        return {name: value for name, value in (meta | row).items() if value not in (None, "")}


class MemoryRow(_Row):
    id: _Id
    content: str
    created_at: _Time | None = None
    last_used: _Time | None = None
    use_count: int = Field(default=0, ge=0, le=10**9)
    strength: float = Field(default=1.0, ge=0, le=2)
    status: Annotated[MemoryStatus, BeforeValidator(_lowered)] = MemoryStatus.ACTIVE
    reason: Reason | None = None
    successor: _Id | None = None
    merged: bool = False
    key: str | None = None
    entities: _Labels = Field(default_factory=list)
    tags: _Labels = Field(default_factory=list)
    source: str | None = None
    context: str | None = None
    extra: dict[str, Any] = Field(default_factory=dict)


class RelationRow(_Row):
    id: _Id | None = None
    from_memory_id: _Id
    to_memory_id: _Id
    relation_type: _Id = "related"
    strength: float = Field(default=1.0, ge=0, le=1)
    confidence: float | None = None
    reasoning: str = ""
    created_at: _Time | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)


class Deletion(_Row):
    id: _Id


Row = MemoryRow | RelationRow | Deletion


def read(path: Path) -> Iterator[tuple[int, object]]:
    """Yield each JSON value of a file with its line's number, and `INVALID` for a line that holds none."""
    with noting_encodings() as noted, open_utf8(path) as stream:
        if stream.peek(16).startswith((b"\x1f\x8b", b"PK\x03\x04", b"SQLite format")):
            raise OSError(errno.EINVAL, NOT_JSON_LINES)
        for number, line in _unindented(_lines(stream)):
            try:
                yield from ((number, value) for value in values(line))
            except (ValueError, RecursionError):
                yield number, INVALID
    report_encoding(path, noted.encoding)


def _lines(stream: IO[bytes]) -> Iterator[str]:
    while chunk := stream.readline(MAX_LINE_BYTES):
        if len(chunk) == MAX_LINE_BYTES:
            raise OSError(errno.EFBIG, f"a line is over the limit of {MAX_LINE_BYTES // 2**20} MiB")
        yield from (decode_line(line) + "\n" for line in chunk.splitlines())


def _unindented(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Join each object that a formatter has spread over several lines."""
    start, closing = 0, ""
    held: list[str] = []
    for number, line in enumerate(lines, 1):
        if not held and line.strip("\ufeff \t\n") == "{":
            start, closing = number, line.lstrip("\ufeff").partition("{")[0] + "}"
        elif not held or line.startswith('{"'):
            if held:
                yield start, "".join(held)
            held = []
            yield number, line
            continue
        held.append(line)
        if line.rstrip().rstrip(",") == closing:
            yield start, "".join(held)
            held = []
    if held:
        yield start, "".join(held)


def values(text: str) -> Iterator[object]:
    """Yield the JSON values in a text, whether they stand side by side or in an array."""
    decoder, at = json.JSONDecoder(strict=False), 0
    while (gap := _SEPARATORS.match(text, at)) and gap.end() < len(text):
        value, at = decoder.raw_decode(text, gap.end())
        yield value


def parse(value: object) -> Row | str | None:
    """Return None for the rows of an export that are not notes or relations."""
    if not isinstance(value, dict):
        return "it is not valid JSON" if value is INVALID else "it is not a JSON object"
    if (
        "type" in value
        and value["type"] not in ("memory", "relation")
        and ("content" not in value or "layer" in value)
    ):
        return None
    model = (
        Deletion if value.get("_deleted") is True else RelationRow if "from_memory_id" in value else MemoryRow
    )
    try:
        return model.model_validate(value)
    except ValidationError as error:
        return fault_of(error)


def fault_of(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
