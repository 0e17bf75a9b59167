"""Reading and replacing files so that a crash, a full disk or a second writer loses nothing."""

import difflib
import glob
import json
import os
import re
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from consolidate.errors import StoreError, TargetError
from consolidate.records.files import FileChange
from consolidate.text.digests import digest
from consolidate.text.encoding import DecodedText, decode
from consolidate.text.encoding_notes import text_of

MAX_FILE_BYTES = 16 * 2**20


def resolve(path: Path) -> Path:
    """Follow symbolic links. Unlike `Path.resolve`, this treats a loop alike in every Python version."""
    return Path(os.path.realpath(path))


def read_file(path: Path) -> bytes | None:
    """Return a file's bytes, or None if it does not exist."""
    try:
        # Checked before opening, because opening a named pipe would wait for ever.
        if not stat.S_ISREG(path.stat().st_mode):
            raise TargetError(f"{path} is not a regular file. Move it away, or choose another file.")
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise TargetError(f"Cannot read {path}: {error.strerror}. Check the path and its mode.") from error
    if len(content) > MAX_FILE_BYTES:
        raise TargetError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MiB. Shorten or split it.")
    return content


def peek(path: Path, *, report: bool = False) -> str:
    """Return the text of a file that only informs a choice. One that cannot be read counts as empty."""
    try:
        content = read_file(path) or b""
    except TargetError:
        return ""
    return text_of(path, content) if report else decode(content).text


def write_file(change: FileChange) -> None:
    """Make a planned change, unless the file has changed since. Making it again is harmless."""
    path = resolve(change.path)
    if change.remove and not path.parent.is_dir():
        return
    with _writing(path, folder_mode=0o777):
        current = read_file(path)
        if current == (None if change.remove else change.after):
            return
        if current != change.before:
            raise TargetError(f"{path} changed while it was being edited, and was left as it is. Try again.")
        check_writable(path)
        if change.remove:
            path.unlink()
        elif current is None:
            _replace(path, change.after, mode=0o666)
        elif (old := path.stat()).st_nlink > 1:
            _overwrite(path, change.after, current)
        else:
            _replace(path, change.after, mode=0o600, like=old)
    for folder in change.spare_folders:
        with suppress(OSError):
            folder.rmdir()


def check_writable(path: Path) -> None:
    """Refuse a file that is read-only, or whose folder is."""
    folder = next(parent for parent in path.parents if os.path.lexists(parent))
    # A rename needs no permission on the file, and root needs none at all, so the mode counts too.
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise TargetError(f"{path} is read-only. Make it writable (chmod u+w), then try again.")
    if not os.access(folder, os.W_OK):
        raise TargetError(f"The folder {folder} is read-only. Make it writable (chmod u+w), then try again.")


def replace_private(path: Path, content: bytes) -> None:
    """Replace one of the store's own files, which only its owner may read."""
    path = resolve(path)
    with _writing(path, folder_mode=0o700):
        with suppress(FileNotFoundError):
            if path.stat().st_size == len(content) and path.read_bytes() == content:
                return
        _replace(path, content, mode=0o600)


def append_row(path: Path, row: Mapping[str, Any]) -> None:
    """Add a line to one of the store's private logs. Callers hold the store's write lock, so lines never mix."""
    line = json.dumps(row, ensure_ascii=False).encode() + b"\n"
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            if file.tell():
                # A line that a crash cut short must not swallow the next.
                file.seek(-1, os.SEEK_END)
                line = line if file.read(1) == b"\n" else b"\n" + line
            file.write(line)
    except OSError as error:
        raise TargetError(
            f"Cannot write {path}: {error.strerror}. Check the folder's mode, or set memory.logs to another."
        ) from error


def editable(content: bytes) -> DecodedText:
    """Decode a file so that it can be saved with every unedited byte as it was. Non-UTF-8 bytes become surrogates."""
    found = decode(content)
    if found.encoding.startswith("utf"):
        return found
    return DecodedText(content[len(found.mark) :].decode("utf-8", "surrogateescape"), "utf-8", found.mark)


def readable(part: str) -> DecodedText:
    """Return a part of an editable text as a person reads it."""
    return decode(part.encode("utf-8", "surrogateescape"), unicode="utf-8")


@contextmanager
def as_store_error(verb: str, remedy: str) -> Iterator[None]:
    """Report a failure to handle one of the store's own files."""
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Cannot {verb} {error.filename}: {error.strerror}. Mend that, and {remedy}."
        ) from error


def diff(change: FileChange) -> str:
    """Return a change as a unified diff, which is empty if no text changes."""
    before, after = (
        re.findall(r".*\n|.+", decode(data or b"").text) for data in (change.before, change.after)
    )
    old_name = "/dev/null" if change.before is None else str(change.path)
    new_name = "/dev/null" if change.remove else str(change.path)
    return "".join(
        line.rstrip("\r\n") + ("\n" if line.endswith("\n") else "\n\\ No newline at end of file\n")
        for line in difflib.unified_diff(before, after, old_name, new_name)
    )


@contextmanager
def _writing(path: Path, *, folder_mode: int) -> Iterator[None]:
    """Take the folder for one write, and clear away what a killed writer left in it."""
    try:
        path.parent.mkdir(folder_mode, parents=True, exist_ok=True)
        with _locked(path.parent):
            for stale in path.parent.glob(glob.escape(_temporary_prefix(path)) + "*.tmp"):
                with suppress(OSError):
                    stale.unlink()
            yield
    except OSError as error:
        raise TargetError(
            f"Cannot write {path}: {error.strerror}. Check the folder's mode and free space, then try again."
        ) from error


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Lock the folder itself, which needs no lock file and ends with the process."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems can neither lock nor sync a folder. The rename is atomic all the same.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
        with suppress(OSError):
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _temporary_prefix(path: Path) -> str:
    # A digest, because the file's own name may already be as long as a name can be.
    return f".consolidate-{digest(path.name)}-"


def _replace(path: Path, content: bytes, *, mode: int, like: os.stat_result | None = None) -> None:
    temporary = path.with_name(f"{_temporary_prefix(path)}{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if like is not None:
            if sys.platform != "win32":
                with suppress(PermissionError):
                    os.chown(temporary, like.st_uid if os.geteuid() == 0 else -1, like.st_gid)
            temporary.chmod(stat.S_IMODE(like.st_mode))
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _overwrite(path: Path, content: bytes, current: bytes) -> None:
    """Write in place, because a rename would part the file from its other hard links."""
    with path.open("r+b", buffering=0) as file:
        # The file grows first, so that a full disk is met before any old byte is overwritten.
        growth = content[len(current) :]
        file.seek(len(current))
        if file.write(growth) != len(growth):
            file.truncate(len(current))
            raise TargetError(f"Cannot write {path}: the disk is full. Free some space, then try again.")
        file.seek(0)
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())
