"""Rewriting the words in the store's rows, and leaving their ids, names and paths as they are."""

import json
from collections.abc import Callable

from consolidate.store import memories, prose, tables
from consolidate.store.database import Store
from consolidate.text.headline import headline_of

Move = Callable[[int, int], tuple[int, int]]

WORDLESS_TABLES = ("migrations", "tombstones", "vectors", "memory_postings", "turn_numbers", "unsent")


def turn_texts(store: Store) -> list[tuple[str, str, str]]:
    """Return each turn's project, key and text."""
    return store.execute("SELECT project, key, text FROM turns")


def mask_table(store: Store, table: str, mask: prose.Edit) -> set[str | None]:
    """Return the projects whose rows changed, with None for a row of no project."""
    key, rows = tables.keyed_rows(store, table)
    touched = set()
    for row in list(rows):
        changed = {
            name: masked
            for name, value in row.items()
            if name not in key and (masked := prose.edited(name, value, mask)) != value
        }
        if changed:
            sets, matches = ([f'"{name}" = ?' for name in names] for names in (changed, key))
            store.execute(
                f'UPDATE "{table}" SET {", ".join(sets)} WHERE {" AND ".join(matches)}',
                [*changed.values(), *(row[name] for name in key)],
            )
            touched.add(row.get("project"))
    return touched


def replace_turn(store: Store, project: str, key: str, old: str, new: str, move: Move) -> dict[str, str]:
    """Change a turn's text, and keep its moments and evidence on the same words. Return the changed headlines."""
    store.execute("UPDATE turns SET text = ? WHERE project = ? AND key = ?", (new, project, key))
    headlines = {}
    for table, id_column, column in (("moments", "id", "record"), ("evidence", "moment_id", "moment")):
        # Delete all before inserting any, since one's new id may be another's old one.
        sql = f"DELETE FROM {table} WHERE project = ? AND turn_key = ? RETURNING *"
        for row in store.rows(sql, (project, key)):
            moment = json.loads(row[column])
            was = moment.get("start", 0), moment.get("end", 0)
            start, end = move(*was)
            said, says = old[slice(*was)], new[start:end]
            if said != says and moment["headline"] == headline_of(said):
                headlines[moment["headline"]] = headline_of(says)
            moment |= {
                "id": moment["id"].replace("{}:{}-{}".format(key, *was), f"{key}:{start}-{end}"),
                "start": start,
                "end": end,
                "headline": headlines.get(moment["headline"], moment["headline"]),
            }
            row |= {id_column: moment["id"], column: json.dumps(moment)}
            if row.get("quote") == said:
                row["quote"] = says
            store.execute(
                f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", list(row.values())
            )
    return headlines


def mask_memories(store: Store, mask: prose.Edit) -> set[str | None]:
    """Return the projects that changed."""
    changed = [new for old in memories.each(store) if (new := prose.edited_memory(old, mask)) != old]
    memories.reword(store, changed)
    return {memory.project for memory in changed}
