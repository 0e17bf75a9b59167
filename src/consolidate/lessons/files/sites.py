"""Choosing the instruction files that the person's tools really load."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from consolidate import tools
from consolidate.errors import TargetError
from consolidate.lessons.files import instructions, scopes, warnings
from consolidate.lessons.files.block import has_block
from consolidate.lessons.files.generators import source_of
from consolidate.records.lessons import USER_SITE
from consolidate.system import jsonc
from consolidate.system.files import peek, read_file, resolve
from consolidate.text.encoding import decode
from consolidate.text.paths import located
from consolidate.tools.loading import Loading

_NOWHERE = Path(os.devnull).absolute()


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
    sessions_from: Collection[str] = ()
    """The names of the tools that the project's sessions came from."""

    @property
    def worktree(self) -> Path | None:
        return None if self.name == USER_SITE else resolve(Path(self.name))

    def exists(self) -> bool:
        return self.worktree is None or self.worktree.is_dir()

    def files(self, used: Collection[Path] = ()) -> list[Path]:
        """Return every file here that may hold lessons. `used` are those that have held some."""
        if worktree := self.worktree:
            return instructions.possible_files(worktree, used)
        # A scheduled run may lack the variables that locate a tool's folder.
        own = (reader.user_path() for reader in self.readers())
        return list(dict.fromkeys([*filter(None, own), *used]))

    def choose(self, *, personal: bool, paths: Sequence[str] = ()) -> list[Path]:
        """Return the files for a new lesson, which `paths` may scope. They may not exist yet."""
        if (worktree := self.worktree) is None:
            return self._choose_user_files()
        if not worktree.is_dir():
            raise TargetError(
                f"The project's folder {worktree} does not exist. Give its new place with --project."
            )
        waiting = [reader.tool.name for reader in self.in_use()]
        chosen: list[Path] = []
        if paths:
            chosen, waiting = self.scoped_files(waiting, paths, personal=personal)
        if waiting or not chosen:
            chosen += self._main_files(worktree, waiting, personal=personal)
        sources = filter(None, (source_of(path, worktree) for path in chosen))
        return [instructions.confined(path, worktree) for path in dict.fromkeys([*chosen, *sources])]

    def scoped_files(
        self, names: Collection[str], globs: Sequence[str], *, personal: bool = False, stem: str = ""
    ) -> tuple[list[Path], list[str]]:
        """Return files that these tools load only for the globs, and the tools that have no such way."""
        worktree, stem = Path(self.name), stem or scopes.file_stem(globs, personal=personal)
        folders = [worktree / scopes.folder_of(glob) for glob in globs]
        can_nest = not personal and all(folder != worktree and folder.is_dir() for folder in folders)
        chosen: list[Path] = []
        left = []
        for reader in (each for each in self.readers() if each.tool.name in names):
            tool = reader.tool
            if any(self._reaches(reader, path) for path in chosen):
                continue
            if tool.scoped_file:
                chosen.append(resolve(worktree / tool.scoped_file.format(stem)))
            elif tool.nested_files and can_nest:
                chosen += [resolve(folder / tool.nested_files[0]) for folder in folders]
            else:
                left.append(tool.name)
        return list(dict.fromkeys(chosen)), left

    def describe(self, paths: Sequence[Path], before: Mapping[Path, bytes] | None = None) -> list[Target]:
        """Say who loads the files that hold one lesson. Sizes are those on disk, so ask after writing.

        With what the files held `before` a write, a size is mentioned only if that is news.
        """
        theirs = {reader.tool.name for reader in self.in_use()}
        loading = {
            path: [each for each in self.in_use(path) or self.readers(path) if self._reaches(each, path)]
            for path in paths
        }
        missed = theirs - {reader.tool.name for readers in loading.values() for reader in readers}
        targets = []
        for path, readers in loading.items():
            content = read_file(path) or b""
            said = [
                warnings.not_loaded(each, self.worktree)
                for each in self.readers(path)
                if each.tool.name in missed
            ]
            missed = set()
            earlier = b"" if before is None else before.get(path, content)
            had_block = "consolidate:" in decode(earlier).text
            news = [each for each in readers if not (had_block and warnings.too_long(each, earlier))]
            said += filter(None, (warnings.too_long(each, content) for each in news))
            said += warnings.about_file(path, content, self.worktree)
            targets.append(Target(path, tuple(each.tool.label(each) for each in readers), tuple(said)))
        return targets

    def byte_limit(self, path: Path) -> int | None:
        """Return how much of a file all of the person's tools read, or all tools if none is known."""
        readers = self.in_use(path) or self.readers(path)
        limits = [each.tool.byte_limit(each) for each in readers if each.loads([path])]
        return min(filter(None, limits), default=None)

    def readers(self, path: Path = _NOWHERE) -> list[Loading]:
        """Return every tool that reads instructions, as it will be once `path` has been written."""
        # A user-level file is one that is loaded even where there is no project at all.
        top = self.worktree or _NOWHERE
        folders = ((tool, located(tool.folder, self.env, self.home)) for tool in tools.every() if tool.folder)
        return [Loading(tool, top, path, self.home, folder, peek, _json) for tool, folder in folders]

    def in_use(self, path: Path = _NOWHERE) -> list[Loading]:
        """Return the tools of this project's sessions, else those of this person, else those that the project shows."""
        readers = self.readers(path)
        return (
            [each for each in readers if each.tool.name in self.sessions_from]
            or [each for each in readers if each.folder.is_dir()]
            or [each for each in readers if any((each.worktree / sign).exists() for sign in each.tool.signs)]
        )

    def _main_files(self, worktree: Path, waiting: Sequence[str], *, personal: bool) -> list[Path]:
        """Return one file, or as many as it takes to reach every tool that the project's sessions came from."""
        candidates = instructions.main_files(worktree, personal=personal)
        readers = {
            path: {
                each.tool.name
                for each in self.readers(path)
                if each.tool.name in waiting and each.loads([path])
            }
            for path in candidates
        }
        left, chosen = set(waiting), list[Path]()

        own = {worktree / names[0] for name in waiting for names in tools.named(name).personal_files.values()}

        def merit(path: Path) -> tuple[bool, bool, bool, int, bool]:
            # An existing file comes before a new one, which could stop a tool loading it.
            count, exists = len(readers[path] & left), path.is_file()
            return (
                count > 0,
                exists and has_block(path),
                exists if count else path.name == "AGENTS.md",
                count,
                path in own,
            )

        while not chosen or any(readers[path] & left for path in candidates):
            chosen.append(max(candidates, key=merit))
            left = left.intersection(self.sessions_from) - readers[chosen[-1]]
        return chosen

    def _reaches(self, reader: Loading, path: Path) -> bool:
        """Say whether a tool loads a file, always or once it works on certain paths."""
        here = replace(reader, path=path)
        is_nested = self.worktree not in (None, path.parent) and path.name in reader.tool.nested_files
        return is_nested or here.loads([path]) or any(map(here.is_path, reader.tool.scoped_files(here)))

    def _choose_user_files(self) -> list[Path]:
        """Return a user-level file for each of the person's tools, unless it loads another tool's."""
        chosen: list[Path] = []
        for reader in self.readers():
            if reader.folder.is_dir() and (path := reader.user_path()) and not reader.loads(chosen):
                chosen.append(path)
        if not chosen:
            raise TargetError(
                f"No coding tool with a user-level file has a folder in {self.home}. "
                "Start your tool once, or use --personal for this project alone."
            )
        return chosen


def _json(path: Path) -> object:
    """Read settings, in which these tools allow comments. Broken ones count as none."""
    try:
        return jsonc.loads(peek(path))
    except (ValueError, RecursionError):
        return None
