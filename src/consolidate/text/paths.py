"""Paths and patterns as people write them in settings and variables."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatch
from pathlib import Path

from consolidate.text.repositories import remote_alias

# The variable that moves a tool's folder, its default in the home folder, and what the tool adds to either.
_TOOL_FOLDERS = {
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude", ""),
    "codex": ("CODEX_HOME", ".codex", ""),
    "gemini": ("GEMINI_CLI_HOME", "", ".gemini"),
    "opencode": ("XDG_CONFIG_HOME", ".config", "opencode"),
    "copilot": ("COPILOT_HOME", ".copilot", ""),
}


def names_project(patterns: Iterable[str], names: Iterable[str], home: Path) -> bool:
    """Whether a pattern matches one of a project's names, its remote, or a folder above it."""
    names = [name.replace("\\", "/") for name in names]
    for pattern in patterns:
        spellings = {pattern, remote_alias(pattern) or pattern}
        if (path := in_home(pattern, home)).is_absolute():
            spellings |= {str(path), str(path.resolve())}
        elif "/" not in pattern:
            spellings.add(f"*/{pattern}")
        for spelling in (each.replace("\\", "/").rstrip("/") for each in spellings):
            # Compared as plain text too, because a real folder's name can hold brackets.
            if any(
                f"{name}/".startswith(f"{spelling}/")
                or fnmatch(name, spelling)
                or fnmatch(name, f"{spelling}/*")
                for name in names
            ):
                return True
    return False


def in_home(spelled: str, home: Path) -> Path:
    """Expand a leading `~`, as no shell has done for a path from a settings file."""
    return home / spelled[2:] if spelled[:2] in ("~", "~/", "~\\") else Path(spelled)


def located(env: Mapping[str, str], home: Path, variable: str, default: Path) -> Path:
    """Return the place that a coding tool's variable names, or else its default."""
    return in_home(env[variable], home) if env.get(variable) else default


def tool_folder(tool: str, env: Mapping[str, str], home: Path) -> Path:
    """Return the folder in which a coding tool keeps its settings."""
    variable, default, below = _TOOL_FOLDERS[tool]
    return located(env, home, variable, home / default) / below


def store_folder(given: Path | None, env: Mapping[str, str]) -> Path:
    """Return `--store`, else CONSOLIDATE_HOME, else the platform's data folder."""
    if given is None and env.get("CONSOLIDATE_HOME"):
        given = Path(env["CONSOLIDATE_HOME"])
    if given is not None:
        return given.expanduser().resolve()
    from platformdirs import user_data_path

    return user_data_path("consolidate", appauthor=False)
