"""Masking a store again, when today's masking finds more than the one that filled it."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from consolidate.core.context import Context
from consolidate.errors import StoreError
from consolidate.hook_files import files
from consolidate.lessons.secret_warnings import lines_with_secrets
from consolidate.rewrite.lessons import LESSONS_FILE
from consolidate.service import forget
from consolidate.store import erasure, lessons, masked_rows, masking, projects, prose, tables
from consolidate.store.database import Store
from consolidate.system.files import replace_private
from consolidate.system.redaction import redact, redact_with_positions, secrets_in
from consolidate.text.secrets.values import MASK

_log = logging.getLogger(__name__)

# These are compared with what a transcript or an instruction file gives, so only `redact` may change them.
_ORIGINALS = ("turns", "lessons", "lesson_versions", "placements")
_RULE_TABLES = ("rulebooks", "rule_history")
_DISTINCTIVE_CHARS = 6


class _Masker:
    """Remembers the secrets that it has met, because a headline or a cue can hold one without its label."""

    def __init__(self) -> None:
        self.headlines: dict[str, str] = {}
        self._met: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    def original(self, text: str) -> str:
        if not (secrets := secrets_in(text)):
            return text
        # A cue is a single word of a turn, in lower case.
        parts = {part for secret in secrets for part in (secret, *re.findall(r"[^\W_]+", secret))}
        self._met |= {
            part for part in parts if len(part) >= _DISTINCTIVE_CHARS and not _is_word_or_number(part)
        }
        self._pattern = None
        return redact(text)

    def derived(self, text: str) -> str:
        text = redact(self.headlines.get(text, text))
        if self._met and self._pattern is None:
            longest_first = sorted(self._met, key=len, reverse=True)
            self._pattern = re.compile("|".join(map(re.escape, longest_first)), re.IGNORECASE)
        return self._pattern.sub(MASK, text) if self._pattern else text


def _is_word_or_number(part: str) -> bool:
    return part.isdigit() or (len(part) < 16 and part.replace("-", "").isalpha())


def mask_again(context: Context) -> None:
    """Each of the two steps is recorded when it is complete, so one that is cut off is done again."""
    store = context.store
    with store.transaction():
        if not masking.rows_are_masked(store):
            _mask_everything(context)
            masking.record(store, purged=store.scratch)
    if store.scratch or masking.is_current(store):
        return
    try:
        erasure.purge(store)
    except StoreError:
        _log.warning(
            "Unmasked copies of rows remain in the file of the store in %s. The next command tries again.",
            store.folder,
        )
    else:
        masking.record(store, purged=True)


def mask_copy(store: Store) -> None:
    """Mask the rows of a temporary store, such as an old backup, before they are taken in."""
    with store.transaction():
        if not masking.rows_are_masked(store):
            masker = _Masker()
            _mask_rows(store, masker)
            for table in _RULE_TABLES:
                masked_rows.mask_table(store, table, masker.derived)
        masking.record(store, purged=True)


def _mask_everything(context: Context) -> None:
    store, masker = context.store, _Masker()
    if touched := _mask_rows(store, masker):
        for project in set(projects.names(store)) & touched:
            projects.derive_again(store, project)
        erasure.drop_traces(store)
        if not store.scratch:
            forget.drop_rule_lines(
                context, lambda line: line.startswith("cue(") and masker.derived(line) != line
            )
        forget.render_again(context)
    # These come last, because compiling the rules again records the lines that went.
    for table in _RULE_TABLES:
        masked_rows.mask_table(store, table, masker.derived)
    if not store.scratch:
        _mask_files(context, masker)
    for warning in lines_with_secrets(store, lessons.find(store)):
        _log.warning("%s", warning)
    for path in _own_files_with_secrets(context):
        _log.warning("%s seems to hold a secret. It is your own file, so it was left as it is.", path)


def _mask_rows(store: Store, masker: _Masker) -> set[str | None]:
    """Return the projects that changed, with None for rows of no project."""
    touched: set[str | None] = set()
    for project, key, text in masked_rows.turn_texts(store):
        if masker.original(text) != text:
            masker.headlines |= masked_rows.replace_turn(
                store, project, key, text, *redact_with_positions(text)
            )
            touched.add(project)
    for name in _ORIGINALS:
        touched |= masked_rows.mask_table(store, name, masker.original)
    touched |= masked_rows.mask_memories(store, masker.original)
    elsewhere = (*_ORIGINALS, "memories", *_RULE_TABLES)
    for table in tables.every(store, without=(*masked_rows.WORDLESS_TABLES, *elsewhere)):
        touched |= masked_rows.mask_table(store, table.name, masker.derived)
    return touched


def _mask_files(context: Context, masker: _Masker) -> None:
    """Only folders that the product makes are entered, because a store may share its folder with anything."""
    store, folders = context.store.folder, context.folders
    working = [path for name in forget.WORKING_FOLDERS for path in (store / name).rglob("*")]
    for path in (folders.feedback_log, folders.query_log, *working):
        # A snapshot has been rendered afresh.
        if path.suffix != ".snapshot" and (text := _read(path)):
            _replace(path, text, prose.edited_lines(text, masker.derived))
    for path in _corrections(context):
        if path.is_relative_to(store.resolve()) and (text := _read(path)):
            _replace(path, text, redact(text))


def _own_files_with_secrets(context: Context) -> Iterator[Path]:
    store = context.store
    rules = [path for path in sorted((store.folder / "rules").rglob("*.pl")) if path.name != LESSONS_FILE]
    corrections = [path for path in _corrections(context) if not path.is_relative_to(store.folder.resolve())]
    for path in (*rules, *corrections, *map(Path, erasure.vault_paths(store))):
        if secrets_in(_read(path)):
            yield path


def _corrections(context: Context) -> list[Path]:
    folders = map(context.folders.corrections_of, projects.names(context.store))
    return [path for folder in folders for path in sorted(folder.rglob("*.md"))]


def _read(path: Path) -> str:
    try:
        return (files.read(str(path)) or b"").decode(errors="surrogateescape") if path.is_file() else ""
    except OSError as error:
        _log.warning("Cannot look for secrets in %s: %s.", path, error.strerror)
        return ""


def _replace(path: Path, text: str, masked: str) -> None:
    if masked != text:
        replace_private(path, masked.encode(errors="surrogateescape"))
