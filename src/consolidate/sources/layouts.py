"""What the path of a removed worktree suggests about its repository. Nothing here looks at the disk."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from consolidate.text.patterns import lazy

_POOL_WORD = r"(?:work[-_]?trees?|workspaces|trees|wts?)"
_SEPARATOR = lazy(r"(?<=[^-_.@+ ])[-_.@+ ]+(?=.)")
_GENERATED_ID = lazy(r"[0-9a-f][0-9a-f-]{3,}")
_LONG_LIVED = frozenset(
    {
        "main",
        "master",
        "trunk",
        "default",
        "dev",
        "develop",
        "development",
        "staging",
        "production",
        "gh-pages",
    }
)
_BOTS = ("dependabot/", "renovate/", "release", "changeset-release/")
DETACHED = "HEAD"
"""What Claude Code records for a detached head, and also outside any repository."""


@dataclass(frozen=True)
class Pool:
    """The worktrees that a front end keeps for one repository: `.../worktrees/REPO/x` or `.../worktrees/ID/REPO`."""

    folder: str
    repository: str
    """The name of the repository's own folder."""
    explicit: bool
    """Whether the path says that these are worktrees. People keep unrelated clones in `workspaces` too."""


@dataclass(frozen=True)
class Sibling:
    """A folder whose name begins with another's beside it: `repo-fix`, or `repo.worktrees` with one inside."""

    owner: str
    folder: str
    suffix: str

    @property
    def is_pool(self) -> bool:
        return re.fullmatch(_POOL_WORD, self.suffix, re.IGNORECASE) is not None


def parts(path: str) -> list[str]:
    return re.split(r"[\\/]", path)


def folders_above(path: str) -> list[str]:
    """Return the folders above a path of any system, nearest first."""
    return [path[: slash.start()] for slash in reversed(list(re.finditer(r"[\\/]", path))) if slash.start()]


def pool_of(path: str, known: Collection[str] = ()) -> Pool | None:
    """`known` holds the names of repositories' folders, which settle a path that can be read in two ways."""
    names = parts(path)
    for n, name in enumerate(names[:-1]):
        if not re.fullmatch(rf"(?:.*[-_.])?{_POOL_WORD}", name, re.IGNORECASE):
            continue
        container, below = path[: len("/".join(names[: n + 1]))], names[n + 1 :]
        stem = re.sub(rf"[-_.]*{_POOL_WORD}$", "", name, flags=re.IGNORECASE)
        # `my-worktrees` may hold any repository's, but `repo.worktrees` is a convention.
        dotted = name[len(stem) :].startswith((".", "__"))
        if stem and not stem.startswith(".") and (dotted or stem in known or len(below) == 1):
            return Pool(container[: len(container) - len(name) + len(stem)], stem, dotted or stem in known)
        if len(below) > 1:
            first, second = below[:2]
            has_id = first not in known and (second in known or _GENERATED_ID.fullmatch(first))
            repository = second if has_id else first
            in_hidden_folder = any(each.startswith(".") for each in names[max(n - 1, 0) : n + 1])
            explicit = "workspace" not in name.lower() or in_hidden_folder
            return Pool(f"{container}{path[len(container)]}{repository}", repository, explicit)
    return None


def siblings(path: str) -> Iterator[Sibling]:
    """Yield each way to read the folder, or one above it, as named after a repository beside it."""
    for folder in (path, *folders_above(path)):
        name = parts(folder)[-1]
        for cut in reversed(list(_SEPARATOR.finditer(name))):
            yield Sibling(folder[: len(folder) - len(name) + cut.start()], folder, name[cut.end() :])


def is_long_lived(branch: str) -> bool:
    """Such a branch is checked out in a repository's own folder, and seldom in a worktree."""
    return branch in _LONG_LIVED


def is_topic(branch: str) -> bool:
    """Whether somebody named a branch for one piece of work, so that the name says anything."""
    return branch != DETACHED and not is_long_lived(branch) and not branch.startswith(_BOTS)


def is_distinctive(branch: str) -> bool:
    """Whether two unrelated repositories are unlikely to share the name, as they may `feature/login`."""
    return is_topic(branch) and len(words(branch)) >= 3


def is_unique(branch: str) -> bool:
    """Whether the name is proof by itself, as `add-dark-mode` is not: it is longer, or has a prefix or a number."""
    return is_distinctive(branch) and (len(words(branch)) > 3 or not branch.replace("-", "").isalpha())


def is_named_after(name: str, branch: str) -> bool:
    """Whether a folder's name, or its suffix, is that of a branch with or without its prefix."""
    return is_topic(branch) and words(name) in (words(branch), words(branch.rpartition("/")[2]))


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())
