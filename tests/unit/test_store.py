import shutil
import stat

import apsw
import pytest

from consolidate.errors import StoreError
from consolidate.queue.queue import Queue
from consolidate.records.issues import Work
from consolidate.store import database, schema
from consolidate.store.database import FILE_NAME, Store
from support.world import snapshot, store_folder

OPENERS = pytest.mark.parametrize("opener", [Store.open, Store.open_scratch])


@pytest.fixture
def file():
    with Store.open(store_folder()) as store:
        Queue(store).create(Work(agent="worker", item="kept"))
    return store_folder() / FILE_NAME


def assert_refused(opener, message):
    before = snapshot(store_folder())
    with pytest.raises(StoreError, match=message):
        opener(store_folder())
    assert snapshot(store_folder()) == before


@pytest.mark.parametrize("exists", [False, True])
def test_only_the_owner_can_read_the_store(exists):
    if exists:
        store_folder().mkdir(0o755)
    with Store.open(store_folder()):
        modes = {stat.S_IMODE(path.stat().st_mode) for path in store_folder().iterdir()}
    assert (stat.S_IMODE(store_folder().stat().st_mode), modes) == (0o700, {0o600})


@OPENERS
@pytest.mark.parametrize(
    "later", ["INSERT INTO migrations VALUES ('999_later')", "PRAGMA user_version = 999"]
)
def test_a_newer_store_is_refused(file, opener, later):
    with Store.open(store_folder()) as store:
        store.execute(later)
    assert_refused(opener, "newer version.*Upgrade")


@OPENERS
@pytest.mark.parametrize("cut", [1, 100, 4096, 30_000])
def test_a_store_whose_end_is_cut_off_is_refused(file, opener, cut):
    file.write_bytes(file.read_bytes()[:-cut])
    assert_refused(opener, "damaged.*backup")


@OPENERS
def test_a_file_that_is_no_database_is_refused(file, opener):
    file.write_bytes(b"not a database" * 500)
    assert_refused(opener, "damaged")


def test_another_programs_database_is_refused():
    store_folder().mkdir()
    other = apsw.Connection(str(store_folder() / FILE_NAME))
    other.execute("CREATE TABLE recipes (name)")
    other.close()
    assert_refused(Store.open, "another program's")


def test_a_file_in_the_place_of_the_folder_is_explained():
    store_folder().write_text("")
    with pytest.raises(StoreError, match="--store"):
        Store.open(store_folder())


def test_a_lock_that_is_never_given_up_is_explained(store, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    with Store.open(store_folder()) as second, store.transaction(), pytest.raises(StoreError, match="locked"):
        Queue(second).create(Work(agent="worker", item="a"))


def test_an_older_store_is_migrated_to_the_schema_of_a_fresh_one(tmp_path, monkeypatch):
    with monkeypatch.context() as older:
        first = dict(list(schema.migrations().items())[:1])
        older.setattr(schema, "migrations", lambda: first)
        with Store.open(store_folder()) as store:
            issue_id = store.value(
                """INSERT INTO issues (agent, item, payload, labels, priority, due, created_at, history)
                VALUES ('worker', 'kept', '{}', '[]', 2, 0, 0, '[0,"created",null]') RETURNING id"""
            )
    tables = "SELECT sql FROM sqlite_schema ORDER BY name"
    with Store.open(store_folder()) as migrated, Store.open(tmp_path / "fresh") as fresh:
        assert migrated.execute(tables) == fresh.execute(tables)
        assert Queue(migrated).get(issue_id).item == "kept"


def test_a_migration_that_fails_changes_nothing(file, tmp_path, monkeypatch):
    script = tmp_path / "broken.sql"
    script.write_text("DELETE FROM issues; SELECT * FROM nowhere;")
    with monkeypatch.context() as newer:
        scripts = schema.migrations() | {"999_broken": script}
        newer.setattr(schema, "migrations", lambda: scripts)
        with pytest.raises(apsw.SQLError):
            Store.open(store_folder())
    with Store.open(store_folder()) as store:
        assert Queue(store).get(1).item == "kept"


def test_a_scratch_copy_has_the_data_and_leaves_no_trace(file):
    before = snapshot(store_folder())
    with Store.open_scratch(store_folder()) as copy:
        assert Queue(copy).claim("worker").item == "kept"
    assert snapshot(store_folder()) == before


def test_a_scratch_copy_does_not_fold_in_the_log_of_a_killed_process(file, tmp_path):
    left = tmp_path / "left"
    with Store.open(store_folder()) as store:
        Queue(store).create(Work(agent="worker", item="logged"))
        shutil.copytree(store_folder(), left)
    before = (left / FILE_NAME).read_bytes()
    with Store.open_scratch(left) as copy:
        assert [Queue(copy).claim("worker").item for _ in range(2)] == ["kept", "logged"]
    assert (left / FILE_NAME).read_bytes() == before
