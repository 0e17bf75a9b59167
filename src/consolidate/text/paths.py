"""Paths and patterns as people write them in settings and variables."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatch
from pathlib import Path

from consolidate.text.repositories import remote_alias


def names_project(patterns: Iterable[str], names: Iterable[str], home: Path) -> bool:
    """Whether a pattern matches one of a project's names, its remote, or a folder above it."""
    names = [name.replace("\\", "/") for name in names]
    for pattern in patterns:
        forms = {pattern, remote_alias(pattern) or pattern}
        if (path := in_home(pattern, home)).is_absolute():
            forms |= {str(path), str(path.resolve())}
        elif "/" not in pattern:
            forms.add(f"*/{pattern}")
        for form in (each.replace("\\", "/").rstrip("/") for each in forms):
            # Compared as plain text too, because a real folder's name can hold brackets.
            if any(
                f"{name}/".startswith(f"{form}/") or fnmatch(name, form) or fnmatch(name, f"{form}/*")
                for name in names
            ):
                return True
    return False


def in_home(written: str, home: Path) -> Path:
    """Expand a leading `~`, as no shell has done for a path from a settings file."""
    return home / written[2:] if written[:2] in ("~", "~/", "~\\") else Path(written)


def located(place: tuple[str, str, str], env: Mapping[str, str], home: Path) -> Path:
    """Return a coding tool's `Place`: below what its variable names, or else below its default."""
    variable, default, below = place
    return (in_home(env[variable], home) if env.get(variable) else home / default) / below


def store_folder(given: Path | None, env: Mapping[str, str]) -> Path:
    """Return `--store`, else CONSOLIDATE_HOME, else the platform's data folder."""
    if given is None and env.get("CONSOLIDATE_HOME"):
        given = Path(env["CONSOLIDATE_HOME"])
    if given is not None:
        return given.expanduser().resolve()
    from platformdirs import user_data_path

    return user_data_path("consolidate", appauthor=False)
