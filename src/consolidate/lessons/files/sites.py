"""The places that hold instruction files: a worktree, or the tools' own folders for user-level lessons."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from consolidate.errors import TargetError
from consolidate.lessons.files import instructions
from consolidate.lessons.files.instructions import Target
from consolidate.records.lessons import USER_SITE


@dataclass(frozen=True)
class Site:
    name: str
    """A worktree's path, or USER_SITE."""
    home: Path
    env: Mapping[str, str]

    def exists(self) -> bool:
        return self.name == USER_SITE or Path(self.name).is_dir()

    def files(self, used: Collection[Path] = ()) -> list[Path]:
        """Return every file here that may hold lessons. `used` are those that have held some."""
        if self.name != USER_SITE:
            return instructions.possible_files(Path(self.name))
        # A scheduled run may lack the variables that locate a tool's folder.
        return list(dict.fromkeys([*instructions.possible_user_files(self.home, self.env), *used]))

    def choose(self, *, personal: bool) -> list[Path]:
        """Return the files for a new lesson."""
        if self.name != USER_SITE:
            return [
                instructions.choose_path(Path(self.name), personal=personal, home=self.home, env=self.env)
            ]
        if files := instructions.choose_user_files(self.home, self.env):
            return files
        raise TargetError(
            f"No coding tool with a user-level file has a folder in {self.home}. "
            "Start your tool once, or use --personal for this project alone."
        )

    def describe(self, paths: Sequence[Path]) -> list[Target]:
        worktree = None if self.name == USER_SITE else Path(self.name)
        return instructions.describe_targets(paths, worktree, home=self.home, env=self.env)
