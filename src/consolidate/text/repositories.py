"""Which project a folder belongs to, from git's own files. Nothing here runs git or creates a folder.

Paths are strings, because the hook asks on every prompt and cannot afford to import pathlib.
It gets by without `re` too, wherever it knows the project.
"""

import os

STAMP = "git:"

# Compiled on first use: most prompts need none of them.
_AGENT_WORKTREE = r"(?s)[\\/](?:\.claude[\\/]worktrees|\.worktrees)[\\/].+"
_WINDOWS_PATH = r"[A-Za-z]:[\\/]|\\\\"
_ORIGIN = r'(?im)^\s*\[remote\s+"origin"\][^\[]*?^\s*url\s*=\s*"?([^"\n]+)'
_URL = r"[A-Za-z][\w+.-]*://(?:.*@)?([^/:@]+)(?::\d*)?/+([^?#]+)"
_SCP = r"(?:[^/]*@)?([^/:@\\]{2,}):(?!//)/?([^@]+)\Z"


def locate(folder: str) -> tuple[str, str | None]:
    """Return the main folder of the project that holds a folder, and the git folder that its worktrees share."""
    path = resolve(folder)
    top = top_of(path)
    if top is None:
        return _outside_agent_worktree(path), None
    own = _git_folder(top)
    if not os.path.isdir(own):
        main = _outside_agent_worktree(top)
        return locate(main) if main != top else (top, None)
    common = resolve(os.path.join(own, _read(own, "commondir").strip()))
    if common == resolve(own):
        return top, common
    return os.path.dirname(common) if os.path.basename(common).startswith(".") else common, common


def origin_alias(main: str, git_folder: str | None) -> str | None:
    """Return the identity that a project shares with other clones of its remote."""
    import re

    origin = re.search(_ORIGIN, _read(git_folder, "config")) if git_folder else None
    return remote_alias(origin[1].strip(), main) if origin else None


def remote_alias(url: str, base: str | os.PathLike[str] | None = None) -> str | None:
    """Name a remote the same way over SSH and HTTPS, without credentials. A local one is its folder."""
    import re

    if match := re.match(_URL, url) or re.match(_SCP, url):
        return f"{match[1].lower()}/{match[2].rstrip('/').removesuffix('.git')}"
    url = url.removeprefix("file://")
    if base is None or "://" in url or "@" in url:
        return None
    folder = resolve(os.path.join(base, url))
    return os.path.dirname(folder) if os.path.basename(folder) == ".git" else folder


def is_remote(alias: str) -> bool:
    """Tell a remote on a server from a project's other aliases: folders, bare names and retired aliases."""
    import re

    return re.fullmatch(r"[^/\\:]+/.*[^/]", alias) is not None


def stamp(git_folder: str | None) -> str | None:
    """Return what a repository keeps when its folder is renamed, and no copy or clone of it has.

    Git never writes these entries again. The time is needed because inode numbers are reused.
    """
    for name in ("description", "objects/info") if git_folder else ():
        try:
            status = os.stat(f"{git_folder}/{name}")
        except (OSError, ValueError):
            continue
        return f"{STAMP}{status.st_ino}:{status.st_ctime_ns}"
    return None


def foreign(folder: str) -> tuple[str, str | None]:
    """Return the name of a folder that belongs to another system, and an alias if that system is Windows."""
    import re

    name = _outside_agent_worktree(folder)
    # Editors and shells disagree on the drive letter's case and on the slashes.
    return name, name.replace("\\", "/").rstrip("/").casefold() if re.match(_WINDOWS_PATH, name) else None


def top_of(path: str) -> str | None:
    """Return the top of the worktree that holds a resolved path."""
    around_home = set(lineage(resolve(os.path.expanduser("~"))))
    for folder in lineage(path):
        # A repository of dotfiles at the home folder does not own the folders below it.
        if folder != path and folder in around_home:
            return None
        if os.path.exists(os.path.join(folder, ".git")):
            return folder
    return None


def branch(folder: str) -> str | None:
    """Return the branch that is checked out in the worktree that holds a folder."""
    head = _read(_git_folder(top), "HEAD") if (top := top_of(resolve(folder))) else ""
    # A repository that keeps its references in a table has this placeholder.
    name = head.partition("ref: refs/heads/")[2].strip()
    return name if name not in ("", ".invalid") else None


def lineage(path: str) -> list[str]:
    """Return a path and all the folders above it, nearest first."""
    folders = [path]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def resolve(path: str) -> str:
    try:
        return os.path.realpath(path)
    except ValueError:  # The file system cannot hold this name, so it is not a link.
        return path


def _outside_agent_worktree(path: str) -> str:
    if "worktrees" not in path:
        return path
    import re

    return re.sub(_AGENT_WORKTREE, "", path) or path


def _git_folder(top: str) -> str:
    pointer = _read(top, ".git")
    named = pointer.startswith("gitdir:")
    return os.path.join(top, pointer.removeprefix("gitdir:").strip() if named else ".git")


def _read(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return os.fsdecode(file.read())
    except (OSError, ValueError):
        return ""
