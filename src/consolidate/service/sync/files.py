"""The files of a sync folder. docs/sync.md describes their format."""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, get_args

from consolidate.errors import SourceError
from consolidate.service.sync.identity import Identity
from consolidate.store.travel.catalog import KINDS
from consolidate.store.travel.kind import Kind, Series, canonical
from consolidate.store.travel.records import Record

FORMAT = "consolidate-sync"
VERSION = 1
"""Rises whenever a kind or a field is added, so that an older program takes nothing by halves."""
PREFIX = "consolidate-"
"""Starts the name of each machine's folder."""
MAX_BYTES = 256 * 2**20
SERIES: tuple[Series, ...] = get_args(Series)
EVICTED = "evicted"
"""The fingerprint of a file that iCloud has replaced with a stub."""


class IncompleteError(SourceError):
    """A file is not whole. Most often, the carrier is still copying it."""


class Entry(NamedTuple):
    kind: Kind
    project: Identity | None
    record: Record
    withheld: str | None = None
    """Set where only the key is left of a record that its writer took back: a digest of what it was."""


@dataclass(frozen=True)
class Content:
    entries: list[Entry]
    checksum: str
    erasures: int
    """How often its writer has taken erased records out. Others then check whether the folder lacks any of theirs."""


def listing(folder: Path) -> dict[str, str]:
    """Return the fingerprint of each file by its path in the folder, in the order of reading."""
    found: dict[str, str] = {}
    for machine in filter(Path.is_dir, folder.glob(f"{PREFIX}*")):
        for file in list(os.scandir(machine)):
            if file.name.startswith(".") and file.name.endswith(".jsonl.icloud"):
                found.setdefault(f"{machine.name}/{file.name[1:].removesuffix('.icloud')}", EVICTED)
            # A carrier's conflict copy has something added to the name, before the suffix or after it.
            elif file.name.startswith(SERIES) and ".jsonl" in file.name and file.is_file():
                with suppress(FileNotFoundError):
                    found[f"{machine.name}/{file.name}"] = fingerprint(file.stat())
    return dict(sorted(found.items(), key=lambda item: (SERIES.index(series_of(item[0])), item[0])))


def drop_leftovers(own: Path) -> None:
    """Remove the temporary files of a writer that was killed."""
    for leftover in own.glob(".consolidate-*.tmp"):
        with suppress(OSError):
            leftover.unlink()


def series_of(name: str) -> Series:
    return next(series for series in SERIES if name.rpartition("/")[2].startswith(series))


def fingerprint(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def line_of(entry: Entry) -> bytes:
    kind, project, (key, row, versions), withheld = entry
    fields: dict[str, object] = {"kind": kind.name} | ({"row": row} if row else {"removed": list(key)})
    fields = {"kind": kind.name, "withheld": list(key), "was": withheld} if withheld else fields
    fields |= {"project": project.id} if project else {}
    fields |= {"versions": versions} if versions else {}
    return canonical(fields).encode()


def encode(entries: Iterable[Entry], erasures: int) -> tuple[bytes, str]:
    """Return a file's bytes and its checksum."""
    lines = [canonical({"format": FORMAT, "version": VERSION, "erasures": erasures}).encode()]
    described = set()
    for entry in entries:
        if (project := entry.project) and project not in described:
            described.add(project)
            fields = {"project": project.id, "name": project.name, "marks": sorted(project.marks)}
            lines.append(canonical(fields).encode())
        lines.append(line_of(entry))
    checksum = _checksum(lines)
    return b"\n".join([*lines, canonical({"sha256": checksum}).encode(), b""]), checksum


def erasures_of(path: Path) -> int | None:
    """Read just the first line."""
    with suppress(OSError, ValueError, KeyError, TypeError), path.open("rb") as file:
        return int(json.loads(file.readline(1000))["erasures"])
    return None


def read(path: Path) -> Content:
    try:
        with path.open("rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)
    except FileNotFoundError as error:
        raise IncompleteError(f"{path} has not been downloaded. The next sync tries it again.") from error
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    if len(data) > MAX_BYTES:
        raise SourceError(f"{path} is over the limit of {MAX_BYTES // 2**20} MiB. Move it out of the folder.")
    # Git may have changed the line ends.
    lines = [line for line in data.removeprefix(b"\xef\xbb\xbf").splitlines() if line.strip()] or [b""]
    header, footer = _object(lines[0]), _object(lines[-1])
    if header.get("format") == FORMAT and header.get("version") != VERSION:
        raise SourceError(
            f"{path} was written by a newer version of consolidate. Upgrade this machine to read it."
        )
    if footer.get("sha256") != (checksum := _checksum(lines[:-1])):
        raise IncompleteError(
            f"{path} is not whole, and may still be on its way. The next sync tries it again. "
            "If it stays so, sync on the machine that wrote it."
        )
    try:
        return Content(_entries(lines[1:-1]), checksum, int(str(header["erasures"])))
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise unusable(path, error) from error


def unusable(path: Path, error: Exception) -> SourceError:
    # The error's own words may quote the record.
    return SourceError(
        f"{path} holds a record that this version cannot use ({type(error).__name__}). Upgrade consolidate."
    )


def _entries(lines: Iterable[bytes]) -> list[Entry]:
    described, entries = {}, []
    for fields in map(json.loads, lines):
        if "kind" not in fields:
            marks = frozenset(map(str, fields["marks"]))
            described[fields["project"]] = Identity(str(fields["project"]), str(fields["name"]), marks)
            continue
        if "withheld" in fields:
            kind, bare = KINDS[fields["kind"]], Record(tuple(fields["withheld"]), None)
            entries.append(Entry(kind, described[fields["project"]], bare, str(fields["was"])))
            continue
        kind, row, versions = (
            KINDS[fields["kind"]],
            fields.get("row"),
            tuple(map(int, fields.get("versions", ()))),
        )
        if not kind.series or len(versions) != len(kind.changing) or not (row or kind.removable):
            raise ValueError(kind.name)
        record = Record(kind.key_of(row) if row else tuple(fields["removed"]), row, versions)
        entries.append(Entry(kind, None if kind.shared else described[fields["project"]], record))
    return entries


def _object(line: bytes) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(line), dict):
            return value
    return {}


def _checksum(lines: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\n".join(lines)).hexdigest()
