"""A transcript file as lines of UTF-8, however it was saved, within stated limits."""

import codecs
import io
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import msgspec

from consolidate.errors import SourceError
from consolidate.text.encoding import decode

MAX_LINE_BYTES = 64 << 20
MAX_DOCUMENT_BYTES = 256 << 20

_BUFFER_BYTES = 1 << 16
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class BadRecordError(ValueError):
    """One line or row is of no use. The message gives the cause, and none of the content."""


@dataclass
class EncodingNote:
    encoding: str = "utf-8"


_noted: ContextVar[EncodingNote] = ContextVar("noted")


@contextmanager
def noting_encodings(noted: EncodingNote | None = None) -> Iterator[EncodingNote]:
    """Learn whether anything that is read meanwhile is not UTF-8, without a pass of its own over the file."""
    token = _noted.set(noted := noted or EncodingNote())
    try:
        yield noted
    finally:
        _noted.reset(token)


def _note(encoding: str) -> None:
    if encoding != "utf-8":
        _noted.get(EncodingNote()).encoding = encoding


def parse_json(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data)
    except (ValueError, RecursionError):
        return _parse_leniently(decode_line(data.strip(b"\0\x1a\r\n")))


def _parse_leniently(text: str) -> Any:
    """The slower parser takes what the strict one refuses, such as lone surrogates and raw tabs."""
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise BadRecordError("nested too deeply") from None
    except ValueError:
        raise BadRecordError("not JSON") from None


def parse_object(text: str | bytes) -> dict[str, Any]:
    """Parse what is a JSON object in some cases and free text in others, such as a tool's output."""
    try:
        value = _parse_leniently(text) if isinstance(text, str) else parse_json(text)
    except BadRecordError:
        return {}
    return value if isinstance(value, dict) else {}


def read_note(path: Path) -> dict[str, Any]:
    """Read a JSON file that a tool may or may not keep beside its transcripts."""
    return parse_object(read_whole(path)) if path.is_file() else {}


@contextmanager
def open_utf8(path: Path) -> Iterator["io.BufferedReader[Any]"]:
    """Open a file past its byte order mark. The stream is seekable if it is the file's own bytes."""
    with ExitStack() as stack:
        stream: io.BufferedReader[Any] = stack.enter_context(
            io.BufferedReader(io.FileIO(path), _BUFFER_BYTES)
        )
        if stream.peek(4).startswith(ZSTD_MAGIC):
            stream = io.BufferedReader(_Chunks(_decompress(stream, path)), _BUFFER_BYTES)
        head = stream.peek(64)
        # A stream needs only the width of its characters, since each line is decoded on its own.
        # The zeros that a crash leaves at a file's start say nothing about that.
        encoding = json.detect_encoding(b"" if head.startswith(bytes(4)) else head).removesuffix("-sig")
        _note(encoding)
        if head.startswith(codecs.BOM_UTF8):
            stream.read(len(codecs.BOM_UTF8))
        if encoding != "utf-8" or (b"\r" in head and b"\n" not in head and b"\r" in head.rstrip()):
            stream = io.BufferedReader(_Chunks(_transcode(stream, encoding)), _BUFFER_BYTES)
        yield stream


def read_whole(path: Path) -> bytes:
    """Read a format that cannot be taken line by line."""
    with open_utf8(path) as stream:
        data = bytearray()
        if not stream.seekable() or path.stat().st_size <= MAX_DOCUMENT_BYTES:
            while len(data) <= MAX_DOCUMENT_BYTES:
                if not (chunk := stream.read(_BUFFER_BYTES)):
                    return bytes(data)
                data += chunk
    raise SourceError(f"{path} is over the limit of {MAX_DOCUMENT_BYTES >> 20} MB for its format. Split it.")


def read_lines(path: Path) -> list[str]:
    """Read a text format. Only line feeds end a line: U+2028 and its like are part of a message."""
    return [decode_line(line) for line in read_whole(path).split(b"\n")]


def decode_line(line: bytes) -> str:
    """Decode each line alone, so that one stray byte in a tool's output does not garble the whole file."""
    found = decode(line, unicode="utf-8")
    _note(found.encoding)
    return found.text.rstrip("\r")


def skip_rest_of_line(stream: IO[bytes]) -> int:
    """Pass over the rest of an overlong line, and return how many bytes that was."""
    passed = 0
    while chunk := stream.readline(_BUFFER_BYTES):
        passed += len(chunk)
        if chunk.endswith(b"\n"):
            break
    return passed


def _decompress(stream: IO[bytes], path: Path) -> Iterator[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with zstd.ZstdFile(stream) as file:
            while chunk := file.read1(_BUFFER_BYTES):
                yield chunk
    except EOFError:
        # The last frame is still being written.
        return
    except zstd.ZstdError as error:
        raise SourceError(f"{path} is damaged ({error}). Restore it, or move it away.") from error


def _transcode(stream: IO[bytes], encoding: str) -> Iterator[bytes]:
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), translate=True)
    while chunk := stream.read(_BUFFER_BYTES):
        yield decoder.decode(chunk).encode()
    yield decoder.decode(b"", final=True).encode()


class _Chunks(io.RawIOBase):
    """A stream over an iterator of bytes."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
