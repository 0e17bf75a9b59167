"""Opening the store, and running statements and transactions on it."""

import os
import stat
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self, dataclass_transform

import apsw
from msgspec import Struct, structs

from consolidate.errors import ConsolidateError, StoreError, UsageError
from consolidate.store import schema

FILE_NAME = "consolidate.db"
BEFORE_MIGRATION = f"{FILE_NAME}.before-migration"
BUSY_SECONDS = 60

Bindings = Sequence[Any] | Mapping[str, Any]

_DAMAGE = (apsw.CorruptError, apsw.NotADBError)
OUT_OF_REACH = (apsw.CantOpenError, apsw.ReadOnlyError, apsw.PermissionsError, apsw.IOError, apsw.FullError)
_FAULTS = (*_DAMAGE, *OUT_OF_REACH, apsw.BusyError, UnicodeEncodeError)


@dataclass_transform(frozen_default=True)
class Change(Struct, frozen=True):
    """A declared change to the store. It is applied inside a transaction, so it must be quick.

    There are dozens of kinds, and each would take a millisecond of every command to define as a dataclass.
    """

    def apply(self, store: "Store") -> None:
        raise NotImplementedError

    def replace(self, **fields: Any) -> Self:
        return structs.replace(self, **fields)


class Store:
    """A connection to the store, for use by one thread."""

    def __init__(
        self, folder: Path, connection: apsw.Connection, *, scratch: bool, file: Path | None = None
    ) -> None:
        self.folder = folder
        self.file = file or folder / FILE_NAME
        self.scratch = scratch
        """True if changes vanish on closing. Nothing may then be written under `folder` either."""
        self._connection = connection
        self._after_commit: dict[Hashable, Callable[[], None]] = {}
        connection.set_busy_timeout(BUSY_SECONDS * 1000)
        # Otherwise SQLite plans a statement again for each value that a partial index might cover.
        # So a query that needs such an index spells out its condition.
        connection.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Open the store in `folder`, creating or migrating it if need be."""
        if not exists(folder):
            _create_private(folder)
        store = cls._connect(folder)
        with store._closed_on_error():
            pending = store._pending_migrations()
            store._use_write_ahead_log()
            store._prepare(migrate=pending)
            store._drop_safety_copy()
        return store

    @classmethod
    def open_scratch(cls, folder: Path) -> Self:
        """Open a temporary copy of the store, or an empty one if there is none. `folder` stays as it is."""
        copy = cls(folder, apsw.Connection(""), scratch=True)
        with copy._closed_on_error():
            if exists(folder):
                with cls._connect(folder) as original:
                    original._leave_untouched()
                    original._copy_into(copy)
            copy._prepare(migrate=True)
        return copy

    @classmethod
    def open_copy(cls, file: Path) -> Self:
        """Open a temporary copy of a database that is no store's own, such as a backup, in today's format."""
        copy = cls(file.parent, apsw.Connection(""), scratch=True, file=file)
        with copy._closed_on_error(), copy._explaining():
            # Otherwise reading a store's own database would leave a log beside it.
            lone = "" if Path(f"{file}-wal").exists() else "&immutable=1"
            flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
            connection = apsw.Connection(f"{file.absolute().as_uri()}?mode=ro{lone}", flags=flags)
            with cls(file.parent, connection, scratch=True, file=file) as original:
                original._copy_into(copy)
            if found := problems(copy):
                raise copy._damaged(found[0])
            copy._prepare(migrate=True)
        return copy

    @classmethod
    def open_blank(cls, folder: Path, scripts: int | None = None) -> Self:
        """Open an empty temporary store, in the format that the first so many scripts make."""
        blank = cls(folder, apsw.Connection(""), scratch=True)
        with blank.transaction():
            blank._apply(list(schema.migrations())[:scripts])
        return blank

    def upgrade(self) -> None:
        self._prepare(migrate=True)

    def save_copy(self, file: Path) -> None:
        """Write one consistent state to a new private file, without the free pages that hold deleted rows."""
        _create_empty(file)
        # A connection of its own, because this one may be in a transaction.
        with self._connect(self.folder) as reader:
            reader.execute("VACUUM INTO ?", (str(file),))

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def execute(self, sql: str, bindings: Bindings = ()) -> list[tuple[Any, ...]]:
        """Run a statement and return its rows as tuples."""
        try:
            return self._connection.execute(sql, bindings).fetchall()
        except _FAULTS as fault:
            raise self._explain(fault) from fault

    def execute_many(self, sql: str, bindings: Iterable[Bindings]) -> None:
        try:
            self._connection.executemany(sql, bindings).fetchall()
        except _FAULTS as fault:
            raise self._explain(fault) from fault

    def rows(self, sql: str, bindings: Bindings = ()) -> list[dict[str, Any]]:
        """Run a query and return its rows by column name."""
        return list(self.each(sql, bindings))

    def each(self, sql: str, bindings: Bindings = ()) -> Iterator[dict[str, Any]]:
        """Like `rows`, without holding them all."""
        with self._explaining():
            cursor = self._connection.execute(sql, bindings)
            try:
                names = [name for name, _ in cursor.get_description()]
            except apsw.ExecutionCompleteError:
                return
            yield from (dict(zip(names, row, strict=True)) for row in cursor)

    def column(self, sql: str, bindings: Bindings = ()) -> list[Any]:
        return [row[0] for row in self.execute(sql, bindings)]

    def value(self, sql: str, bindings: Bindings = ()) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        found = self.execute(sql, bindings)
        return found[0][0] if found else None

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """Commit all of the block or none of it. A nested block joins the outer one.

        A writer takes the lock at the start, because SQLite refuses to wait for it half-way.
        With `write=False` the block reads one consistent state and holds up nobody.
        """
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            if self._connection.in_transaction:
                self._connection.execute("ROLLBACK")
            raise
        finally:
            waiting, self._after_commit = self._after_commit, {}
        for callback in waiting.values():
            callback()

    @contextmanager
    def unsynced(self) -> Iterator[None]:
        """Commit without waiting for the disk. A power failure may then undo the block, but never half of it."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("PRAGMA synchronous = NORMAL")
        try:
            yield
        finally:
            self.execute("PRAGMA synchronous = FULL")

    def after_commit(self, key: Hashable, callback: Callable[[], None]) -> None:
        """Call back once the outermost transaction has committed, or now if there is none. The last for a key wins."""
        if self._connection.in_transaction:
            self._after_commit[key] = callback
        else:
            callback()

    def apply(self, *changes: Change) -> None:
        with self.transaction():
            for change in changes:
                change.apply(self)

    @classmethod
    def _connect(cls, folder: Path) -> Self:
        try:
            # With the usual 100, a run compiles some statements again for every item.
            connection = apsw.Connection(
                str(folder / FILE_NAME), flags=apsw.SQLITE_OPEN_READWRITE, statementcachesize=500
            )
        except OUT_OF_REACH as fault:
            raise _out_of_reach(folder, fault) from fault
        return cls(folder, connection, scratch=False)

    def _copy_into(self, copy: "Store") -> None:
        self._pending_migrations()
        with self._explaining(), copy._connection.backup("main", self._connection, "main") as backup:
            backup.step()

    def _pending_migrations(self) -> bool:
        """Check that this is a whole store that this version understands, without writing to it."""
        # Checked first, because SQLite takes an empty file for a new database, and deletes the log beside it.
        if not self.file.stat().st_size:
            raise self._damaged("the file is empty")
        with self.transaction(write=False):
            applied = self._applied_migrations()
            # SQLite notices missing pages, but pads a last page that was only partly cut off.
            if self.file.stat().st_size % self.value("PRAGMA page_size"):
                raise self._damaged("its end is cut off")
        known = set(schema.migrations())
        if applied - known:
            self._leave_untouched()
            raise StoreError(
                f"{self.file} was written by a newer version of consolidate, "
                "and was left as it is. Upgrade consolidate, or choose another store with --store."
            )
        return applied != known

    def _applied_migrations(self) -> set[str]:
        if not self.value("SELECT count(*) FROM sqlite_schema"):
            return set()
        if self.value("PRAGMA application_id") != schema.APPLICATION_ID:
            raise self._damaged("it is another program's database")
        if self.value("PRAGMA user_version") > schema.FORMAT_VERSION:
            return {"a later format"}
        return set(self.column("SELECT name FROM migrations"))

    def _use_write_ahead_log(self) -> None:
        # Changing the journal mode ignores the busy time-out, and several first runs may race for it.
        deadline = time.monotonic() + BUSY_SECONDS
        with self._explaining():
            while True:
                try:
                    self._connection.execute("PRAGMA journal_mode = WAL").fetchall()
                    return
                except apsw.BusyError:
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)

    def _prepare(self, *, migrate: bool) -> None:
        self.execute("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
        # A first run changes the same index pages again and again. The default of 2 MB holds too few of them.
        self.execute("PRAGMA cache_size = -16000")
        # For the same reason, a longer log means that far fewer pages are copied out of it.
        self.execute("PRAGMA wal_autocheckpoint = 10000")
        if not migrate:
            return
        with self.transaction():
            applied = self._applied_migrations()
            pending = [name for name in schema.migrations() if name not in applied]
            if applied and pending and not self.scratch:
                try:
                    self.save_copy(self.folder / BEFORE_MIGRATION)
                except OSError as fault:
                    raise _out_of_reach(self.folder, fault) from fault
            self._apply(pending)

    def _apply(self, scripts: Sequence[str]) -> None:
        # Sync's triggers would keep a script from changing their tables. The next sync makes them again.
        for name in (
            self.column("SELECT name FROM sqlite_schema WHERE name GLOB 'unsent_*'") if scripts else ()
        ):
            self.execute(f'DROP TRIGGER "{name}"')
        for name in scripts:
            self.execute(schema.migrations()[name].read_text(encoding="utf-8"))
            self.execute("INSERT INTO migrations (name) VALUES (?)", (name,))
        self.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        self.execute(f"PRAGMA user_version = {schema.FORMAT_VERSION}")

    def _drop_safety_copy(self) -> None:
        """Verify a migration, and remove the copy from before it, in which masked or forgotten text would linger."""
        copy = self.folder / BEFORE_MIGRATION
        if not copy.exists():
            return
        with self.transaction():
            if found := problems(self):
                raise self._damaged(f"{found[0]}, after an upgrade; {copy} is a backup from before it")
            copy.unlink(missing_ok=True)

    @contextmanager
    def _closed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except _FAULTS as fault:
            raise self._explain(fault) from fault

    def _explain(self, fault: Exception) -> ConsolidateError:
        if isinstance(fault, UnicodeEncodeError):
            return UsageError(
                "A folder's name or an argument is not valid UTF-8, so it cannot be stored. Rename or retype it."
            )
        if isinstance(fault, _DAMAGE):
            return self._damaged(str(fault))
        if isinstance(fault, apsw.BusyError):
            return StoreError(
                f"Another process has kept the store in {self.folder} locked for {BUSY_SECONDS} seconds. "
                "Try again when it has finished."
            )
        return _out_of_reach(self.folder, fault)

    def _damaged(self, cause: str) -> StoreError:
        if self.file != self.folder / FILE_NAME:
            return StoreError(f"{self.file} is no whole backup ({cause}). Copy it again, or take another.")
        self._leave_untouched()
        return StoreError(
            f"The store {self.file} is damaged ({cause}), and was left as it is. Move it aside, and then "
            "`consolidate import` a backup or start afresh. Rules in your instruction files are not affected."
        )

    def _leave_untouched(self) -> None:
        # Closing would fold a leftover log into the file.
        log = self.folder / f"{FILE_NAME}-wal"
        if log.exists() and log.stat().st_size:
            self._connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)


def exists(folder: Path) -> bool:
    try:
        return (folder / FILE_NAME).exists()
    except OSError as fault:
        raise _out_of_reach(folder, fault) from fault


def _create_private(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that everyone shares, such as /tmp, is not ours to close. The files are private anyway.
        if not folder.stat().st_mode & stat.S_ISVTX:
            folder.chmod(0o700)
        _place_new_database(folder)
    except (OSError, *OUT_OF_REACH) as fault:
        if not os.path.exists(folder / FILE_NAME):  # noqa: PTH110 (never raises)
            raise _out_of_reach(folder, fault) from fault


def _place_new_database(folder: Path) -> None:
    """The file never shows without its first page, so an empty one is known to be damaged."""
    new = folder / f"new-{os.urandom(4).hex()}.tmp"
    try:
        # SQLite gives its log and index files the mode of this one.
        _create_empty(new)
        with closing(apsw.Connection(str(new))) as connection:
            connection.execute(
                f"PRAGMA journal_mode = OFF; PRAGMA application_id = {schema.APPLICATION_ID}"
            ).fetchall()
        try:
            # Unlike a rename, this cannot replace the database of a process that was quicker.
            os.link(new, folder / FILE_NAME)
        except OSError:
            if not (folder / FILE_NAME).exists():  # The file system has no links.
                new.rename(folder / FILE_NAME)
    finally:
        new.unlink(missing_ok=True)


def _create_empty(file: Path) -> None:
    os.close(os.open(file, os.O_CREAT | os.O_TRUNC | os.O_WRONLY, 0o600))


def _out_of_reach(folder: Path, fault: Exception) -> StoreError:
    cause = fault.strerror if isinstance(fault, OSError) else fault
    return StoreError(
        f"Cannot use the store in {folder}: {cause}. Check that it is a folder that you can write to, "
        "on a disk with free space, or choose another with --store."
    )


def problems(store: Store) -> list[str]:
    """Read the whole database, and return what SQLite finds wrong with it."""
    return [line for line in store.column("PRAGMA quick_check(3)") if line != "ok"]


def progress(store: Store) -> int:
    """Return a number that rises as the store is used, and never falls."""
    sql = "SELECT coalesce(max(id), 0) + (SELECT total(seq) FROM sqlite_sequence) FROM issues"
    return int(store.value(sql))
