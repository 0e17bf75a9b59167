"""The instruction files that some tools load in a worktree."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from consolidate import tools
from consolidate.errors import TargetError
from consolidate.lessons.files.instructions import MARKDOWN, is_inside
from consolidate.lessons.files.sites import Site
from consolidate.lessons.files.statements import Statement, read_statements
from consolidate.records.lessons import USER_SITE
from consolidate.system import git
from consolidate.system.files import read_file, resolve
from consolidate.text.encoding import decode
from consolidate.text.encoding_notes import report_encoding
from consolidate.tools.loading import Loading

MAX_BYTES = 4 * 2**20
"""Of a file whose lines are compared. No tool reads more."""
NESTED_NAMES = sorted({name for tool in tools.every() for name in tool.nested_files})
_DEPTH_WITHOUT_GIT = 4
_NOT_OURS = {"node_modules", "vendor", "third_party", "testdata", "fixtures", "__fixtures__"}


@dataclass
class LoadedFile:
    path: Path
    always: list[str] = field(default_factory=list)
    """The names of the tools that load it in every session."""
    sometimes: list[str] = field(default_factory=list)
    """Those that load it once the work comes to its folder or its globs."""
    user_level: bool = False
    has_rules: bool = True
    """False for an import that is not prose, or that a repository makes of a file outside it. Those are not read."""

    @property
    def tools(self) -> list[str]:
        return [*self.always, *self.sometimes]

    def statements(self) -> tuple[Statement, ...]:
        if not self.has_rules:
            return ()
        found = read_statements(content := read_limited(self.path), self.path)
        report_encoding(self.path, decode(content).encoding)
        return found


def read_limited(path: Path) -> bytes:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise TargetError(
            f"{path} is over the limit of {MAX_BYTES // 2**20} MiB for comparing lines. Shorten or split it."
        )
    return read_file(path) or b""


def loaded_files(site: Site, readers: Sequence[Loading], *, nested: bool = True) -> list[LoadedFile]:
    """Return the existing files that any of the readers loads: user-level ones first, then from the top down."""
    worktree, found = site.worktree, dict[Path, LoadedFile]()
    outside = {each.tool.name: each for each in replace(site, name=USER_SITE).readers()}
    below = _nested_files(worktree) if worktree and nested else []
    for reader in readers:
        tool, at_start = reader.tool, reader.tool.files(reader)
        own = set(map(resolve, tool.files(outside[tool.name])))
        always = {resolve(path) for path in at_start if path.is_file()}
        # A session that starts in a subfolder loads that folder's file, whatever the tool does later on.
        names = {*tool.nested_files, *(path.name for path in at_start if path.parent == worktree)}
        later = [*tool.scoped_files(reader), *(path for path in below if path.name in names)]
        if tool.import_line(reader):
            later = reader.imported(later, hops=4)
        for path in always | {resolve(path) for path in later if path.is_file()}:
            file = found.setdefault(path, LoadedFile(path))
            (file.always if path in always else file.sometimes).append(tool.name)
            file.user_level |= path in own or path.is_relative_to(resolve(reader.folder) / "rules")
    for path, file in found.items():
        is_ours = worktree and (is_inside(path, worktree) or _is_above(path, worktree))
        file.has_rules = bool(file.user_level or is_ours) and path.name.lower().endswith(MARKDOWN)
    return sorted(
        found.values(),
        key=lambda each: (not each.user_level, not each.always, len(each.path.parts), each.path),
    )


def _nested_files(worktree: Path) -> list[Path]:
    """Return the files in subfolders that have the name of a tool's main file."""
    if git.repository_of(worktree):
        listed = [
            worktree / each
            for each in git.listed_files(worktree, *(f"*/{name}" for name in NESTED_NAMES), untracked=True)
        ]
    else:
        patterns = (
            f"{'[!.]*/' * depth}{name}" for depth in range(1, _DEPTH_WITHOUT_GIT) for name in NESTED_NAMES
        )
        listed = [path for pattern in patterns for path in worktree.glob(pattern)]
    return [
        path
        for path in listed
        if not any(part in _NOT_OURS or part.startswith(".") for part in path.relative_to(worktree).parts)
    ]


def _is_above(path: Path, worktree: Path) -> bool:
    """Tools also load the main files of the folders that hold the project."""
    return path.parent in worktree.parents and path.name.replace(".local", "") in NESTED_NAMES
