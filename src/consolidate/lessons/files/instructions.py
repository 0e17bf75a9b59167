"""Choosing the instruction file that the person's tools really load."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from consolidate import tools
from consolidate.errors import TargetError, UsageError
from consolidate.lessons.files.block import HEADING, has_block
from consolidate.records.files import FileChange
from consolidate.records.lessons import USER_SITE, TargetName
from consolidate.system import git, jsonc
from consolidate.system.files import peek, read_file, resolve
from consolidate.text.encoding import decode
from consolidate.text.encoding_notes import encoding_name
from consolidate.text.paths import located
from consolidate.tools.loading import FENCED, Loading

_HEADING = re.compile(r"^#{1,2} +(.+)", re.MULTILINE)
_SHARED = [each for tool in tools.every() for each in tool.shared_files.items()]
_PERSONAL = [each for tool in tools.every() for each in tool.personal_files.items()]
# The order decides between files that serve the person's tools equally well. Main files come before those in a
# folder of rules, and our own personal files before a target that also has one of the person's.
SHARED_FILES: dict[str, tuple[str, ...]] = {"agents": ("AGENTS.md", "AGENTS.override.md")}
SHARED_FILES |= sorted(_SHARED, key=lambda each: "/rules/" in each[1][0])
PERSONAL_FILES = dict(sorted(_PERSONAL, key=lambda each: len(each[1])))


@dataclass(frozen=True)
class Target:
    path: Path
    """With symbolic links resolved."""
    loaded_by: tuple[str, ...]
    """Those of the person's tools that load the file; if they have none, all that would."""
    warnings: tuple[str, ...]
    """Each tool of theirs that will miss the file or a part of it, with the remedy."""


@dataclass(frozen=True)
class Site:
    """A place that holds instruction files: a worktree, or the tools' own folders for user-level lessons."""

    name: str
    """A worktree's path, or USER_SITE."""
    home: Path
    env: Mapping[str, str]

    @property
    def worktree(self) -> Path | None:
        return None if self.name == USER_SITE else resolve(Path(self.name))

    def exists(self) -> bool:
        return self.worktree is None or self.worktree.is_dir()

    def files(self, used: Collection[Path] = ()) -> list[Path]:
        """Return every file here that may hold lessons. `used` are those that have held some."""
        if self.worktree:
            return possible_files(self.worktree)
        # A scheduled run may lack the variables that locate a tool's folder.
        own = (reader.user_path() for reader in self._readers(self.home))
        return list(dict.fromkeys([*filter(None, own), *used]))

    def choose(self, *, personal: bool) -> list[Path]:
        """Return the files for a new lesson. They may not exist yet."""
        if (worktree := self.worktree) is None:
            return self._choose_user_files()
        if not worktree.is_dir():
            raise TargetError(
                f"The project's folder {worktree} does not exist. Give its new place with --project."
            )
        present = [file for name in _names(personal) if (file := _follow(worktree / name)).is_file()]
        path = next((path for path in present if has_block(path)), None)
        if path is None:
            if personal:
                candidates = [resolve(worktree / names[0]) for names in PERSONAL_FILES.values()]
            else:
                # An override file that git ignores is one person's own.
                candidates = [p for p in present if p.name != "AGENTS.override.md" or not git.is_ignored(p)]
                candidates.append(_follow(worktree / "AGENTS.md"))
            path = max(candidates, key=lambda path: _merit(path, self._readers(path)))
        return [_confined(path, worktree)]

    def describe(self, paths: Sequence[Path]) -> list[Target]:
        """Say who loads the files that hold one lesson. Sizes are those on disk, so ask after writing."""
        targets = []
        for path in paths:
            readers = self._readers(path)
            theirs = _in_use(readers)
            content = read_file(path) or b""
            loading = [reader for reader in theirs or readers if reader.loads([path])]
            missed = [reader for reader in theirs if not reader.loads(paths)] if path == paths[0] else []
            warnings = [_not_loaded_warning(reader, self.worktree) for reader in missed]
            warnings += filter(None, (_size_warning(reader, content) for reader in loading))
            if (encoding := decode(content).encoding) != "utf-8":
                warnings.append(
                    f"{path.name} is not in UTF-8, which is what coding tools expect. "
                    f"It was read as {encoding_name(encoding)}. Save it as UTF-8."
                )
            targets.append(Target(path, tuple(each.tool.label(each) for each in loading), tuple(warnings)))
        return targets

    def _choose_user_files(self) -> list[Path]:
        """Return a user-level file for each of the person's tools, unless it loads another tool's."""
        chosen: list[Path] = []
        for reader in self._readers(self.home):
            if reader.folder.is_dir() and (path := reader.user_path()) and not reader.loads(chosen):
                chosen.append(path)
        if not chosen:
            raise TargetError(
                f"No coding tool with a user-level file has a folder in {self.home}. "
                "Start your tool once, or use --personal for this project alone."
            )
        return chosen

    def _readers(self, path: Path) -> list[Loading]:
        # A user-level file is one that is loaded even where there is no project at all.
        top = self.worktree or Path(os.devnull).absolute()
        folders = ((tool, located(tool.folder, self.env, self.home)) for tool in tools.every() if tool.folder)
        return [Loading(tool, top, path, self.home, folder, peek, _json) for tool, folder in folders]


def named_path(worktree: Path, name: TargetName, *, personal: bool) -> Path:
    """Return the file that the person asked for by name."""
    if personal and name not in PERSONAL_FILES:
        raise UsageError(
            f"The target {name} has no personal file. Those that do: {', '.join(PERSONAL_FILES)}."
        )
    names = (PERSONAL_FILES if personal else SHARED_FILES)[name]
    files = [_follow(worktree / each) for each in names]
    # If the target is one file name in several folders, prefer the copy that has content.
    if len({Path(each).name for each in names}) == 1:
        files.sort(key=lambda file: not peek(file))
    return _confined(files[0], resolve(worktree))


def possible_files(worktree: Path, *, personal: bool | None = None) -> list[Path]:
    """Return the files of a worktree that may hold lessons: shared ones, personal ones, or both."""
    worktree = resolve(worktree)
    names = [*_names(False), *_names(True)] if personal is None else _names(personal)
    return [
        path for path in dict.fromkeys(_follow(worktree / name) for name in names) if _inside(path, worktree)
    ]


def is_linked_to(path: Path) -> bool:
    """Say whether another instruction file is a link to this one."""
    root = git.repository_of(path) or path.parent
    return any(root / name != path and _follow(root / name) == path for name in _names(False))


def keep_untracked(paths: Iterable[Path]) -> list[FileChange]:
    """Return the changes that hide files from git, in their own clone alone."""
    patterns = defaultdict(list)
    for path in dict.fromkeys(paths):
        if (root := git.repository_of(path)) and not git.is_ignored(path):
            patterns[git.git_path(root, "info/exclude")].append(os.fsencode(git.ignore_pattern(path, root)))
    changes = []
    for exclude, wanted in patterns.items():
        before = read_file(exclude)
        old = before or b""
        if new := b"".join(each + b"\n" for each in dict.fromkeys(wanted) if each not in old.splitlines()):
            gap = b"\n" if old and not old.endswith(b"\n") else b""
            changes.append(FileChange(path=exclude, before=before, after=old + gap + new))
    return changes


def _names(personal: bool) -> list[str]:
    return [name for names in (PERSONAL_FILES if personal else SHARED_FILES).values() for name in names]


def _inside(path: Path, worktree: Path) -> bool:
    return path.is_relative_to(worktree) and ".git" not in map(str.lower, path.relative_to(worktree).parts)


def _confined(path: Path, worktree: Path) -> Path:
    if not _inside(path, worktree):
        raise TargetError(
            f"The instruction file leads to {path}, which is not among the files of {worktree}. "
            "Replace the link with a file, or name another target with --to."
        )
    return path


def _not_loaded_warning(reader: Loading, worktree: Path | None) -> str:
    tool, shown = reader.tool, reader.shown
    if worktree is None:
        remedy = (
            "`consolidate restore ID` writes one." if tool.user_files else "Teach it in each project instead."
        )
        return f"{tool.title} loads no user-level file with this lesson. {remedy}"
    if shown in _names(True):
        # Importing it from a shared file would break that file for everybody else.
        if target := next(iter(tool.personal_files), None):
            return f"{tool.title} will not load {shown}. `--to {target}` writes its personal file."
        remedy = " `--user` reaches it, in every project." if tool.user_files else ""
        return f"{tool.title} will not load {shown}, and has no personal file for one project.{remedy}"
    return f"{tool.title} will not load {shown}. {tool.remedy(reader)}"


def _follow(path: Path) -> Path:
    """Resolve a link, also one that git on Windows checked out as a file holding its target's name."""
    path = resolve(path)
    name = peek(path)
    if name.endswith(".md") and len(name) < 100 and name.isprintable() and (path.parent / name).is_file():
        return resolve(path.parent / name)
    return path


def _in_use(readers: list[Loading]) -> list[Loading]:
    """Return the tools that this person has used or, on a fresh machine, those that the project shows."""
    shown = (each for each in readers if any((each.worktree / sign).exists() for sign in each.tool.signs))
    return [each for each in readers if each.folder.is_dir()] or list(shown)


def _merit(path: Path, readers: list[Loading]) -> tuple[bool, bool, int]:
    """Rank a file: loaded at all, then existing (a new file could stop a tool loading it), then by most tools."""
    count = sum(reader.loads([path]) for reader in _in_use(readers))
    return count > 0, path.is_file() if count else path.name == "AGENTS.md", count


def _size_warning(reader: Loading, content: bytes) -> str | None:
    tool, said = reader.tool, reader.tool.over_limit(reader, len(content))
    lines = len(decode(content).text.splitlines()) if tool.advised_lines and not said else 0
    if (most := tool.advised_lines) and lines >= most:
        said = [f"{reader.shown} has {lines:,} lines, and {tool.title} advises fewer than {most}."]
    return " ".join([said[0], _advice(content), *said[1:]]) if said else None


def _advice(content: bytes) -> str:
    """Say how to shrink a file, by naming its largest section."""
    parts = _HEADING.split(FENCED.sub(lambda code: code[0].replace("#", " "), decode(content).text))
    sections = [(len(body), title.strip()) for title, body in zip(parts[1::2], parts[2::2], strict=True)]
    size, title = max([(len(parts[0]), ""), *sections])
    if not title or f"## {title}" == HEADING:
        return "Merge or retire rules (`consolidate lessons` lists them), or move text to a file of its own."
    return f'Move the section "{title[:60]}" ({size:,} characters) to a file of its own, or merge or retire rules.'


def _json(path: Path) -> object:
    """Read settings, in which these tools allow comments. Broken ones count as none."""
    try:
        return jsonc.loads(peek(path))
    except (ValueError, RecursionError):
        return None
