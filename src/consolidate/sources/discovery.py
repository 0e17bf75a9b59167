"""Where coding tools keep their transcripts. Nothing here opens one."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from consolidate import tools
from consolidate.errors import SourceError
from consolidate.text.paths import in_home, located

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".jsonl.zst", ".md")
_ODD_NAMES = [pattern for tool in tools.every() for pattern in tool.odd_transcripts]
_PRUNED = frozenset({".git", "node_modules", "__pycache__", ".tox", ".mypy_cache", "site-packages"})
# A parent agent wrote every prompt in these folders.
_SUBAGENTS = "subagents"


@dataclass(frozen=True)
class Location:
    tool: str
    folder: Path
    """Where the search was made. It may not exist."""
    files: tuple[Path, ...]


def discover(env: Mapping[str, str], home: Path, roots: Sequence[Path]) -> list[Location]:
    """Look in each tool's own folder, and in the project folders `roots` for tools that write there."""
    locations, named = [], []
    for tool in tools.every():
        folder = Path()
        if tool.transcript_folder:
            folder = located(tool.transcript_folder, env, home)
            locations.append(_look(tool.name, folder, *tool.transcripts))
        if value := env.get(tool.transcript_variable):
            named.append((tool.name, folder / in_home(value, home)))
    for name, file in named:
        if not any(file in location.files for location in locations):
            locations.append(Location(name, file.parent, (file,) if os.path.isfile(file) else ()))  # noqa: PTH113
    for root in dict.fromkeys(roots):
        for tool in tools.every():
            if tool.project_folder is not None:
                locations.append(_look(tool.name, root / tool.project_folder, *tool.transcripts))
    return locations


def expand(source: Path) -> list[Path]:
    """List the files under a folder that may be transcripts. A file is taken whatever its name."""
    try:
        is_folder = stat.S_ISDIR(source.stat().st_mode)
    except FileNotFoundError:
        raise SourceError(
            f"{source} does not exist. Give a transcript, or a folder that holds some."
        ) from None
    except OSError:
        # Reading it names the cause, and does not stop the other sources.
        is_folder = False
    return _without_twins(sorted(_walk(source))) if is_folder else [source]


def subagent_files(transcripts: Iterable[Path]) -> Iterator[Path]:
    """List the files that subagents of these sessions wrote apart. They hold actions, and no turns."""
    stems = defaultdict(set)
    for path in transcripts:
        stems[path.parent].add(path.stem)
    for folder, names in stems.items():
        # Gemini ends a chat's name with the start of the session's id.
        started = {name[-8:] for name in names} if folder.name == "chats" else ()
        with suppress(OSError):
            for child in sorted(os.listdir(folder)):  # noqa: PTH208 (a tenth of the time)
                if child in names:
                    yield from sorted((folder / child / _SUBAGENTS).glob("**/agent-*.jsonl"))
                elif child[:8] in started:
                    yield from sorted((folder / child).glob("*.jsonl"))


def fingerprint(path: Path) -> str:
    """Return a text that changes whenever the file does. It is empty for a file that is out of reach."""
    parts = []
    for file in (path, Path(f"{path}-wal")):
        try:
            status = file.stat()
        except OSError:
            break
        # Merely reading a database can leave an empty log beside it.
        if file is path or status.st_size:
            parts.append(f"{status.st_size}:{status.st_mtime_ns}")
    return "+".join(parts)


def _look(tool: str, folder: Path, *patterns: str) -> Location:
    try:
        found = [
            file
            for pattern in patterns
            for file in sorted(folder.glob(pattern))
            if _is_candidate(file) and _SUBAGENTS not in file.relative_to(folder).parts[1:]
        ]
    except PermissionError:
        # Listing the folder itself gets it named as unreadable, instead of passing for empty.
        found = [folder]
    return Location(tool, folder, tuple(_without_twins(found)))


def _walk(source: Path) -> Iterator[Path]:
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(source, onerror=unreadable.append):
        if "pyvenv.cfg" in names:
            folders.clear()
            continue
        pruned = {*_PRUNED, _SUBAGENTS}
        if {"session", "message", "part"} <= set(folders):  # opencode reads these through the session's file
            pruned |= set(folders) - {"session"}
        folders[:] = [name for name in folders if name not in pruned]
        yield from filter(_is_candidate, (Path(folder, name) for name in names))
    yield from (Path(error.filename) for error in unreadable)


def _is_candidate(file: Path) -> bool:
    name = file.name.lower()
    is_odd = (fnmatchcase(f"{file.parent.name}/{name}", pattern) for pattern in _ODD_NAMES)
    return (name.endswith(_SUFFIXES) or any(is_odd)) and file.is_file()


def _without_twins(files: list[Path]) -> list[Path]:
    """While Codex compresses a file both forms exist, and only the plain one is sure to be whole."""
    present = set(files)
    return [file for file in files if file.suffix != ".zst" or file.with_suffix("") not in present]
