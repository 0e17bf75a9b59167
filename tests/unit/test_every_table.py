"""A new table or column must be declared as travelling or local, and as holding the person's words or not."""

from consolidate.store import prose, tables
from consolidate.store.masked_rows import WORDLESS_TABLES
from consolidate.store.travel.catalog import CARRIED, KINDS, LOCAL
from consolidate.text.vocabulary import word_set

# Columns of a travelling table that stay: paths, numbers of this store, and what is worked out again.
STAYING = {
    "actions": "file",
    "candidates": "standing trace",
    "lessons": "version",
    "moments": "turn_key",
    "memories": "number kind title module source_type status decay_model urgent_at check_at clustered related",
}
# Text columns that hold ids, times, states or digests.
WORDLESS = word_set(
    """action agent answer answer_id at candidate changed_at check_id created_at decay_model digest digests
    fingerprint first_commit from_memory_id id inputs key kind lesson memory_id memory_ids mode model moment_id
    origin outcome owner passage pattern reason relation_type restates stamp state status subject successor
    table_name to_memory_id tool topic ts turn_key user_line version versions via worker
    before checksum labels links machine mark merged_into occasion offered place policy reminders shown source_type
    superseded_by unerased follows pairs paths prompt retired_in"""
)
# Text columns that are searched as JSON, or wherever they hold a space.
SEARCHED = word_set(
    """added context cursor detail error extra history metadata module moment payload record result row standing
    target trace"""
)


def test_every_table_travels_or_is_local(store):
    travelling = {table for kind in KINDS.values() for table in (kind.table, *kind.touched_by)} | CARRIED
    assert travelling & LOCAL == set()
    assert travelling | LOCAL == {table.name for table in tables.every(store)}


def test_every_column_of_a_travelling_table_travels_or_stays(store):
    for name in {kind.table for kind in KINDS.values()}:
        carried = {
            column for kind in KINDS.values() if kind.table == name for column in (*kind.key, *kind.columns)
        }
        staying = set(tables.describe(store, name).columns) - carried - {"project"}
        assert staying == word_set(STAYING.get(name, "")), name


def test_every_text_column_is_known_to_hold_prose_or_not(store):
    columns = {
        column
        for table in tables.every(store, without=WORDLESS_TABLES)
        for column in store.column("SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'", (table.name,))
    }
    assert columns - prose.PROSE - prose.OWN_JSON - prose.NAMES - WORDLESS == SEARCHED


def test_a_kind_that_can_be_removed_has_one_changing_group():
    assert {len(kind.changing) for kind in KINDS.values() if kind.removable} == {1}
