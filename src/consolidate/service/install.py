"""Registering the hook and the MCP server with coding tools, and taking them out again."""

import json
import os
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from consolidate import tools
from consolidate.core import views
from consolidate.core.context import Context
from consolidate.errors import TargetError, UsageError
from consolidate.hook_files import files
from consolidate.records.files import FileChange
from consolidate.system import tool_settings
from consolidate.system.files import read_file, replace_private, write_file
from consolidate.system.tool_settings import HOOK_PROGRAM, SettingsEdits
from consolidate.text.paths import located
from consolidate.tools.tool import Tool

_MADE = Path(files.FOLDER, "made.jsonl")
"""The files and folders that `install` created, which `uninstall` removes if nothing else is in them."""


@dataclass(frozen=True)
class Setup:
    """Where one tool keeps the settings that concern us."""

    tool: Tool
    folder: Path
    hooks: Path
    servers: Path


@dataclass
class SetupResult:
    tool: str
    changes: list[FileChange] = field(default_factory=list)
    note: str = ""
    error: str | None = None


def setups(home: Path, env: Mapping[str, str]) -> dict[str, Setup]:
    at = partial(located, env=env, home=home)
    return {
        name: Setup(tool, at(tool.folder), at(tool.hooks_file), at(tool.servers_file))
        for name, tool in tools.with_hooks().items()
        if tool.folder
    }


def choose(tool: str | None, home: Path, env: Mapping[str, str]) -> list[Setup]:
    """Return the named tool, or else those that the person has used."""
    known = setups(home, env)
    if tool is None:
        return [setup for setup in known.values() if os.path.isdir(setup.folder)]  # noqa: PTH112
    if tool not in known:
        raise UsageError(f"{tool} is not a tool that has hooks. Give one of {', '.join(known)}.")
    return [known[tool]]


def install(context: Context, chosen: list[Setup]) -> list[SetupResult]:
    """Add our entries to each tool's settings, or bring them up to date. A tool that fails does so alone."""
    with context.store.transaction():
        views.render(context.store, views.overview)
    return [_apply(each, context.store.folder, wanted=True, dry_run=context.dry_run) for each in chosen]


def uninstall(chosen: list[Setup], store: Path, *, dry_run: bool) -> list[SetupResult]:
    """This opens no database, so that a damaged one cannot keep the hooks in place."""
    return [_apply(setup, store, wanted=False, dry_run=dry_run) for setup in chosen]


def plan(setup: Setup, store: Path | None) -> list[FileChange]:
    """Return the changes that point a tool at a store, or with None at none. Raises before any is made."""
    edits, tool = SettingsEdits(), setup.tool
    handler = server = None
    if store is not None:
        # In full, since a tool that an editor starts has neither PATH nor profile.
        words = [str(_program(HOOK_PROGRAM)), tool.name, "--store", str(store)]
        handler = tool.handler(words, windows=sys.platform == "win32")
        server = {"command": str(_program("consolidate")), "args": ["mcp", "--store", str(store)]}
        server |= tool.server_fields
    tool_settings.set_hooks(edits, setup.hooks, tool, handler)
    tool_settings.set_server(edits, setup.servers, server)
    return edits.changes()


def _apply(setup: Setup, store: Path, *, wanted: bool, dry_run: bool) -> SetupResult:
    outcome, made = SetupResult(setup.tool.name), _made(store)
    try:
        for planned in plan(setup, store if wanted else None):
            change = _or_removal(planned, made)
            if not dry_run:
                new = {path for path in (change.path, *change.path.parents) if not os.path.lexists(path)}
                write_file(change)
                if new or change.remove:
                    made = {path for path in made | new if os.path.lexists(path)}
                    lines = "".join(json.dumps(str(path)) + "\n" for path in sorted(made))
                    replace_private(store / _MADE, lines.encode())
            outcome.changes.append(change)
    except TargetError as error:
        outcome.error = str(error)
    if wanted and any(change.path == setup.hooks for change in outcome.changes):
        outcome.note = setup.tool.install_note
    return outcome


def _made(store: Path) -> set[Path]:
    # Without the list, an empty file stays behind, which is no reason to fail.
    with suppress(TargetError, ValueError, TypeError):
        return {Path(json.loads(line)) for line in (read_file(store / _MADE) or b"").splitlines()}
    return set()


def _or_removal(change: FileChange, made: set[Path]) -> FileChange:
    if change.path not in made or change.path.is_symlink() or change.after.strip(b"{} \r\n"):
        return change
    folders = tuple(folder for folder in change.path.parents if folder in made)
    return FileChange(path=change.path, before=change.before, after=b"", remove=True, spare_folders=folders)


def _program(name: str) -> Path:
    folders = [sysconfig.get_path("scripts"), str(Path(sys.argv[0]).parent), os.environ.get("PATH", "")]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return Path(found).absolute()
    raise TargetError(f"Cannot find the program {name}. Install the package consolidate-agents again.")
