"""The part of `forget` that reaches the files beside the database.

Only folders that the product makes are entered, because a store may share its folder with anything.
"""

import io
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from consolidate.core.context import Context
from consolidate.core.folders import Folders
from consolidate.errors import StoreError
from consolidate.hook_files import files
from consolidate.rewrite.lessons import LESSONS_FILE
from consolidate.rewrite.rulebook import rules_folder
from consolidate.rewrite.snapshot import snapshot_path
from consolidate.store import projects
from consolidate.system.editing import editable, readable
from consolidate.system.files import replace_private

WORKING_FOLDERS = ("hooks", "rewrite")
_LOG_SUFFIXES = frozenset({".jsonl", ".log", ".spool"})


def remove_project(context: Context, project: str) -> None:
    store = context.store
    snapshot = Path(snapshot_path(str(store.folder), project))
    with _explained():
        for path in snapshot.parent.glob(f"{snapshot.stem}.*"):
            path.unlink()
        for folder in (
            rules_folder(store, project),
            context.folders.corrections_of(project),
        ):
            if folder.is_dir() and folder.resolve().is_relative_to(store.folder.resolve()):
                shutil.rmtree(folder)


def drop_rule_lines(context: Context, holds: Callable[[str], bool]) -> None:
    """A lesson's cues are words from the person's turns, so a phrase can be among them."""
    with _explained():
        for project in projects.names(context.store):
            path = rules_folder(context.store, project) / LESSONS_FILE
            saved = editable(files.read(str(path)) or b"")
            lines = io.StringIO(saved.text, newline="")
            kept = "".join(line for line in lines if not holds(readable(line).text))
            if kept != saved.text:
                replace_private(path, saved.encode(kept))


def scrub(context: Context, mentions: Callable[[str], bool], notes: Iterable[str]) -> list[Path]:
    """Clean the logs and remove the working files that mention it. Return the person's own files that do."""
    store = context.store.folder.resolve()
    folders = Folders(store, context.settings.memory)

    def holds(path: Path) -> bool:
        # A hook or a worker may remove its file at any moment.
        return path.is_file() and mentions((files.read(str(path)) or b"").decode(errors="replace"))

    def mentioning(*roots: Path) -> list[Path]:
        return [path for root in roots for path in sorted(root.rglob("*")) if holds(path)]

    with _explained():
        corrections = [folders.corrections_of(project) for project in projects.names(context.store)]
        ours = [
            *(store / name for name in WORKING_FOLDERS),
            *(each for each in corrections if each.is_relative_to(store)),
        ]
        for path in (folders.feedback_log, folders.query_log, *mentioning(*ours)):
            if _LOG_SUFFIXES.intersection(path.suffixes):
                _drop_lines(path, mentions)
            elif path.suffix != ".snapshot":  # Those have been rendered afresh, and the hook needs them.
                path.unlink(missing_ok=True)
        return [*mentioning(store / "rules", *corrections), *filter(holds, map(Path, notes))]


def _drop_lines(path: Path, mentions: Callable[[str], bool]) -> None:
    lines = (files.read(str(path)) or b"").splitlines(keepends=True)
    kept = [line for line in lines if not mentions(line.decode(errors="replace"))]
    if len(kept) < len(lines):
        replace_private(path, b"".join(kept))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Cannot clean {error.filename}: {error.strerror}. Mend that, and run this again."
        ) from error
